"""Appearance descriptors of a head, and a gallery of one person's descriptors.

This is image matching within one recording, not face recognition: it matches a person only in a
pose and light close to one already in the gallery.
"""

from collections import deque
from itertools import product

import cv2
import numpy as np

from painscope.faces.alignment import FaceRegion, SimilarityTransform

# Among portraits taken in one studio, about 1 pair of strangers in 100 is this similar.
IDENTITY_THRESHOLD = 0.935
_DUPLICATE_THRESHOLD = 0.965
_FIRST_DESCRIPTOR_COUNT, _RECENT_DESCRIPTOR_COUNT = 24, 72
_HEAD_SIZE, _GRID_SIZE, _BIN_COUNT = 80, 4, 16
_CELL_ROWS, _CELL_COLUMNS = np.mgrid[:_HEAD_SIZE, :_HEAD_SIZE] * _GRID_SIZE // _HEAD_SIZE
_FIRST_BIN = (_CELL_ROWS * _GRID_SIZE + _CELL_COLUMNS) * _BIN_COUNT
# An expression moves the landmarks, and with them the crop, against the hair and the jaw.
_PERTURBATIONS = list(product((-0.08, 0, 0.08), (-0.1j, 0, 0.1j), (0.9, 1, 1.1)))


def compute_descriptor(region: FaceRegion, transform: SimilarityTransform) -> np.ndarray:
    """Return gradient-orientation histograms of the head, hair included: (cells, bins)."""
    crop = region.extract_crop(transform, 1.5)[8:-8, 8:-8]
    head = cv2.GaussianBlur(crop.astype(np.float32), (5, 5), 1)
    magnitude, angle = cv2.cartToPolar(cv2.Sobel(head, -1, 1, 0), cv2.Sobel(head, -1, 0, 1))
    bins = (angle * (_BIN_COUNT / 2 / np.pi) + 0.5).astype(np.uint8) & (_BIN_COUNT - 1)
    counts = np.bincount((_FIRST_BIN + bins).ravel(), magnitude.ravel(), _GRID_SIZE**2 * _BIN_COUNT)
    cells = np.sqrt(counts, dtype=np.float32).reshape(-1, _BIN_COUNT)
    cells -= cells.sum(axis=1, keepdims=True) / _BIN_COUNT
    return cells / np.sqrt(np.einsum("cb,cb->c", cells, cells) + 1e-6)[:, None]


def compute_perturbed_descriptors(region: FaceRegion, transform: SimilarityTransform) -> np.ndarray:
    """Return the descriptors of small shifts and scalings of the crop: (crops, cells, bins)."""
    transforms = (transform.compose(dx + dy, scale) for dx, dy, scale in _PERTURBATIONS)
    return np.array([compute_descriptor(region, perturbed) for perturbed in transforms])


def compute_similarity(descriptors: np.ndarray, references: np.ndarray) -> float:
    """Return the best match among `references`, from -1 to 1. Either may be one or a stack.

    Each cell takes its best cosine similarity over `descriptors`. Only the better half of the
    cells counts, since a grimace or a hand changes the others.
    """
    shape = (-1, _GRID_SIZE**2, _BIN_COUNT)
    cells = np.einsum("dcb,rcb->drc", descriptors.reshape(shape), references.reshape(shape)).max(0)
    cells.sort(axis=1)
    half_count = _GRID_SIZE**2 // 2
    return float(cells[:, half_count:].sum(axis=1).max()) / half_count


def compare_sides(descriptor: np.ndarray, reference: np.ndarray) -> tuple[float, float]:
    """Return the similarity of the face's left and right halves, the lower one first."""
    cells = np.einsum("cb,cb->c", descriptor, reference).reshape(_GRID_SIZE, _GRID_SIZE)[1:3]
    left, right = float(cells[:, :2].sum()) / 4, float(cells[:, 2:].sum()) / 4
    return min(left, right), max(left, right)


class Gallery:
    """A bounded set of one person's descriptors: the first ones, and the latest novel ones."""

    def __init__(self, descriptor: np.ndarray) -> None:
        self._first = [descriptor]
        self._recent: deque[np.ndarray] = deque(maxlen=_RECENT_DESCRIPTOR_COUNT)
        self.descriptors = descriptor[None]

    def add_descriptor(self, descriptor: np.ndarray) -> None:
        if compute_similarity(descriptor, self.descriptors) < _DUPLICATE_THRESHOLD:
            is_full = len(self._first) == _FIRST_DESCRIPTOR_COUNT
            (self._recent if is_full else self._first).append(descriptor)
            self.descriptors = np.stack([*self._first, *self._recent])
