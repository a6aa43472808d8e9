"""Rotations of the head out of the image plane, using the depth of an average face."""

import cv2
import numpy as np

from painscope.faces.alignment import CROP_SIZE, TEMPLATE
from painscope.learning.synthesis.drawing import (
    EYE_OFFSET,
    EYE_Y,
    MIDLINE,
    X,
    Y,
    blend,
    get_skin_brightness,
    make_blob,
    make_mask,
    make_smooth_noise,
    remap,
)

_LANDMARKS = TEMPLATE * CROP_SIZE + MIDLINE * (1 + 1j)
# Columns of the unturned face from the midline. They reach past the crop on the side that a turn
# brings into view.
_SOURCE_X = np.arange(-70.0, 48.0)
_PROJECTED_X = np.arange(-64.0, 96.0)


def turn_head(face: np.ndarray, rng: np.random.Generator, degrees: float) -> np.ndarray:
    """Apply a yaw of `degrees`, in either direction, and align the result as the tracker would."""
    if degrees < 0:
        return turn_head(face[:, ::-1], rng, -degrees)[:, ::-1]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    projected = _SOURCE_X * cos + _compute_depth(_SOURCE_X, Y[:, :1]) * sin
    # The running maximum hides what the nose and the cheek now cover.
    projected = np.maximum.accumulate(projected, axis=1) + _SOURCE_X * 1e-4
    landmark_x = _LANDMARKS.real - MIDLINE
    landmarks = landmark_x * cos + _compute_depth(landmark_x, _LANDMARKS.imag) * sin
    landmarks = landmarks + 1j * _LANDMARKS.imag
    template = _LANDMARKS - _LANDMARKS.mean()
    scale = abs(template.conj() @ landmarks) / np.sum(np.abs(template) ** 2) * rng.uniform(1, 1.15)
    grid = (X + 1j * Y - _LANDMARKS.mean()) * scale * np.exp(1j * rng.normal(0, 0.06))
    grid += landmarks.mean() + complex(*rng.normal(0, (2, 1.5)))
    inverse = np.array([np.interp(_PROJECTED_X, row, _SOURCE_X) for row in projected])
    source_x = remap(inverse, grid.real - _PROJECTED_X[0], grid.imag)

    skin = get_skin_brightness(face)
    hair = skin * rng.uniform(0.15, 1) * np.exp(make_smooth_noise(rng, 10, 0.2))
    wall = skin * (rng.uniform(1, 2.4) if rng.random() < 0.7 else rng.uniform(0.1, 1))
    outline_x = np.interp(grid.imag, Y[:, 0], projected[:, -1]) - rng.uniform(0, 2)
    face = remap(face, source_x + MIDLINE, grid.imag)
    face = blend(face, hair, make_mask((source_x + rng.uniform(36, 56)) / 4))
    return blend(
        face, wall * np.exp(make_smooth_noise(rng, 4, 0.05)), make_mask(outline_x - grid.real)
    )


def nod_head(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angle, zoom = np.radians(rng.uniform(8, 25) * rng.choice([-1, 1])), rng.uniform(0.88, 1)
    depth = np.maximum(_compute_depth(X - MIDLINE, Y), 0).astype(np.float32)
    parallax = (cv2.GaussianBlur(depth, (0, 0), 2) - 35) * np.sin(angle)
    source_y = 52 + ((Y - 52) * zoom - parallax) / np.cos(angle)
    return remap(face, MIDLINE + (X - MIDLINE) * zoom, source_y)


def _compute_depth(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return pixels towards the camera, for `x` from the midline and `y` from the top."""
    half_width = 46 - 10 * np.clip((y - 55) / 40, 0, 1) ** 2
    head = 40 * np.sqrt(np.clip(1 - (x / half_width) ** 2, 0, 1)) * (1 - ((y - 50) / 100) ** 2)
    nose = np.interp(y, [30, 57, 66], [2, 15, 2]) * np.exp(-((x / 7) ** 2))
    sockets = 4 * make_blob(np.abs(x) - EYE_OFFSET, y - EYE_Y, 10, 7)
    return np.where(np.abs(x) <= half_width, head + nose - sockets, (half_width - np.abs(x)) * 3)
