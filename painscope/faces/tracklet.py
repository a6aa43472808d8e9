"""An uninterrupted run of one face, and the person to whom it is assigned."""

from collections import deque

import numpy as np

from painscope.faces.alignment import SimilarityTransform
from painscope.faces.gap_reason import GapReason
from painscope.faces.identity import Person
from painscope.faces.single_face import FaceObservation

_MAX_FRAME_INTERVAL_S = 0.5  # One frame counts as no more time in view than this.
_REFERENCE_AGE_S = 0.6

type Sample = tuple[int, SimilarityTransform, GapReason | None]  # The int is the frame's index.


class Tracklet:
    """`person` can change, and the change applies to every frame of the run."""

    def __init__(self, person: Person, observation: FaceObservation, *, is_verified: bool) -> None:
        self.person = person
        #: False while only its position assigns it to `person`. It then adds nothing to a gallery.
        self.is_verified = is_verified
        self.observation = observation
        self.start_s = self.reviewed_s = observation.time_s
        self.samples: list[Sample] = []
        self.visible_s = 0.0
        self.frame_count = 0
        self._recent = deque([observation], maxlen=64)

    @property
    def reference_descriptor(self) -> np.ndarray:
        """The face a moment ago, before whatever may now be in front of it."""
        return self._recent[0].descriptor

    def append(self, observation: FaceObservation, interval_s: float) -> None:
        """`interval_s` is the time since the previous frame."""
        self.observation = observation
        self._recent.append(observation)
        while len(self._recent) > 1 and (
            observation.time_s - self._recent[1].time_s >= _REFERENCE_AGE_S
        ):
            self._recent.popleft()
        self.person.update_position(observation)
        self.add_sample(observation, interval_s)

    def add_sample(self, observation: FaceObservation, interval_s: float) -> None:
        self.samples.append(
            (observation.frame_index, observation.transform, observation.gap_reason)
        )
        interval_s = min(interval_s, _MAX_FRAME_INTERVAL_S)
        self.visible_s += interval_s
        self.frame_count += 1
        self.person.visible_s += interval_s
        self.person.frame_count += 1

    def reassign(self, person: Person) -> None:
        self.person.visible_s -= self.visible_s
        self.person.frame_count -= self.frame_count
        person.visible_s += self.visible_s
        person.frame_count += self.frame_count
        self.person = person

    def close(self) -> None:
        """Release the crops, of which a long recording would otherwise keep thousands."""
        del self._recent, self.observation
