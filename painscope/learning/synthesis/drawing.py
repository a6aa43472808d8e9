"""Coordinates and compositing that the synthetic changes share."""

import cv2
import numpy as np

from painscope.faces.alignment import CROP_SIZE

Y, X = np.mgrid[:CROP_SIZE, :CROP_SIZE].astype(np.float32)
MIDLINE = (CROP_SIZE - 1) / 2
LATERAL = np.abs(X - MIDLINE)  # Each pixel's distance from the midline.
EYE_Y, EYE_OFFSET, MOUTH_Y = 35.5, 19.2, 79.5


def make_smooth_noise(rng: np.random.Generator, grid_size: int, std: float) -> np.ndarray:
    noise = rng.normal(0, std, (grid_size, grid_size)).astype(np.float32)
    return cv2.resize(noise, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_CUBIC)


def make_blob(x: np.ndarray, y: np.ndarray, width: float, height: float) -> np.ndarray:
    """Return a Gaussian that is 1 where `x` and `y` are 0."""
    return np.exp(-((x / width) ** 2) - (y / height) ** 2)


def make_mask(distance: np.ndarray) -> np.ndarray:
    """Return anti-aliased opacity: 1 where the signed `distance` in pixels is negative."""
    return np.clip(0.5 - distance, 0, 1)


def blend(face: np.ndarray, brightness: np.ndarray | float, opacity: np.ndarray) -> np.ndarray:
    return face + (brightness - face) * opacity


def remap(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return `image` sampled at (`x`, `y`) for each output pixel."""
    image, x, y = (np.ascontiguousarray(array, np.float32) for array in (image, x, y))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def get_skin_brightness(face: np.ndarray) -> float:
    return float(face[44:68, 24:72].mean())


def misalign(face: np.ndarray, rng: np.random.Generator, strength: float) -> np.ndarray:
    """Shift, scale and rotate slightly, as any change of appearance does to the landmarks."""
    scale = 1 + strength * complex(*rng.normal(0, (0.03, 0.02)))
    shift = strength * complex(*rng.normal(0, (1, 1.3)))
    centre = MIDLINE * (1 + 1j)
    source = (X + 1j * Y - centre) * scale + centre + shift
    return remap(face, source.real, source.imag)
