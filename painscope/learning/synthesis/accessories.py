"""Things in front of a face: glasses, masks and hands."""

import numpy as np

from painscope.learning.synthesis.drawing import (
    EYE_Y,
    LATERAL,
    MIDLINE,
    X,
    Y,
    blend,
    get_skin_brightness,
    make_mask,
    make_smooth_noise,
)


def draw_glasses(face: np.ndarray, rng: np.random.Generator, *, opaque: bool = False) -> np.ndarray:
    """Draw anything from wire rims to thick frames. `opaque` lenses are dark or reflecting."""
    skin = get_skin_brightness(face)
    half_width, half_height = rng.uniform(13, 19), rng.uniform(7, 14)
    exponent, thickness = rng.uniform(2, 4), rng.uniform(1, 6)
    x = np.abs(X - MIDLINE - rng.normal(0, 0.8)) - max(rng.uniform(18.5, 21.5), half_width + 1)
    y = Y - EYE_Y - rng.normal(0.5, 1.3) + rng.normal(0, 0.02) * (X - MIDLINE)
    radius = (np.abs(x / half_width) ** exponent + np.abs(y / half_height) ** exponent) ** (
        1 / exponent
    )
    rim_distance = (radius - 1) / np.maximum(np.hypot(*np.gradient(radius)), 0.05)
    if opaque:
        opacity = rng.uniform(0.75, 1)
        lens = rng.uniform(0.05, 0.3) if rng.random() < 0.5 else rng.uniform(1.2, 2.2)
    else:
        opacity, lens = max(0.0, rng.uniform(-0.25, 0.25)), rng.uniform(0.3, 1.8)
    face = blend(face, skin * lens, opacity * make_mask(rim_distance))
    bar_distance = np.abs(y + rng.uniform(0, 0.5) * half_height) - thickness * rng.uniform(0.3, 0.5)
    rims = make_mask(np.abs(rim_distance) - thickness / 2)
    frame = rng.uniform(0.05, 0.45) if rng.random() < 0.85 else rng.uniform(0.6, 1.7)
    return blend(face, skin * frame, np.maximum(rims, make_mask(bar_distance) * (rim_distance > 0)))


def draw_mask(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    top = rng.uniform(46, 62) + rng.uniform(0, 0.25) * LATERAL
    half_width = rng.uniform(36, 50) - rng.uniform(0, 0.3) * (Y - 55)
    pleats = rng.uniform(0, 0.08) * np.sin(Y * rng.uniform(0.4, 0.9))
    texture = np.exp(make_smooth_noise(rng, 5, rng.uniform(0, 0.12)) + pleats)
    brightness = get_skin_brightness(face) * rng.uniform(0.15, 1.9) * texture
    return blend(face, brightness, make_mask(top - Y) * make_mask(LATERAL - half_width))


def draw_occluder(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cover one edge of the face with a rounded, ridged shape, like a hand or a sleeve."""
    position = (X - MIDLINE + 1j * (Y - 52)) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    edge = (
        rng.uniform(0, 30) + position.imag**2 * rng.uniform(0, 0.02) + make_smooth_noise(rng, 6, 3)
    )
    ridges = rng.uniform(0, 0.2) * np.sin(position.imag * rng.uniform(0.3, 0.7))
    texture = np.exp(make_smooth_noise(rng, 8, rng.uniform(0, 0.25)) + ridges)
    brightness = get_skin_brightness(face) * rng.uniform(0.15, 1.5) * texture
    return blend(face, brightness, make_mask((edge - position.real) / 1.5))
