"""Cameras attached to this computer."""

import itertools
import sys
import time
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from threading import Event

import cv2
lazy from cv2_enumerate_cameras import enumerate_cameras

from painscope.errors import PainscopeError
from painscope.video.frame import Frame
from painscope.video.live import LiveSource

_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


@dataclass(frozen=True)
class Camera:
    name: str  # Unique: cameras of one make have their numbers added.
    index: int


def list_cameras() -> list[Camera]:
    found = sorted(enumerate_cameras(_BACKEND), key=lambda info: info.index)
    namesakes = Counter(info.name for info in found)
    return [
        Camera(f"{info.name} ({info.index})" if namesakes[info.name] > 1 else info.name, info.index)
        for info in found
    ]


def find_camera(wanted: str, cameras: list[Camera]) -> Camera | None:
    """By its name, by its number, or by a part of the name that fits one camera alone."""
    wanted = wanted.strip().casefold()
    exact = [c for c in cameras if wanted in (c.name.casefold(), f"/dev/video{c.index}")]
    if wanted.isdecimal():
        fitting = [camera for camera in cameras if camera.index == int(wanted)]
    else:
        fitting = [camera for camera in cameras if wanted and wanted in camera.name.casefold()]
    return exact[0] if exact else fitting[0] if len(fitting) == 1 else None


class CameraSource(LiveSource):
    def __init__(self, name: str) -> None:
        self.name = name

    def frames(self, stop: Event) -> Generator[Frame]:
        # Numbers change when a camera is unplugged, and the next one may show someone else.
        index = next((c.index for c in list_cameras() if c.name == self.name), None)
        if index is None:
            raise PainscopeError(f"The camera {self.name} is not connected; plug it in.")
        capture = cv2.VideoCapture(index, _BACKEND)
        try:
            # Over USB 2 most cameras reach 720p at full rate only when they compress it.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
            origin = None
            for number in itertools.count():
                delivered, pixels = capture.read()
                if not delivered:
                    raise PainscopeError(
                        f"The camera {self.name} gives no picture; close any other program that "
                        "is using it, and check its cable and that Painscope may use cameras."
                    )
                now = time.monotonic()
                origin = origin or now
                yield Frame.from_array(number, now - origin, pixels, "bgr24")
        finally:
            capture.release()
