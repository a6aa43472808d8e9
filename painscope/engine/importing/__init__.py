"""Bringing videos, datasets and label tables into a study."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from painscope.engine.importing.labels import LabelOptions, Labels, check_labels, read_label_table
from painscope.engine.importing.sources import Found, find_sources, open_videos
from painscope.errors import PainscopeError
from painscope.progress import OnProgress, Reporter
from painscope.study import Clip, Study, editing, is_study
from painscope.study.adding import add_clips
from painscope.study.audit import record
from painscope.study.ratings import Rating, import_ratings
from painscope.study.scale import PAIN4, Scale, scale_named
from painscope.study.tables.matching import some
from painscope.video.footage import Footage
lazy from painscope.engine.batches import Share
lazy from painscope.engine.scanning import scan_clip, scan_study


@dataclass
class Imported:
    study: Study
    new_clips: int = 0
    new_ratings: int = 0
    notes: list[str] = field(default_factory=list)
    #: One sentence for each file that was left out.
    problems: list[str] = field(default_factory=list)
    summary: str = ""


def import_study(
    folder: Study | Path | str,
    sources: Iterable[Path | str] = (),
    labels: Path | str | None = None,
    scale: Scale | str | None = None,
    *,
    label_kind: str | None = None,
    subject_from: str | None = None,
    keep_subjects: bool = False,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    rater: str = "",
    skip_unknown: bool = False,
    scan: bool = True,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Imported:
    """Add videos, folders or a dataset and their labels, creating the study if there is none.

    A table with a fault changes nothing. A file that cannot be read is named in `problems`, and
    the others are added. With no `sources`, videos new to the study are sought beside the table.
    `subject_from` renames the subjects of clips that the study has too, unless `keep_subjects`.
    """
    reporter = Reporter(progress, cancel)
    study = folder if isinstance(folder, Study) else None
    folder = folder.folder if isinstance(folder, Study) else Path(folder).resolve()
    if study is None and is_study(folder):
        study = Study.open(folder)
    found = find_sources([Path(source) for source in sources], folder, reporter)
    kept = {clip.footage.path for clip in study.clips()} if study and keep_subjects else ()
    found = found.with_subjects(subject_from, kept)
    scale, label_kind = _scale_and_kind(study, found, scale, label_kind)
    options = LabelOptions(columns, sheet, rater, skip_unknown, subject_from)
    checked = None
    if labels is not None:
        table = read_label_table(Path(labels), scale, options, study, found)
    fingerprints = open_videos(found, reporter)
    if labels is not None:
        checked = check_labels(table, options, study, found, fingerprints)
        checked.refuse_faults()
    if study is None and found.problems and not fingerprints:
        raise PainscopeError("\n".join(found.problems))
    reporter.check()
    study = _ready(study, folder, scale, label_kind)
    result = Imported(study, notes=[*(checked.notes if checked else [])], problems=found.problems)
    with study.transaction():
        _save(result, found, fingerprints, checked, rater)
    clips = study.clips()
    result.notes += _copies(clips) if result.new_clips else []
    result.summary = (
        f"New clips: {result.new_clips}. New or changed ratings: {result.new_ratings}. "
        f"Rated: {len(study.labels())} of {len(clips)}. "
        f"Subjects: {len({clip.subject for clip in clips})}."
    )
    if scan:
        _scan(result, {clip.id for clip in clips if clip.frames is None}, reporter)
    return result


def _scan(result: Imported, unscanned: set[int], reporter: Reporter) -> None:
    study = result.study
    result.problems += scan_study(study, progress=reporter.progress, cancel=reporter.cancel)
    flagged = defaultdict(list)
    for clip in study.clips():
        if clip.id in unscanned and clip.frames is not None:
            cached = scan_clip(study, clip, Share(1, lambda _: reporter.check()))
            result.notes += filter(None, [cached.track.decode_warning])
            for flag in clip.flags:
                flagged[flag].append(clip.name)
    result.notes += [f"Clips with {flag}: {some(names)}." for flag, names in flagged.items()]


def _scale_and_kind(
    study: Study | None, found: Found, scale: Scale | str | None, label_kind: str | None
) -> tuple[Scale, str]:
    scale = scale_named(scale) if isinstance(scale, str) else scale
    for dataset in found.datasets:
        if scale not in (None, dataset.scale) or label_kind not in (None, dataset.label_kind):
            raise PainscopeError(
                f"{dataset.name} has {dataset.label_kind} labels on the {dataset.scale.name} "
                "scale; import it alone, and choose no scale or kind of label."
            )
        scale, label_kind = dataset.scale, dataset.label_kind
    if study is None:
        return scale or PAIN4, label_kind or "observer"
    wanted = (scale or study.scale, label_kind or study.label_kind)
    if wanted != (study.scale, study.label_kind) and _has_had_clips(study):
        raise PainscopeError(
            f"This study has {study.label_kind} labels on the {study.scale.name} scale, not "
            f"{wanted[1]} labels on the {wanted[0].name} scale; import these into a new study."
        )
    return wanted


def _has_had_clips(study: Study) -> bool:
    with study.db.reading() as db:
        return db.execute("SELECT 1 FROM clips").fetchone() is not None


def _ready(study: Study | None, folder: Path, scale: Scale, label_kind: str) -> Study:
    """The study to add to. One that is still empty takes the scale of what comes first."""
    if study is None:
        return Study.create(folder, scale, label_kind)
    if (scale, label_kind) == (study.scale, study.label_kind):
        return study
    with study.transaction() as db:
        settings = [(scale.to_json(), "scale"), (label_kind, "label_kind")]
        db.executemany("UPDATE settings SET value = ? WHERE key = ?", settings)
        record(db, study.actor, "changed the scale", f"scale {scale.name}, {label_kind} labels")
    return Study(folder)


def _save(
    result: Imported,
    found: Found,
    fingerprints: Mapping[Path, str],
    labels: Labels | None,
    rater: str,
) -> None:
    study = result.study
    listings = dict(labels.plan.listings) if labels else {}
    entries = []
    for path, content in fingerprints.items():
        entry = replace(found.videos[path], fingerprint=content)
        if listing := listings.pop(entry.footage, None):
            attributes = {**entry.attributes, **listing.attributes}
            entry = replace(entry, subject=listing.subject or entry.subject, attributes=attributes)
        entries.append(entry)
    added = add_clips(study, entries)
    result.new_clips = added.new
    result.notes += added.notes
    result.problems += added.problems
    ids = {entry.footage: clip.id for entry, clip in zip(entries, added.clips, strict=True) if clip}
    for dataset in found.datasets:
        given = ((ids.get(Footage(clip.path)), clip.value) for clip in dataset.clips)
        ratings = [Rating(at, dataset.name, value) for at, value in given if at]
        result.new_ratings += import_ratings(study, ratings, dataset.name)
    if labels is None:
        return
    earlier = {footage: clip.id for footage, clip in labels.earlier.items() if footage in listings}
    subjects = {at: listings[footage].subject for footage, at in earlier.items()}
    editing.set_subjects(study, {at: subject for at, subject in subjects.items() if subject})
    for footage, at in earlier.items():
        editing.set_attributes(study, at, listings[footage].attributes)
    ids |= earlier
    ratings = [
        Rating(ids[footage], row.rater or rater, row.value, row.reason, row.note)
        for (footage, _), row in labels.plan.answers.items()
        if footage in ids
    ]
    result.new_ratings += import_ratings(study, ratings, labels.table.table.name)


def _copies(clips: Sequence[Clip]) -> list[str]:
    """A note for each video that is in the study more than once, under different subjects."""
    same = defaultdict(list)
    for clip in clips:
        same[clip.fingerprint, clip.footage.start_s, clip.footage.end_s, clip.pick].append(clip)
    return [
        f"{some([clip.name for clip in copies])} are copies of one video but have different "
        "subjects; give them one subject, or remove the extra copies."
        for copies in same.values()
        if len({clip.subject for clip in copies}) > 1
    ]
