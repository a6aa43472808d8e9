"""Movements of the face itself: speech, and a grimace made stronger."""

import cv2
import numpy as np

from painscope.faces.alignment import CROP_SIZE
from painscope.learning.synthesis.drawing import (
    EYE_OFFSET,
    EYE_Y,
    LATERAL,
    MIDLINE,
    MOUTH_Y,
    X,
    Y,
    blend,
    get_skin_brightness,
    make_blob,
    make_mask,
    remap,
)

# Three points of each crease that pain deepens, as (distance from the midline, y).
_CREASES = np.array(
    [
        [(3, 12), (4, 22), (3, 31)],  # Between the brows.
        [(8, 14), (8, 21), (6, 27)],
        [(0, 34), (4, 34), (8, 35)],  # On the nose.
        [(0, 39), (5, 39), (9, 42)],
        [(3, 43), (7, 46), (10, 51)],
        [(10, 31), (19, 31), (29, 33)],  # Above, along and below the closed lids.
        [(9, 36), (19, 36), (30, 37)],
        [(10, 40), (19, 43), (30, 40)],
        [(12, 45), (21, 48), (32, 44)],
        [(30, 34), (35, 31), (40, 28)],  # At the outer corner of the eye.
        [(31, 37), (36, 37), (41, 38)],
        [(30, 40), (35, 43), (39, 48)],
        [(10, 53), (19, 62), (24, 80)],  # From the nose to the mouth, and on the cheek.
        [(22, 54), (29, 64), (30, 80)],
    ]
)
# Evaluates the parabola through three points at eight positions.
_PARABOLA = np.vander(np.linspace(0, 1, 8), 3) @ np.linalg.inv(np.vander([0, 0.5, 1], 3))


def open_mouth(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    opening, widening = rng.uniform(0, 11), rng.uniform(0.8, 1.2)
    near_mouth = make_blob(LATERAL, Y - MOUTH_Y, 30, 14)
    gap = opening * np.clip(1 - (LATERAL / (16 * widening)) ** 2, 0, 1) ** 0.6
    jaw_drop = opening * np.exp(-((LATERAL / 28) ** 2))
    below_lip = Y - MOUTH_Y + gap / 4
    drop = np.clip(below_lip, 0, gap + (jaw_drop - gap) * np.clip(below_lip / 12, 0, 1))
    source_x = MIDLINE + (X - MIDLINE) * (1 + (1 / widening - 1) * near_mouth)
    inside = np.where(below_lip < rng.uniform(0, 4), rng.uniform(0.7, 1.3), rng.uniform(0.15, 0.4))
    opacity = make_mask(-below_lip) * make_mask(below_lip - gap) * (gap > 0.5)
    moved = remap(face, source_x, Y - drop + gap / 4 * near_mouth)
    return blend(moved, get_skin_brightness(face) * inside, opacity)


def intensify_grimace(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shut the eyes, lower the brows, raise the lip and deepen the creases."""
    strength = rng.uniform(0.5, 1)
    lids = 3.2 * np.tanh((Y - EYE_Y) / 1.2) * make_blob(LATERAL - EYE_OFFSET, Y - EYE_Y, 13, 16)
    brows = rng.uniform(0, 4) * make_blob(LATERAL - 9, Y - 25, 14, 9)
    lip = rng.uniform(0, 4) * make_blob(LATERAL - 12, Y - 64, 16, 12)
    inwards = 2 * np.sign(X - MIDLINE) * make_blob(LATERAL - 12, Y - 26, 10, 8)
    face = remap(face, X + strength * inwards, Y + strength * (lids - brows + lip))

    lines = np.zeros((2 * CROP_SIZE, 2 * CROP_SIZE), np.float32)  # Supersampled.
    for crease in _CREASES[rng.random(len(_CREASES)) < 0.75]:
        crease = crease + rng.normal(0, 1.2, 2)
        darkness, thickness = strength * rng.uniform(0.2, 0.75), int(rng.integers(2, 5))
        for side in (-1, 1):
            points = _PARABOLA @ (crease + rng.normal(0, 0.8, (3, 2))) * (side, 1) + (MIDLINE, 0)
            cv2.polylines(lines, [(2 * points).astype(np.int32)], False, (darkness,), thickness)
    creases = cv2.resize(lines, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)
    face = face * (
        1 - cv2.GaussianBlur(creases, (0, 0), 0.8) + 0.9 * cv2.GaussianBlur(creases, (0, 0), 3)
    )
    return open_mouth(face, rng) if rng.random() < 0.6 else face
