"""How far a face is from calm and frontal, by a small linear classifier that needs no pain model.

Identity uses this alone: a grimacing or turned head matches nobody, not even its owner.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from painscope.faces.alignment import CROP_SIZE

_GRID_SIZE, _BIN_COUNT = 12, 8
_MIRRORED_BINS = (_BIN_COUNT // 2 - np.arange(_BIN_COUNT)) % _BIN_COUNT


def compute_expression_features(crop: np.ndarray) -> np.ndarray:
    """Return the symmetric part of a grey crop's gradient histograms, then its asymmetry."""
    face = cv2.GaussianBlur(crop.astype(np.float32), (5, 5), 1)
    magnitude, angle = cv2.cartToPolar(cv2.Sobel(face, -1, 1, 0), cv2.Sobel(face, -1, 0, 1))
    bins = (angle * (_BIN_COUNT / 2 / np.pi) + 0.5).astype(np.uint8) % _BIN_COUNT
    channels = magnitude[..., None] * (bins[..., None] == np.arange(_BIN_COUNT))
    channels = cv2.GaussianBlur(channels, (0, 0), CROP_SIZE / _GRID_SIZE / 2.5)
    cell_size = CROP_SIZE // _GRID_SIZE
    cells = channels.reshape(_GRID_SIZE, cell_size, _GRID_SIZE, cell_size, -1).mean((1, 3))
    cells = cells[1:, 2:-2]  # The border shows hair and background.
    cells = np.sqrt(cells / (cells.mean() + 1e-6))
    half_width = cells.shape[1] // 2
    left, right = cells[:, :half_width], cells[:, ::-1, _MIRRORED_BINS][:, :half_width]
    return np.concatenate([(left + right).ravel(), np.abs(left - right).mean((1, 2))])


def compute_expression_log_odds(crop: np.ndarray) -> float:
    """Return the log odds that a grey crop is not a calm, frontal face."""
    coefficients = _load_coefficients()
    return float(compute_expression_features(crop) @ coefficients[:-1] + coefficients[-1])


@cache
def _load_coefficients() -> np.ndarray:
    with (files("painscope") / "resources/statistics/expression.npy").open("rb") as file:
        return np.load(file)


def compute_symmetry(crop: np.ndarray) -> float:
    """Return a grey crop's correlation with its mirror image; under 0.5 if it is turned."""
    face = crop.astype(np.float32)
    bandpass = cv2.GaussianBlur(face, (0, 0), 2) - cv2.GaussianBlur(face, (0, 0), 8)
    inner = bandpass[16:90, 14:82] - bandpass[16:90, 14:82].mean()
    return float((inner * inner[:, ::-1]).sum() / ((inner * inner).sum() + 1e-6))
