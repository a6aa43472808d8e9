"""Face detection in a whole image with MTCNN, at any in-plane rotation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
lazy import torch
lazy from facenet_pytorch.models.utils.detect_face import detect_face

from painscope.faces.alignment import FaceRegion, SimilarityTransform
from painscope.faces.landmarks import predict_landmarks
from painscope.faces.quality import check_quality
lazy from painscope.faces.mtcnn import load_network

MIN_LOG_ODDS = 2.5
_READABLE_LOG_ODDS, _UPRIGHT_LOG_ODDS = 1.0, 0.3
_MIN_FACE_SIZE = 20
# Lenient, since `refine_detection` checks each candidate again once it is upright.
_STAGE_THRESHOLDS = [0.6, 0.6, 0.5]
_PYRAMID_FACTOR = 0.709
_DUPLICATE_DISTANCE = 0.4


@dataclass(frozen=True)
class DetectionConfig:
    """The resolution and rotation of the input. MTCNN finds faces tilted by up to about 30°."""

    max_side: int
    rotation_degrees: int = 0


COARSE, FINE, FINEST = DetectionConfig(320), DetectionConfig(640), DetectionConfig(1280)
# A patient in bed is often filmed from the side, or from the head of the bed.
_ROTATED = [DetectionConfig(320, degrees) for degrees in (180, 60, -60, 120, -120)]
DETECTION_CONFIGS = (COARSE, FINE, *_ROTATED, DetectionConfig(640, 180), FINEST)


class Detection(NamedTuple):
    transform: SimilarityTransform
    log_odds: float  # O-Net's, plus the priors that settle its close calls on orientation.


@cache
def _load_cascade() -> list[torch.nn.Module]:
    # MTCNN's pooling is slow in the default memory format.
    networks = map(load_network, ("pnet", "rnet", "onet"))
    return [network.to(memory_format=torch.channels_last) for network in networks]  # type: ignore[call-overload]


def detect_faces(
    gray: np.ndarray, config: DetectionConfig, known: Sequence[SimilarityTransform] = ()
) -> list[SimilarityTransform]:
    """Return the faces that MTCNN finds with one `config`, largest first, except `known` ones."""
    candidates = (
        _find_orientation(gray, transform)
        for transform in _run_cascade(gray, config)
        if all(face.compute_distance(transform) > _DUPLICATE_DISTANCE for face in known)
    )
    faces: list[SimilarityTransform] = []
    for transform, _ in sorted(filter(None, candidates), key=lambda face: -face.log_odds):
        if all(face.compute_distance(transform) > _DUPLICATE_DISTANCE for face in faces):
            faces.append(transform)
    return sorted(faces, key=lambda face: -face.size)


def find_faces(gray: np.ndarray) -> list[SimilarityTransform]:
    """Return every face in one image, largest first, trying each config until one finds any."""
    for config in (*DETECTION_CONFIGS[1:], COARSE):
        if faces := detect_faces(gray, config):
            return faces
    return []


def refine_detection(gray: np.ndarray, transform: SimilarityTransform) -> Detection | None:
    """Iterate O-Net from `transform`. Return None unless it converges on a face."""
    for _ in range(3):
        region = FaceRegion(gray, transform)
        landmarks, log_odds = predict_landmarks(region, transform)
        if log_odds < -2:
            return None
        transform = SimilarityTransform.fit_landmarks(landmarks)
    if log_odds < MIN_LOG_ODDS:
        return None
    is_readable = check_quality(region.extract_crop(transform), landmarks) is None
    prior = _READABLE_LOG_ODDS * is_readable + _UPRIGHT_LOG_ODDS * (transform.axis.real > 0)
    return Detection(transform, log_odds + prior)


def _find_orientation(gray: np.ndarray, transform: SimilarityTransform) -> Detection | None:
    """Refine a candidate as it is and rotated by 180°, and return the more probable face.

    MTCNN accepts many upside-down faces as upright ones, taking the forehead for the chin.
    """
    detection = refine_detection(gray, transform)
    # The crop's centre lies below the eyes, so the rotation about them also moves it.
    flipped = [refine_detection(gray, transform.compose(dy, -1)) for dy in (0, -0.25j)]
    return max(filter(None, [detection, *flipped]), key=lambda face: face.log_odds, default=None)


def _run_cascade(gray: np.ndarray, config: DetectionConfig) -> list[SimilarityTransform]:
    scale = min(1.0, config.max_side / max(gray.shape))
    # Area averaging is slow on large images, so subsample them first.
    stride = max(1, int(0.5 / scale))
    size = (max(1, round(gray.shape[1] * scale)), max(1, round(gray.shape[0] * scale)))
    if min(size) < _MIN_FACE_SIZE:
        return []
    image = cv2.resize(gray[::stride, ::stride], size, interpolation=cv2.INTER_AREA)
    image = cv2.normalize(image, image, 0, 255, cv2.NORM_MINMAX)
    centre = rotated_centre = complex(*size) / 2
    if config.rotation_degrees:
        canvas_size = size if config.rotation_degrees == 180 else (max(size), max(size))
        rotated_centre = complex(*canvas_size) / 2
        matrix = cv2.getRotationMatrix2D((centre.real, centre.imag), config.rotation_degrees, 1)
        matrix[:, 2] = matrix[:, 2] + np.subtract(canvas_size, size) / 2
        image = cv2.warpAffine(image, matrix, canvas_size, borderValue=(128,))
    rgb = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    _, [points] = detect_face(
        rgb, _MIN_FACE_SIZE, *_load_cascade(), _STAGE_THRESHOLDS, _PYRAMID_FACTOR, "cpu"
    )
    landmarks = np.asarray(points, np.float64).reshape(-1, 5, 2) @ np.array([1, 1j])
    rotation = np.exp(1j * np.radians(config.rotation_degrees))
    landmarks = ((landmarks - rotated_centre) * rotation + centre) / scale
    return [SimilarityTransform.fit_landmarks(face) for face in landmarks]
