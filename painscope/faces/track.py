"""Where the subject's face is in every frame of a clip, or why the frame is a gap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from painscope.faces.alignment import SimilarityTransform, compute_boxes


@dataclass(frozen=True)
class Track:
    time_s: np.ndarray  # (frames,)
    transforms: np.ndarray  # (frames, 2), complex: centre and axis; NaN in a gap.
    gap_reasons: np.ndarray  # (frames,), strings: a `GapReason`, or "" where there is a face.
    person_count: int  # Those who were in view for more than a moment.
    decode_warning: str  # What is wrong with the file, if anything.

    @cached_property
    def face(self) -> np.ndarray:
        return self.gap_reasons == ""

    @cached_property
    def boxes(self) -> np.ndarray:
        """(frames, 4): left, top, right, bottom; NaN in a gap."""
        return compute_boxes(*self.transforms.T).astype(np.float32)

    def get_transform(self, frame_index: int) -> SimilarityTransform:
        return SimilarityTransform(*self.transforms[frame_index].tolist())

    def sample_frames(self, interval_s: float = 0.0) -> np.ndarray:
        """Return the indices of frames with a face, at least `interval_s` apart."""
        sampler = FrameSampler(interval_s)
        indices = np.flatnonzero(self.face)
        return indices[np.fromiter(map(sampler.accept, self.time_s[indices]), bool)]


class FrameSampler:
    """Accepts a frame if `interval_s` has passed since the last accepted one."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s, self._due_s = interval_s, -np.inf

    def accept(self, time_s: float) -> bool:
        if self._interval_s and time_s < self._due_s:
            return False
        self._due_s = time_s + self._interval_s
        return True
