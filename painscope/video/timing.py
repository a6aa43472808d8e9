"""How long frames show, from their timestamps alone."""

import numpy as np

_LONE_FRAME_S = 0.04


def frame_durations(time_s: np.ndarray) -> np.ndarray:
    """The last frame is given the usual interval. Browsers repeat timestamps, so 0 is not one."""
    steps = np.diff(time_s)
    return np.append(steps, np.median(steps[steps > 0]) if (steps > 0).any() else _LONE_FRAME_S)


def frame_ends(time_s: np.ndarray) -> np.ndarray:
    return time_s + frame_durations(time_s)


def duration_of(time_s: np.ndarray) -> float:
    """Up to the end of the last frame."""
    return float(frame_ends(time_s)[-1])
