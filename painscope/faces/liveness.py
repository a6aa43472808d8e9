"""Telling a living face from a printed one, by how it changes over time."""

from enum import IntEnum

import cv2
import numpy as np

from painscope.faces.single_face import FaceObservation

_MIN_MOTION = 0.04  # In face widths: above landmark noise on a still image.
# The largest local change that no affine motion explains, as a fraction of the face's contrast.
_MIN_DEFORMATION = 0.2
_SIZE = 32
_Y, _X = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) / _SIZE - 0.5


class Liveness(IntEnum):
    STATIC = 0
    MOVING = 1  # Rigidly, as a print also does in front of a hand-held camera.
    DEFORMING = 2  # It has blinked, spoken, turned or changed expression.


class LivenessDetector:
    """`liveness` only ever rises."""

    def __init__(self, reference: FaceObservation) -> None:
        self.liveness = Liveness.STATIC
        self._reference = reference
        self._last_crop = reference.crop

    def update(self, observation: FaceObservation) -> None:
        if self.liveness is Liveness.DEFORMING or observation.gap_reason:
            return
        if self._reference.transform.compute_distance(observation.transform) > _MIN_MOTION:
            self.liveness = Liveness.MOVING
        if observation.crop is not self._last_crop:
            self._last_crop = observation.crop
            if compute_deformation(self._reference.crop, observation.crop) > _MIN_DEFORMATION:
                self.liveness = Liveness.DEFORMING


def compute_deformation(reference: np.ndarray, crop: np.ndarray) -> float:
    """Return the largest local residual after fitting a small affine motion and a new exposure."""
    before, after = map(_downsample, (reference, crop))
    mean_image = (before + after) / 2
    gradients = cv2.Sobel(mean_image, -1, 1, 0), cv2.Sobel(mean_image, -1, 0, 1)
    terms = (*gradients, mean_image, np.ones_like(before))
    basis = np.stack([(term * ramp).ravel() for term in terms for ramp in (1, _X, _Y)], axis=1)
    difference = (after - before).ravel()
    residual = difference - basis @ np.linalg.lstsq(basis, difference)[0]
    return float(np.sqrt(cv2.blur(residual.reshape(_SIZE, _SIZE) ** 2, (4, 4))[2:-2, 2:-2].max()))


def _downsample(crop: np.ndarray) -> np.ndarray:
    face = cv2.GaussianBlur(crop.astype(np.float32), (9, 9), 2)[18:90, 12:84]
    face = cv2.resize(face, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)
    return (face - face.mean()) / max(float(face.std()), 2)
