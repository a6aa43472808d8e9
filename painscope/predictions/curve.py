"""A model's reading of every frame of one clip."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from painscope.faces import GapReason
from painscope.models.card import ModelCard

RestSource = Literal["marked", "rated", "auto"]
GAP = -1
NO_PAIN_SEEN = "no pain expression seen"


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """SciPy has one, but importing it would slow every command that reads a video."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def levels_of(probabilities: np.ndarray) -> np.ndarray:
    """The highest branch that fires, or GAP: (frames, branches) to (frames,)."""
    branches = np.arange(1, probabilities.shape[-1] + 1)
    levels = ((probabilities > 0.5) * branches).max(axis=-1)
    return np.where(np.isnan(probabilities[..., 0]), GAP, levels)


def reading_names(card: ModelCard) -> list[str]:
    """A model's levels on screen. A sedated or stoic patient may be in pain and show none."""
    return [NO_PAIN_SEEN, *card.level_names[1:]]


@dataclass(frozen=True, eq=False)
class Curve:
    """One row per decoded frame. Where the subject's face was not read, the floats are NaN."""

    video: str
    subject: str
    time_s: np.ndarray  # (frames,)
    boxes: np.ndarray  # (frames, 4): left, top, right, bottom in pixels as shown.
    gap_reason: np.ndarray  # (frames,), strings: a `GapReason`, or "" where the face was read.
    probabilities: np.ndarray  # (frames, branches)
    intensity: np.ndarray  # (frames,): the expected level.
    weights: np.ndarray  # (frames, branches): each column sums to 1.
    rest: RestSource
    model: ModelCard
    trained_on: bool
    #: True where the video alone cannot tell the rest face from lasting pain; `notes` says more.
    needs_rest_face: bool = False
    #: What a user should know about this clip, such as where a truncated file ends.
    notes: list[str] = field(default_factory=list)
    #: Extra columns of the labels table.
    attributes: dict[str, str] = field(default_factory=dict)

    @cached_property
    def face(self) -> np.ndarray:
        return ~np.isnan(self.intensity)

    @cached_property
    def level(self) -> np.ndarray:
        return levels_of(self.probabilities)

    @property
    def clip_level(self) -> int | None:
        return int(self.level.max()) if self.face.any() else None

    def describe_gap(self, frame_index: int) -> str:
        """Return why a frame was not read, in a few words; empty if it was read."""
        reason = self.gap_reason[frame_index]
        return GapReason(reason).description if reason else ""


def count_gaps(curves: Iterable[Curve]) -> dict[str, int]:
    """Return the number of frames lost to each `GapReason`, the commonest first."""
    reasons = (reason for curve in curves for reason in curve.gap_reason[~curve.face].tolist())
    return dict(Counter(reasons).most_common())
