"""Tracking the subject in live video, where each frame needs its answer at once."""

import numpy as np

from painscope.faces.alignment import SimilarityTransform
from painscope.faces.detection import COARSE, detect_faces, refine_detection
from painscope.faces.gap_reason import GapReason
from painscope.faces.identity import Person
from painscope.faces.subject import choose_live_subject
from painscope.faces.tracker import MultiFaceTracker
from painscope.video.frame import Frame


class LiveSubjectTracker:
    def __init__(self) -> None:
        self._tracker = MultiFaceTracker(choose_live_subject, is_live=True)
        self._subject: Person | None = None
        #: Whether the latest `update` moved to another person, as from a print to a living face.
        self.has_changed_subject = False
        # Each network's first run is slow, and would cost the first second of frames.
        noise = np.random.default_rng(0).integers(0, 255, (240, 320), np.uint8)
        detect_faces(noise, COARSE)
        refine_detection(noise, SimilarityTransform(160 + 120j, 96))

    def update(self, frame: Frame) -> SimilarityTransform | GapReason:
        """Return where the subject's face is, or why it cannot be scored."""
        self._tracker.update(frame)
        registry, previous = self._tracker.registry, self._subject
        self._subject = registry.subject
        self.has_changed_subject = previous is not self._subject and previous in registry.people
        gap_reason = GapReason.NO_FACE
        for tracklet in self._tracker.active:
            if tracklet.person is self._subject:
                return tracklet.observation.gap_reason or tracklet.observation.transform
            if not tracklet.person.is_print:
                gap_reason = GapReason.OTHER_PERSON
        return gap_reason

    def select_subject(self, frame: Frame, x: float, y: float) -> bool:
        """Follow the face at a point of the latest frame. Return False if there is none.

        `x` and `y` are fractions of the image's size.
        """
        is_selected = self._tracker.select_subject(frame, x, y)
        self._subject = self._tracker.registry.subject
        return is_selected
