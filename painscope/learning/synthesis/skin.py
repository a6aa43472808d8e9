"""Changes to the shading of a face: other light, and the lines of age."""

import cv2
import numpy as np

from painscope.faces.alignment import CROP_SIZE
from painscope.learning.synthesis.drawing import (
    MIDLINE,
    X,
    Y,
    get_skin_brightness,
    make_smooth_noise,
    remap,
)

_HEADROOM = 0.8  # Keeps highlights from clipping in uint8.


def relight_face(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Apply a side light, another gamma, and another camera's sharpness and noise."""
    angle = rng.uniform(0, 2 * np.pi)
    position = (X - MIDLINE) * np.cos(angle) + (Y - MIDLINE) * np.sin(angle) + rng.normal(0, 10)
    shadow = rng.uniform(0, 0.5) * np.tanh(position / rng.uniform(4, 40))
    face = face * np.exp(shadow + make_smooth_noise(rng, 4, 0.12))
    skin = max(get_skin_brightness(face), 1)
    face = skin * (np.maximum(face, 1) / skin) ** rng.uniform(0.6, 1.5)
    noise = rng.normal(0, rng.uniform(0, 0.025) * skin, face.shape)
    return (_sharpen(face, rng.uniform(0.6, 1.5), rng.uniform(0, 1.6)) + noise) * _HEADROOM


def age_face(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Apply another face shape, light and wrinkles."""
    stretch = np.diag([rng.choice([1, -1]), 1]) + rng.normal(0, [[0.05, 0.025], [0.025, 0.05]])
    source_x, source_y = (
        MIDLINE
        + a * (X - MIDLINE)
        + b * (Y - MIDLINE)
        + rng.normal(0, 1.5)
        + make_smooth_noise(rng, 4, 1)
        for a, b in stretch
    )
    face = remap(face, source_x, source_y) * np.exp(make_smooth_noise(rng, 3, 0.15))
    if rng.random() < 0.7:
        face *= 1 - _draw_wrinkles(rng)
    return _sharpen(face, 1.2, rng.uniform(0, 2.2)) * _HEADROOM


def _sharpen(face: np.ndarray, sigma: float, gain: float) -> np.ndarray:
    blurred = cv2.GaussianBlur(face.astype(np.float32), (0, 0), sigma)
    return blurred + (face - blurred) * gain


def _draw_wrinkles(rng: np.random.Generator) -> np.ndarray:
    """Return how much short arcs, most of them horizontal or vertical, darken each pixel."""
    lines = np.zeros((CROP_SIZE, CROP_SIZE), np.float32)
    count = rng.integers(5, 40)
    arcs = rng.integers([10, 0, 4, 0], [CROP_SIZE - 10, CROP_SIZE - 6, 16, 4], (count, 4)).tolist()
    angles = np.choose(rng.integers(3, size=count), [0, 90, rng.uniform(0, 180, count)])
    angles = angles + rng.normal(0, 10, count)
    darknesses = rng.uniform(0.2, 0.6, count)
    for (x, y, length, bend), angle, darkness in zip(arcs, angles, darknesses, strict=True):
        cv2.ellipse(lines, (x, y), (length, bend), angle, 0, 180, (darkness,))
    return cv2.GaussianBlur(lines, (5, 5), 0.7)
