"""Deciding whose face appears after an occlusion, an absence or a cut.

Position decides, and appearance overrules it only with evidence of another person. A grimace or a
turn lowers a face's similarity to its owner as much as being a stranger does, so a mismatch is
evidence only as far as expression and pose leave it unexplained.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from painscope.faces.alignment import FaceRegion, SimilarityTransform
from painscope.faces.appearance import (
    IDENTITY_THRESHOLD,
    Gallery,
    compute_perturbed_descriptors,
    compute_similarity,
)
from painscope.faces.expression import compute_expression_log_odds, compute_symmetry
from painscope.faces.liveness import Liveness, LivenessDetector
from painscope.faces.quality import estimate_pitch, estimate_yaw
from painscope.faces.single_face import FaceObservation
from painscope.video.frame import Frame

# One minus the similarity that a calm, frontal face may have to its owner's gallery.
_CALM_TOLERANCE = 0.032
# The log of that tolerance grows by these amounts per unit of each `FaceState` field.
_EXPRESSION_WEIGHT, _SYMMETRY_WEIGHT, _YAW_WEIGHT, _PITCH_WEIGHT = 0.06, 2.5, 5.0, 4.0
MAX_POSITION_DISTANCE = 1.0  # Within this many face widths, a face is where a person was.
_DISTANCE_COST = 0.02  # Per face width: position separates look-alikes.
_MAX_COAST_S = 1.0
_MIN_PRINT_S = 2.0  # A face that is static for this long is probably printed.
_VELOCITY_TIME_CONSTANT_S = 0.2


class FaceState(NamedTuple):
    """What changes a face's appearance without changing whose it is."""

    expression_log_odds: float
    symmetry: float
    yaw: float
    pitch: float

    @classmethod
    def measure(cls, observation: FaceObservation) -> FaceState:
        crop, landmarks = observation.crop, observation.landmarks
        pose = estimate_yaw(landmarks), estimate_pitch(landmarks)
        return cls(compute_expression_log_odds(crop), compute_symmetry(crop), *pose)

    def compute_tolerance_factor(self, other: FaceState) -> float:
        """Return how many times the calm mismatch two images of one person may show."""
        low, high = sorted(max(0.0, state.expression_log_odds) for state in (self, other))
        # A score that both share is partly the camera's or the person's bias, not expression.
        return math.exp(
            _EXPRESSION_WEIGHT * (high - low / 2)
            + _SYMMETRY_WEIGHT * abs(self.symmetry - other.symmetry)
            + _YAW_WEIGHT * max(self.yaw, other.yaw)
            + _PITCH_WEIGHT * abs(self.pitch - other.pitch)
        )


class Person:
    """One identity in a recording: its appearance, its last position and its time in view."""

    def __init__(self, observation: FaceObservation) -> None:
        self.gallery = Gallery(observation.descriptor)
        self.liveness_detector = LivenessDetector(observation)
        self.first_observation = self.last_observation = observation
        self.visible_s = 0.0
        self.hidden_s = 0.0  # Spent behind another face, which is no absence.
        self.frame_count = 0
        #: People seen in the same frame as this one, who therefore are someone else.
        self.companions: set[Person] = set()
        self._reference = None if observation.gap_reason else observation
        self._velocity = 0j  # Pixels per second.

    @property
    def is_possibly_living(self) -> bool:
        return self.liveness_detector.liveness > Liveness.STATIC or self.visible_s < _MIN_PRINT_S

    @property
    def has_livelier_companion(self) -> bool:
        liveness = self.liveness_detector.liveness
        return any(other.liveness_detector.liveness > liveness for other in self.companions)

    @property
    def is_print(self) -> bool:
        """A still person looks the same, so a print is known only beside a living face."""
        return not self.is_possibly_living and self.has_livelier_companion

    @property
    def has_reference(self) -> bool:
        """Whether the face has been seen well enough for another to be told from it."""
        return self._reference is not None

    @cached_property
    def reference_state(self) -> FaceState:
        assert self._reference is not None
        return FaceState.measure(self._reference)

    def update_position(self, observation: FaceObservation) -> None:
        last, self.last_observation = self.last_observation, observation
        if self._reference is None and not observation.gap_reason:
            self._reference = observation
            self.gallery.add_descriptor(observation.descriptor)
        elapsed_s = observation.time_s - last.time_s
        if not observation.is_continuous:
            self._velocity = 0j
        elif elapsed_s > 0:
            velocity = (observation.transform.centre - last.transform.centre) / elapsed_s
            rate = -math.expm1(-elapsed_s / _VELOCITY_TIME_CONSTANT_S)
            self._velocity += rate * (velocity - self._velocity)

    def predict_transform(self, time_s: float) -> SimilarityTransform:
        """Extrapolate the last position at constant velocity."""
        last = self.last_observation
        shift = self._velocity * min(time_s - last.time_s, _MAX_COAST_S)
        return SimilarityTransform(last.transform.centre + shift, last.transform.axis)

    def compute_distance(self, observation: FaceObservation) -> float:
        """Return face widths from this person's last or predicted position, whichever is nearer."""
        origins = self.last_observation.transform, self.predict_transform(observation.time_s)
        return min(origin.compute_distance(observation.transform) for origin in origins)


@dataclass
class Probe:
    """A face to identify. Its costly measurements are made only if a decision needs them."""

    frame: Frame
    observation: FaceObservation

    def compute_similarity(self, person: Person) -> float:
        return compute_similarity(self.observation.descriptor, person.gallery.descriptors)

    def compute_evidence(self, person: Person) -> float:
        """Return the mismatch over its tolerance. Above 1, this face is not that of `person`."""
        if self.observation.gap_reason or not person.has_reference:
            return 0.0
        factor = self._state.compute_tolerance_factor(person.reference_state)
        return self.compute_mismatch(person) / (_CALM_TOLERANCE * factor)

    def compute_mismatch(self, person: Person) -> float:
        return 1 - compute_similarity(self._descriptors, person.gallery.descriptors)

    @cached_property
    def _descriptors(self) -> np.ndarray:
        transform = self.observation.transform
        return compute_perturbed_descriptors(FaceRegion(self.frame.gray, transform), transform)

    @cached_property
    def _state(self) -> FaceState:
        return FaceState.measure(self.observation)


def match_by_appearance(probe: Probe, candidates: Sequence[Person]) -> Person | None:
    """Return the candidate whose gallery matches the face, wherever the face is."""
    costs = {
        person: _DISTANCE_COST * min(person.compute_distance(probe.observation), 3) - similarity
        for person in candidates
        if (similarity := probe.compute_similarity(person)) >= IDENTITY_THRESHOLD
    }
    return min(costs, key=costs.__getitem__, default=None)


def match_by_position(probe: Probe, candidates: Sequence[Person]) -> Person | None:
    """Return the most similar candidate who was last seen there and is not ruled out."""
    nearby = [
        person
        for person in candidates
        if person.compute_distance(probe.observation) < MAX_POSITION_DISTANCE
        and probe.compute_evidence(person) <= 1
    ]
    return min(nearby, key=probe.compute_mismatch, default=None)
