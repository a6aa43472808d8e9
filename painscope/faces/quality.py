"""Whether a detected face can be scored. No rule here responds to a facial expression."""

import cv2
import numpy as np

from painscope.faces.gap_reason import GapReason

# The nose's offset from the midline, in eye distances. At 0.55 it is past an eye.
_MAX_YAW = 0.55
# Fine detail over coarse. Sharp faces give 0.5 to 0.8, and a face 28 px wide at least 0.4.
_MIN_SHARPNESS = 0.385
# The least detailed of the two eyes and the mouth over the most. Visible faces exceed 0.23.
_MIN_DETAIL_RATIO = 0.17
# Median gradient over the face's mean. A closed eye keeps its lashes and exceeds 0.6.
_MIN_EYE_GRADIENT = 0.25
# In profile, O-Net puts the far eye on the background, and one side of the crop has no face.
_PROFILE_EYE_GRADIENT, _PROFILE_SIDE_GRADIENT = 0.5, 0.15
# A reflecting lens puts an eye-sized patch brighter than the cheeks where the eye should be.
# Visible eyes, open or closed, stay under 0.92.
_GLARE_BRIGHTNESS = 1.08
_EYE_KERNEL = np.ones((5, 13), np.uint8)

_INNER = np.s_[16:88, 16:80]
_FEATURES = (np.s_[26:46, 16:42], np.s_[26:46, 54:80], np.s_[70:90, 30:66])
_EYES = (np.s_[31:41, 22:36], np.s_[31:41, 60:74])
_LENSES = (np.s_[30:42, 20:38], np.s_[30:42, 58:76])
_SIDES = (np.s_[24:88:2, 8:28:2], np.s_[24:88:2, 68:88:2])
_SKIN = np.s_[52:66:2, 24:72:2]


def estimate_yaw(landmarks: np.ndarray) -> float:
    """Return the nose's offset from the midline in eye distances: 0 frontal, 0.3 at about 45°."""
    left_eye, right_eye, nose, left_lip, right_lip = landmarks.tolist()
    midline = (left_eye + right_eye + left_lip + right_lip) / 4
    return float(abs(((nose - midline) / (right_eye - left_eye)).real))


def estimate_pitch(landmarks: np.ndarray) -> float:
    """Return the nose's position from the eyes (0) to the mouth (1). It rises as the head bows."""
    eyes, mouth = landmarks[:2].mean(), landmarks[3:].mean()
    return float(((landmarks[2] - eyes) / (mouth - eyes)).real)


def check_quality(crop: np.ndarray, landmarks: np.ndarray) -> GapReason | None:
    """Return why a grey aligned crop cannot be scored, or None if it can."""
    if estimate_yaw(landmarks) > _MAX_YAW:
        return GapReason.TURNED
    fine = cv2.GaussianBlur(crop.astype(np.float32), (5, 5), 1)
    medium = cv2.GaussianBlur(fine, (9, 9), 3**0.5)
    coarse = cv2.GaussianBlur(medium, (17, 17), 12**0.5)
    fine_detail = cv2.norm(fine[_INNER], medium[_INNER])
    if fine_detail <= _MIN_SHARPNESS * cv2.norm(medium[_INNER], coarse[_INNER]):
        return GapReason.BLURRED
    gradient = cv2.magnitude(cv2.Sobel(fine, -1, 1, 0), cv2.Sobel(fine, -1, 0, 1))
    gradient = gradient / cv2.mean(gradient[_INNER])[0]
    eyes = [_get_quantile(gradient[eye], 0.5) for eye in _EYES]
    if max(eyes) < _MIN_EYE_GRADIENT:
        return GapReason.COVERED
    if min(eyes) < _PROFILE_EYE_GRADIENT and any(
        _get_quantile(gradient[side], 0.5) < _PROFILE_SIDE_GRADIENT for side in _SIDES
    ):
        return GapReason.TURNED
    glare_brightness = _GLARE_BRIGHTNESS * _get_quantile(fine[_SKIN], 0.75)
    eroded = cv2.erode(fine, _EYE_KERNEL)
    if all(eroded[lens].max() > glare_brightness for lens in _LENSES):
        return GapReason.COVERED
    detail = [cv2.norm(fine[part], coarse[part]) / fine[part].size ** 0.5 for part in _FEATURES]
    return GapReason.COVERED if min(detail) <= _MIN_DETAIL_RATIO * max(detail) else None


def _get_quantile(values: np.ndarray, fraction: float) -> float:
    """np.quantile's overhead would double the cost of `check_quality`."""
    return float(np.sort(values, axis=None)[int(fraction * values.size)])
