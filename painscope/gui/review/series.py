"""A curve's numbers, cut down to what a screen can show. No Qt."""

from statistics import mode

import numpy as np

from painscope.predictions.curve import Curve
from painscope.predictions.episodes import PAUSE_S, peak_frame

_TOP_FRAMES_APART_S = 0.2


def envelope(
    time_s: np.ndarray, values: np.ndarray, span: tuple[float, float], columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The points to draw for `span`: every one, or each pixel column's lowest and highest.

    pyqtgraph's own thinning blanks a column that holds any NaN, which hides peaks beside gaps.
    """
    first, last = np.searchsorted(time_s, span)
    shown = slice(max(first - 1, 0), last + 1)
    time_s, values = time_s[shown], values[shown]
    if len(time_s) <= 2 * columns:
        return time_s, values
    # Columns fixed in time, not to the view's edge, so that panning does not shimmer.
    column = np.floor(time_s * columns / (span[1] - span[0]))
    starts = np.flatnonzero(np.diff(column, prepend=-np.inf))
    extremes = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    return time_s[starts].repeat(2), np.stack(extremes, axis=1).ravel()


def level_runs(
    time_s: np.ndarray, level: np.ndarray, span: tuple[float, float], columns: int
) -> list[tuple[int, int, int]]:
    """First column, column past the end, and level. A column has its frames' highest level."""
    edges = np.linspace(*span, columns + 1)
    showing = np.maximum(np.searchsorted(time_s, edges, "right") - 1, 0)
    highest = np.maximum(np.maximum.reduceat(level, showing)[:-1], level[showing[1:]])
    starts = np.flatnonzero(np.diff(highest, prepend=-2))
    stops = [*starts[1:].tolist(), columns]
    return list(zip(starts.tolist(), stops, highest[starts].tolist(), strict=True))


def describe_gaps(curve: Curve, start_s: float, stop_s: float) -> str:
    """Return the commonest reason for the gaps in a span, judged on at most 64 of its frames."""
    first, last = np.searchsorted(curve.time_s, (start_s, stop_s), "right").clip(1) - 1
    indices = np.linspace(first, last, 64).round().astype(int)
    return mode([curve.describe_gap(index) for index in indices[~curve.face[indices]]] or [""])


def peak_frames(curve: Curve) -> list[int]:
    """The top of each stretch at or above each level; in a painless clip, its highest frame."""
    peaks = {peak_frame(curve)} if curve.face.any() else set()
    for level in range(1, (curve.clip_level or 0) + 1):
        frames = np.flatnonzero(curve.level >= level)
        apart = (np.diff(curve.time_s[frames]) > PAUSE_S) & (np.diff(frames) > 1)
        for run in np.split(frames, np.flatnonzero(apart) + 1):
            peaks.add(peak_frame(curve, int(run[0]), int(run[-1]) + 1))
    return sorted(peaks)


def top_frames(curve: Curve, branch: int, count: int) -> list[int]:
    """The frames that a branch (from 1) weighs most, heaviest first, and not neighbours."""
    weights = np.nan_to_num(curve.weights[:, branch - 1], nan=-1)
    frames: list[int] = []
    # Less than an even share is where the branch looked away. The slack is for rounding.
    even_share = 0.999 / max(curve.face.sum(), 1)
    while len(frames) < count and weights.max() >= even_share:
        frames.append(int(weights.argmax()))
        weights[np.abs(curve.time_s - curve.time_s[frames[-1]]) < _TOP_FRAMES_APART_S] = -1
    return frames
