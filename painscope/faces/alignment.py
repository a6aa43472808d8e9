"""The transform between an image and an aligned face crop, and extracting that crop.

Points are complex numbers x + iy, so a similarity transform is one multiply and one add. Stored
models depend on this geometry.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from painscope.video.frame import Frame

CROP_SIZE = 96  # Pixels along each side of an aligned face.

# Eyes, nose and mouth corners in a crop that spans -0.5 to 0.5, from forehead to below the lips.
TEMPLATE = np.array([-0.2 - 0.13j, 0.2 - 0.13j, 0.095j, -0.165 + 0.33j, 0.165 + 0.33j])
_TEMPLATE_MEAN = complex(TEMPLATE.mean())
_PSEUDOINVERSE = np.conj(TEMPLATE - _TEMPLATE_MEAN) / np.sum(np.abs(TEMPLATE - _TEMPLATE_MEAN) ** 2)


@dataclass(frozen=True)
class CropSpec:
    """The crop that a backbone takes."""

    size: int = CROP_SIZE
    colour: bool = False


GREY = CropSpec()


@dataclass(frozen=True, slots=True)
class SimilarityTransform:
    """Maps point `p` of the crop to `centre + axis * p` in the image."""

    centre: complex
    axis: complex

    @classmethod
    def fit_landmarks(cls, landmarks: np.ndarray) -> SimilarityTransform:
        """Return the least-squares transform from `TEMPLATE` to five landmarks."""
        axis = complex(_PSEUDOINVERSE @ landmarks)
        return cls(complex(landmarks.sum()) / len(landmarks) - axis * _TEMPLATE_MEAN, axis)

    @property
    def size(self) -> float:
        """The face's width in pixels."""
        return abs(self.axis)

    @property
    def box(self) -> tuple[float, float, float, float]:
        left, top, right, bottom = compute_boxes(np.array(self.centre), np.array(self.axis))
        return float(left), float(top), float(right), float(bottom)

    def compute_distance(self, other: SimilarityTransform) -> float:
        """Return how far `other` is translated, rotated or scaled, in face widths."""
        return (abs(other.centre - self.centre) + 0.3 * abs(other.axis - self.axis)) / self.size

    def interpolate(self, other: SimilarityTransform, fraction: float) -> SimilarityTransform:
        return SimilarityTransform(
            self.centre + fraction * (other.centre - self.centre),
            self.axis + fraction * (other.axis - self.axis),
        )

    def compose(self, offset: complex, scale: complex = 1) -> SimilarityTransform:
        """Return this transform moved by `offset` face widths and multiplied by `scale`."""
        return SimilarityTransform(self.centre + self.axis * offset, self.axis * scale)


def compute_boxes(centres: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Return (..., 4): left, top, right and bottom of each face, from hairline to chin."""
    middle = centres + 0.04j * axes
    half_width = np.hypot(0.45 * axes.real, 0.58 * axes.imag)
    half_height = np.hypot(0.58 * axes.real, 0.45 * axes.imag)
    x, y = middle.real, middle.imag
    return np.stack([x - half_width, y - half_height, x + half_width, y + half_height], axis=-1)


class FaceRegion:
    """The part of an image around a face, anti-aliased once for several crops."""

    def __init__(
        self,
        image: np.ndarray,
        transform: SimilarityTransform,
        size: int = CROP_SIZE,
        radius: float = 1.05,
    ) -> None:
        """`radius` is in face widths. The default includes the hair."""
        height, width = image.shape[:2]
        radius, x, y = transform.size * radius, transform.centre.real, transform.centre.imag
        left = int(min(max(x - radius, 0), width - 2))
        top = int(min(max(y - radius, 0), height - 2))
        right, bottom = int(max(x + radius, left + 2)), int(max(y + radius, top + 2))
        image = image[top:bottom, left:right]
        self._origin, self._downscale = complex(left, top), 1
        # Sampling a large face without filtering would turn pores and stubble into noise.
        while transform.size / self._downscale >= 2 * size:
            image, self._downscale = cv2.pyrDown(image), self._downscale * 2
        step = transform.size / self._downscale / size
        if step > 1.1:
            image = cv2.GaussianBlur(image, (5, 5), 0.5 * math.sqrt(step**2 - 1))
        self._image, self._size = image, size

    def extract_crop(self, transform: SimilarityTransform, zoom_out: float = 1.0) -> np.ndarray:
        """Return the upright face as uint8 (size, size), with channels if the image has them."""
        step = transform.axis * zoom_out / self._downscale / self._size
        centre = (transform.centre - self._origin) / self._downscale
        origin = centre - step * (1 + 1j) * (self._size - 1) / 2
        matrix = np.array(
            [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
        )
        return cv2.warpAffine(
            self._image,
            matrix,
            (self._size, self._size),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def extract_crop(frame: Frame, transform: SimilarityTransform, spec: CropSpec) -> np.ndarray:
    """Return the crop that a backbone sees. It depends on these three arguments alone."""
    image = frame.rgb if spec.colour else frame.gray
    half_extent = (abs(transform.axis.real) + abs(transform.axis.imag)) / 2 / transform.size
    return FaceRegion(image, transform, spec.size, half_extent + 0.1).extract_crop(transform)
