"""Recorded footage: a video file or a folder of images, whole or in part."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from painscope.video.frame import Frame

# Marks are typed or stored to the microsecond, while timestamps are exact fractions.
TIME_SLACK_S = 1e-5


@dataclass(frozen=True)
class Footage:
    """The frames of `path` from `start_s` up to but not including `end_s`.

    Both are seconds from the recording's first frame.
    """

    path: Path
    start_s: float = 0.0
    end_s: float | None = None


class Recording(ABC):
    """An open file or folder. Use one from one thread, and one `decode` at a time."""

    size: tuple[int, int]
    duration_s: float | None  # As the container states it: for progress bars, never for results.
    has_audio: bool = False
    first_pts_s: float = 0.0
    damage: str | None = None  # Set once decoding has met a break or an early end.

    @abstractmethod
    def decode(self, from_s: float = 0.0) -> Generator[Frame]:
        """Frames at or after `from_s`, timed from the recording's first frame."""

    @abstractmethod
    def times(self) -> list[float]:
        """The time of every frame, found without decoding where the file allows it."""

    @abstractmethod
    def close(self) -> None: ...

    def frames(self, start_s: float = 0.0, end_s: float | None = None) -> Generator[Frame]:
        """The frames of a span, numbered and timed from the span's own first frame."""
        origin = 0.0
        for index, frame in enumerate(self.decode(start_s)):
            if end_s is not None and frame.time_s >= end_s - TIME_SLACK_S:
                return
            if index == 0:
                origin = frame.time_s
            frame.index, frame.time_s = index, frame.time_s - origin
            yield frame

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
