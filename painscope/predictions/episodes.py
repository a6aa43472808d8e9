"""Stretches of a curve in which pain is seen."""

from dataclasses import dataclass

import numpy as np

from painscope.predictions.curve import Curve
from painscope.video.timing import frame_ends

#: A blink or a flicker of the reading does not end an episode; a longer pause does.
PAUSE_S = 0.5


@dataclass(frozen=True)
class Episode:
    first_frame: int
    peak_frame: int
    last_frame: int
    onset_s: float
    peak_s: float
    offset_s: float  # When the last frame leaves the screen.
    level: int
    intensity: float
    #: False where the clip's edge or a gap hides the true onset or offset.
    onset_seen: bool
    offset_seen: bool


def runs(mask: np.ndarray) -> list[list[int]]:
    """The start and stop, as for a slice, of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def peak_frame(curve: Curve, start: int = 0, stop: int | None = None) -> int:
    """The most intense of the frames at the highest level. The span must hold a face."""
    level, intensity = curve.level[start:stop], curve.intensity[start:stop]
    return start + int(np.where(level == level.max(), intensity, -np.inf).argmax())


def find_episodes(curve: Curve) -> list[Episode]:
    """Runs of frames at level 1 or above, joined across pauses shorter than PAUSE_S."""
    in_pain = np.flatnonzero(curve.level > 0)
    if not len(in_pain):
        return []
    ends_s = frame_ends(curve.time_s)
    pauses_s = curve.time_s[in_pain[1:]] - ends_s[in_pain[:-1]]
    episodes = []
    for run in np.split(in_pain, np.flatnonzero(pauses_s >= PAUSE_S) + 1):
        first, last = int(run[0]), int(run[-1])
        peak = peak_frame(curve, first, last + 1)
        episodes.append(
            Episode(
                first_frame=first,
                peak_frame=peak,
                last_frame=last,
                onset_s=float(curve.time_s[first]),
                peak_s=float(curve.time_s[peak]),
                offset_s=float(ends_s[last]),
                level=int(curve.level[peak]),
                intensity=float(curve.intensity[peak]),
                onset_seen=first > 0 and bool(curve.face[first - 1]),
                offset_seen=last + 1 < len(ends_s) and bool(curve.face[last + 1]),
            )
        )
    return episodes
