"""What the clip list shows, read from the study in one go. No widgets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from painscope.engine.scanning import lacks_scan
from painscope.gui.row_table import Row, make_rows
from painscope.gui.widgets import clock, count
from painscope.study import Clip, Study
from painscope.study.labels import ClipRatings, ratings_by_clip
from painscope.study.scale import Scale

TITLES = ("Clip", "Subject", "Rating", "Length", "Face seen", "Flags")
_UNRATED = ClipRatings([])


@dataclass(frozen=True, slots=True)
class Entry:
    clip: Clip
    rated: ClipRatings
    in_use: bool
    missing: bool
    blind: bool  # Says that the clip has been rated, but not how.

    @property
    def flags(self) -> list[str]:
        return [
            *["video missing"] * self.missing,
            *self.clip.flags,
            *["raters differ"] * (self.rated.unsettled and not self.blind),
        ]


FILTERS: dict[str, Callable[[Entry], object]] = {
    "All clips": lambda entry: entry.in_use,
    "Unrated": lambda entry: entry.in_use and entry.rated is _UNRATED,
    "Rated": lambda entry: entry.rated.value is not None,
    "Cannot be rated": lambda entry: entry.rated is not _UNRATED and entry.rated.value is None,
    "Any flag": lambda entry: entry.in_use and entry.flags,
    "Poor face coverage": lambda entry: entry.in_use and entry.clip.poorly_covered,
    "Several faces": lambda entry: entry.in_use and (entry.clip.faces or 0) > 1,
    "Raters differ": lambda entry: entry.rated.unsettled,
    "Video missing": lambda entry: entry.in_use and entry.missing,
    "Removed or cut": lambda entry: not entry.in_use,
}
FILTERS_BY_ANSWER = ("Cannot be rated", "Raters differ")


@dataclass(frozen=True)
class Listing:
    titles: list[str]
    rows: list[Row]
    subjects: list[str]
    summary: str
    missing: int
    unscanned: list[Clip]
    uncached: int  # The unscanned, and those whose scan went when the cache was cleared.


def read_listing(study: Study, blind: bool) -> Listing:
    with study.db.reading():
        used, set_aside, rated = study.clips(), study.clips(in_use=False), ratings_by_clip(study)
    exists = cache(Path.exists)
    entries = [
        Entry(clip, rated.get(clip.id, _UNRATED), in_use, not exists(clip.footage.path), blind)
        for in_use, clips in ((True, used), (False, set_aside))
        for clip in clips
    ]
    # A labels table's other columns may hold answers too, such as the patient's own.
    extra = [] if blind else list(dict.fromkeys(k for e in entries for k in e.clip.attributes))
    subjects = sorted({clip.subject for clip in used})
    present = [clip for clip in used if exists(clip.footage.path)]
    labelled = sum(clip.value is not None for clip in rated.values())
    size = f"{count(len(used), 'clip')} of {count(len(subjects), 'subject')}"
    return Listing(
        titles=[*TITLES, *extra],
        rows=make_rows((e.clip.id, e, _cells(study.scale, e, extra)) for e in entries),
        subjects=subjects,
        summary=f"{size}, {labelled:,} rated",
        missing=len(used) - len(present),
        unscanned=[clip for clip in present if clip.frames is None],
        uncached=sum(lacks_scan(study, clip) for clip in present),
    )


def _cells(scale: Scale, entry: Entry, extra: list[str]) -> list[str]:
    clip, value = entry.clip, entry.rated.value
    if entry.rated is _UNRATED:
        rating = ""
    elif entry.blind:
        rating = "hidden"
    else:
        rating = "cannot rate" if value is None else scale.describe(value)
    return [
        clip.name,
        clip.subject,
        rating,
        "" if clip.duration_s is None else clock(clip.duration_s, 1),
        "" if clip.coverage is None else f"{clip.coverage:.0%}",
        ", ".join(entry.flags),
        *(clip.attributes.get(key, "") for key in extra),
    ]
