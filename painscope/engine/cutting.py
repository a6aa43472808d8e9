"""Cutting a recording into clips. A clip is two marks on it: nothing is copied or encoded."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from painscope.errors import PainscopeError
from painscope.faces.selection import FaceSelection
from painscope.study import Clip, Study, editing
from painscope.study.adding import NewClip, add_clips
from painscope.video.footage import TIME_SLACK_S, Footage
from painscope.video.seeking import FrameSeeker
from painscope.video.timing import duration_of

MAX_PIECES = 10_000
_SHORTEST_TAIL = 0.2  # Of the length. Anything shorter is too brief to rate by itself.

#: Seconds from a clip's first frame, up to but not including the second. The end may be infinite.
Span = tuple[float, float]


def even_spans(duration_s: float, length_s: float) -> list[Span]:
    """Spans of one length that cover a clip; a very short remainder joins the last."""
    if not 0 < length_s < math.inf:
        raise PainscopeError("The length of a clip must be more than 0 seconds; give another.")
    pieces = duration_s / length_s - _SHORTEST_TAIL
    if pieces > MAX_PIECES:
        raise PainscopeError(
            f"That would cut more than {MAX_PIECES:,} clips from one recording; make them longer."
        )
    starts = [at * length_s for at in range(max(1, math.ceil(pieces)))]
    return list(pairwise([*starts, math.inf]))


def cut_clip(
    study: Study,
    clip: Clip,
    *,
    spans: Sequence[Span] = (),
    length_s: float | None = None,
    keep: bool = False,
) -> list[Clip]:
    """Make a clip of each span, or of each `length_s` seconds, and return them.

    They take the subject, columns, frame levels and marks that fall inside them, but no rating.
    Unless `keep`, the whole leaves the clip list, with its ratings, until it is restored.
    """
    with FrameSeeker(clip.footage) as seeker:
        times, origin_s = seeker.times, seeker.origin_s
    duration_s = duration_of(times)
    if length_s is not None:
        # A camera that records on motion leaves stretches without a frame.
        spans = [span for span in even_spans(duration_s, length_s) if _frames(times, span)]
    pieces = [_frames(times, span) for span in spans]
    for (start_s, end_s), frames in zip(spans, pieces, strict=True):
        if start_s < 0 or not frames:
            raise PainscopeError(
                f"{clip.name} has no frame from {start_s:g} to {end_s:g} s; "
                f"mark a span between 0 and {duration_s:.2f} s."
            )
    if all(len(frames) == len(times) for frames in pieces):
        raise PainscopeError(f"That leaves {clip.name} whole; choose a shorter length or span.")

    truth = study.frame_truth(clip)
    entries = []
    for (start_s, end_s), frames in zip(spans, pieces, strict=True):
        marks = (round(origin_s + mark, 6) for mark in (start_s, min(end_s, duration_s)))
        footage = _within(clip.footage, *marks)
        levels = None if truth is None else truth[frames.start : frames.stop]
        entries.append(
            NewClip(footage, clip.fingerprint, clip.subject, clip.attributes, None, levels)
        )
    with study.transaction():
        added = add_clips(study, entries).clips
        for piece, frames in zip(added, pieces, strict=True):
            if piece is not None:
                _pass_marks(study, clip, piece, times[frames.start], times[frames.stop - 1])
        if not keep:
            editing.update_clip(study, clip.id, "cut the clip", f"into {len(added)}", state="cut")
        return [study.clip(piece.id) for piece in added if piece is not None]


def _frames(times: np.ndarray, span: Span) -> range:
    return range(*np.searchsorted(times, np.array(span) - TIME_SLACK_S))


def _within(whole: Footage, start_s: float, end_s: float) -> Footage:
    return Footage(whole.path, start_s, min(end_s, whole.end_s or math.inf))


def _pass_marks(study: Study, whole: Clip, piece: Clip, first_s: float, last_s: float) -> None:
    if (pick := whole.pick) and first_s <= pick.time_s <= last_s:
        editing.set_pick(study, piece.id, FaceSelection(pick.time_s - first_s, pick.x, pick.y))
    if (rest := whole.rest_span) and rest[0] <= last_s and first_s < rest[1] - TIME_SLACK_S:
        editing.set_rest_span(study, piece.id, (max(0, rest[0] - first_s), rest[1] - first_s))
