"""Reading videos that are not in a study."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np

from painscope.engine.batches import Share, each
from painscope.engine.cluster import fill_cache, leads
from painscope.errors import PainscopeError
from painscope.faces import DecodeOptions
from painscope.models.model import PainModel, load_model
from painscope.predictions.curve import Curve
from painscope.predictions.reading import Embedded, embed_footage, make_curve
from painscope.predictions.rest import Rest, estimate_rest
from painscope.progress import SILENT, OnProgress, Reporter
from painscope.study.tables import Listing, read_subjects
from painscope.video.footage import Footage
from painscope.video.sources import distinct_names, find_recordings, fingerprint


def predict(
    model: Path | str,
    sources: Iterable[Path | str] | Path | str,
    *,
    subjects: Path | str | None = None,
    rest: Path | str | None = None,
    device: str | None = None,
    work: Path | None = None,
    problems: list[str] | None = None,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Iterator[Curve]:
    """A curve for each video, with each subject's videos together.

    `subjects` is a table that says whose each video is, and `rest` a video of the person at rest.
    A video that cannot be read raises, unless there is a list of `problems` to name it in.
    Finished videos are kept in the folder `work`, from which a killed run carries on, and through
    which torchrun's other ranks hand theirs to the first.
    """
    reporter = Reporter(progress, cancel)
    paths = find_recordings(map(Path, [sources] if isinstance(sources, str | Path) else sources))
    if not paths:
        raise PainscopeError("No videos were found there; name video files or a folder of them.")
    names = distinct_names(paths)
    unlisted: list[str] = []
    listings = (
        read_subjects(Path(subjects), paths, unlisted) if subjects else [Listing()] * len(paths)
    )
    owners = [listing.subject or name for listing, name in zip(listings, names, strict=True)]
    if rest and subjects and len(set(owners)) > 1:
        raise PainscopeError(
            "A rest video shows one person, but these are several; run each alone."
        )
    loaded = load_model(model, device)
    given = rest_from_video(loaded, Path(rest), reporter) if rest else None

    def read(at: int, share: Share) -> tuple[Embedded, str]:
        content = fingerprint(paths[at])
        kept = work and work / _kept_name(loaded, paths[at])
        return _embed(loaded, paths[at], share, kept), content

    if work:
        fill_cache("Reading faces", read, range(len(paths)), reporter)
    if not leads():
        return

    first = {owner: at for at, owner in reversed(list(enumerate(owners)))}
    order = sorted(range(len(paths)), key=lambda at: first[owners[at]])
    left = Counter(owners)
    waiting: dict[int, tuple[Embedded, str]] = {}
    for at, result in each("Reading faces", read, order, reporter, problems):
        if result is not None:
            waiting[at] = result
        left[owners[at]] -= 1
        if left[owners[at]] or not waiting:
            continue
        # A rest face is drawn from all of a subject's videos, so none is scored before the last.
        face = given or estimate_rest(
            loaded, auto=partial(np.concatenate, [e.embeddings for e, _ in waiting.values()])
        )
        known = any(loaded.card.trained_on(owners[at], content) for _, content in waiting.values())
        for video, (embedded, _) in waiting.items():
            curve = make_curve(
                loaded,
                embedded,
                face,
                video=names[video],
                subject=owners[video],
                trained_on=known,
                attributes=listings[video].attributes,
            )
            curve.notes.extend(unlisted)
            unlisted.clear()
            yield curve
        waiting.clear()


def rest_from_video(model: PainModel, path: Path, reporter: Reporter = SILENT) -> Rest:
    """The rest face in a video that the user says shows the person at rest."""
    [(_, embedded)] = each("Reading the rest face", partial(_embed, model), [path], reporter, None)
    if embedded is None or not len(embedded.embeddings):
        raise PainscopeError(f"No face was found in {path.name}; give a video of the face at rest.")
    return estimate_rest(
        model, auto=lambda: embedded.embeddings, marked=lambda: embedded.embeddings
    )


def _embed(model: PainModel, path: Path, share: Share, kept: Path | None = None) -> Embedded:
    return embed_footage(model, Footage(path), DecodeOptions(share.threads, share.advance), kept)


def _kept_name(model: PainModel, video: Path) -> str:
    status = video.stat()
    identity = f"{model.card.hash} {video} {status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:24]
