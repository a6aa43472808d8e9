"""Frame-to-frame tracking of one face, whoever it belongs to."""

from dataclasses import dataclass

import cv2
import numpy as np

from painscope.faces.alignment import CROP_SIZE, FaceRegion, SimilarityTransform
from painscope.faces.appearance import IDENTITY_THRESHOLD, compute_descriptor, compute_similarity
from painscope.faces.gap_reason import GapReason
from painscope.faces.landmarks import predict_landmarks
from painscope.faces.quality import check_quality
from painscope.video.frame import Frame

# Distances are in face widths.
_JITTER_DISTANCE = 0.03  # Smaller moves are mostly landmark noise, and are smoothed.
_REFINE_DISTANCE = 0.06  # After a larger move O-Net saw the face off centre, so it runs again.
_LANDMARK_ERROR_DISTANCE = 0.3
_MIN_FACE_SIZE = 12
# A crop that differs by less than this fraction of its contrast keeps the last analysis.
_UNCHANGED_FRACTION = 0.2


@dataclass(frozen=True, slots=True)
class FaceObservation:
    """One face in one frame."""

    frame_index: int
    time_s: float
    transform: SimilarityTransform
    gap_reason: GapReason | None
    is_continuous: bool  # Whether its descriptor matches that of the previous frame.
    descriptor: np.ndarray
    crop: np.ndarray  # The grey crop from which `descriptor` and `gap_reason` were computed.
    landmarks: np.ndarray


def observe_face(
    frame: Frame, transform: SimilarityTransform, previous: FaceObservation | None = None
) -> FaceObservation | None:
    """Return the face near `transform`, or None. `previous` is that face in an adjacent frame."""
    height, width = frame.gray.shape
    is_inside = 0 <= transform.centre.real < width and 0 <= transform.centre.imag < height
    if not is_inside or transform.size <= _MIN_FACE_SIZE:
        return None
    for _ in range(3):
        region = FaceRegion(frame.gray, transform)
        landmarks, log_odds = predict_landmarks(region, transform)
        fitted = SimilarityTransform.fit_landmarks(landmarks)
        distance = transform.compute_distance(fitted)
        transform = transform.interpolate(fitted, min(1.0, 0.3 + distance / _JITTER_DISTANCE))
        if distance < _REFINE_DISTANCE or log_odds < -4:
            break
    if log_odds < 1:
        return None
    crop = region.extract_crop(transform)
    if previous is not None and _is_unchanged(crop, previous.crop):
        crop, descriptor, gap_reason = previous.crop, previous.descriptor, previous.gap_reason
        is_continuous = True
    else:
        descriptor, gap_reason = (
            compute_descriptor(region, transform),
            check_quality(crop, landmarks),
        )
        is_continuous = previous is not None and _continues(previous, region, transform, descriptor)
    return FaceObservation(
        frame.index, frame.time_s, transform, gap_reason, is_continuous, descriptor, crop, landmarks
    )


def _is_unchanged(crop: np.ndarray, reference: np.ndarray) -> bool:
    contrast = cv2.meanStdDev(reference[16:-12, 16:-16])[1].item()
    return cv2.norm(crop, reference) / CROP_SIZE < _UNCHANGED_FRACTION * contrast


def _continues(
    previous: FaceObservation,
    region: FaceRegion,
    transform: SimilarityTransform,
    descriptor: np.ndarray,
) -> bool:
    if compute_similarity(descriptor, previous.descriptor) >= IDENTITY_THRESHOLD:
        return True
    # A hand or a spectacle frame displaces the landmarks while the head stays where it was.
    if previous.transform.compute_distance(transform) >= _LANDMARK_ERROR_DISTANCE:
        return False
    descriptor = compute_descriptor(region, previous.transform)
    return compute_similarity(descriptor, previous.descriptor) >= IDENTITY_THRESHOLD
