"""One picture, upright and with square pixels, and when it was taken."""

from dataclasses import dataclass
from functools import cached_property

import av
import cv2
import numpy as np

from painscope.errors import PainscopeError

MAX_PIXELS = 8192 * 4320
_LUMA_FIRST = {"gray", "nv12", "nv21"} | {
    f"yuv{full}{chroma}p" for full in ("", "j") for chroma in ("411", "420", "422", "444")
}
_BLEND_FIELDS = np.array([0.25, 0.5, 0.25], np.float32)


@dataclass(frozen=True)
class Geometry:
    """What turns a stored picture into the one a player shows, applied in this order."""

    pixel_aspect: float = 1.0
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame, pixel_aspect: float) -> Geometry:
        # The rotation angle alone would miss a mirror, so read the whole display matrix:
        # a stored point (x, y) is shown at (a x + c y, b x + d y).
        matrix = picture.side_data.get("DISPLAYMATRIX")  # type: ignore[call-overload]
        if matrix is None:
            return cls(pixel_aspect)
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(pixel_aspect, True, c < 0, b < 0)
        return cls(pixel_aspect, False, a < 0, d < 0)

    def size(self, width: int, height: int) -> tuple[int, int]:
        width = round(width * self.pixel_aspect)
        return (height, width) if self.transpose else (width, height)

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        if self.pixel_aspect != 1:
            height, width = pixels.shape[:2]
            pixels = cv2.resize(pixels, (round(width * self.pixel_aspect), height))
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.flip_x or self.flip_y:
            pixels = cv2.flip(pixels, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return pixels


_AS_STORED = Geometry()


class Frame:
    """A decoded picture. Pixels are converted only when asked for."""

    def __init__(
        self, index: int, time_s: float, picture: av.VideoFrame, geometry: Geometry = _AS_STORED
    ) -> None:
        self.index = index
        self.time_s = time_s
        self.picture = picture
        self.geometry = geometry

    @classmethod
    def from_array(cls, index: int, time_s: float, pixels: np.ndarray, layout: str) -> Frame:
        """Wrap uint8 pixels whose `layout` is "rgb24", "bgr24" or "gray"."""
        return cls(index, time_s, av.VideoFrame.from_ndarray(pixels, format=layout))

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as shown."""
        return self.geometry.size(self.picture.width, self.picture.height)

    @cached_property
    def gray(self) -> np.ndarray:
        """Brightness, uint8 (height, width). For most video this is a view, not a copy."""
        picture = self.picture
        if picture.format.name not in _LUMA_FIRST:
            return self._shown(picture.to_ndarray(format="gray"))
        plane = picture.planes[0]
        rows = np.frombuffer(plane, np.uint8, plane.line_size * plane.height)  # type: ignore[call-overload]
        return self._shown(rows.reshape(plane.height, plane.line_size)[:, : plane.width])

    @cached_property
    def rgb(self) -> np.ndarray:
        """Colour, contiguous uint8 (height, width, 3)."""
        return np.ascontiguousarray(self._shown(self.picture.to_ndarray(format="rgb24")))

    def _shown(self, pixels: np.ndarray) -> np.ndarray:
        if self.picture.interlaced_frame:
            # The comb between two fields would look like wrinkles.
            pixels = cv2.sepFilter2D(pixels, -1, np.ones(1, np.float32), _BLEND_FIELDS)
        return self.geometry.apply(pixels)


def check_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PainscopeError(
            f"{name} is {width}x{height}, past the limit of 8K (8192x4320); scale it down first."
        )
