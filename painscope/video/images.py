"""A folder of numbered images, read as a video."""

import math
import re
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from painscope.errors import PainscopeError
from painscope.video.footage import TIME_SLACK_S, Recording
from painscope.video.frame import Frame, check_size

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}
IMAGE_RATE = 25  # Frames a second: images carry no timestamps.
_CLUTTER = {"thumbs.db", "desktop.ini", "$recycle.bin", "system volume information", "@eadir"}


def natural_key(path: Path) -> list[str | int]:
    """Sorts 2.png before 10.png."""
    parts = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def is_clutter(path: Path) -> bool:
    """What operating systems and file servers leave among people's files."""
    return path.name.startswith(".") or path.name.casefold() in _CLUTTER


def list_folder(folder: Path) -> list[Path]:
    try:
        return sorted((p for p in folder.iterdir() if not is_clutter(p)), key=natural_key)
    except OSError as error:
        raise PainscopeError(
            f"Cannot read {folder} ({error.strerror}); check its rights."
        ) from error


def list_images(folder: Path) -> list[Path]:
    """The numbered images, in order. One with no number is a cover or a thumbnail."""
    images = (p for p in list_folder(folder) if p.suffix.lower() in IMAGE_SUFFIXES)
    return [image for image in images if re.search(r"\d", image.stem)]


class ImageFolder(Recording):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._images = list_images(path)
        if not self._images:
            raise PainscopeError(
                f"{path.name} holds no numbered images; choose a folder of frames."
            )
        self.duration_s = len(self._images) / IMAGE_RATE
        self.size = self._read(0).size

    def _read(self, number: int) -> Frame:
        image = self._images[number]
        try:
            # From bytes, since OpenCV cannot open every path on Windows. It obeys EXIF rotation.
            pixels = cv2.imdecode(np.fromfile(image, np.uint8), cv2.IMREAD_COLOR)
        except OSError, cv2.error:
            pixels = None
        if pixels is None:
            raise PainscopeError(f"{image.name} in {self.path.name} cannot be read as an image.")
        check_size(image.name, pixels.shape[1], pixels.shape[0])
        return Frame.from_array(-1, number / IMAGE_RATE, pixels, "bgr24")

    def decode(self, from_s: float = 0.0) -> Generator[Frame]:
        first = max(0, math.ceil((from_s - TIME_SLACK_S) * IMAGE_RATE))
        for number in range(first, len(self._images)):
            try:
                yield self._read(number)
            except PainscopeError as error:
                # A blank keeps every later frame on its own number, and reads as a gap.
                self.damage = str(error)
                blank = np.zeros(self.size[::-1], np.uint8)
                yield Frame.from_array(-1, number / IMAGE_RATE, blank, "gray")

    def times(self) -> list[float]:
        return [number / IMAGE_RATE for number in range(len(self._images))]

    def close(self) -> None:
        """Each image is closed as soon as it is read."""
