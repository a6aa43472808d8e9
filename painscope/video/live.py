"""Frames as they happen, from a source that may stall, vanish and come back."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Condition, Event, Thread
from typing import Self

from painscope.errors import PainscopeError
from painscope.video.frame import Frame
from painscope.video.sources import open_recording

#: A hiccup shorter than this is caught up on. Past it, the reader skips to the newest frame.
MAX_WAIT_S = 0.3
RETRY_S = 1.0
_MAX_WAITING = 30


class LiveSource(ABC):
    name: str  # Safe to show and to write: it never holds a password.
    ends = False  # True for a recording, whose end is not a loss.
    damage: str | None = None

    @abstractmethod
    def frames(self, stop: Event) -> Generator[Frame]:
        """The frames of one connection, numbered and timed from its first.

        Raises PainscopeError if the source cannot be opened, or is lost.
        """


class FileSource(LiveSource):
    """A recording, played at its own pace."""

    ends = True

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name

    def frames(self, stop: Event) -> Generator[Frame]:
        with open_recording(self.path, threads=1) as recording:
            yield from paced(recording.frames(), stop)
            self.damage = recording.damage


def paced(frames: Iterable[Frame], stop: Event) -> Iterator[Frame]:
    """Hold each frame back until its own time has come."""
    origin = None
    for frame in frames:
        now = time.monotonic()
        # After a stall, carry on from here rather than rush through the frames that are due.
        if origin is None or now - origin - frame.time_s > MAX_WAIT_S:
            origin = now - frame.time_s
        if stop.wait(origin + frame.time_s - now):
            return
        yield frame


@dataclass(frozen=True)
class Arrival:
    frame: Frame  # Numbered and timed from the feed's first frame, across reconnections.
    at: float  # By time.monotonic.


class Feed:
    """Reads a source on its own thread, and reconnects to it when it is lost."""

    def __init__(self, source: LiveSource) -> None:
        self.source = source
        self.dropped = 0
        self.loss: str | None = None  # Why the source is away, while it is.
        self._waiting: deque[Arrival] = deque(maxlen=_MAX_WAITING)
        self._changed = Condition()
        self._stop = Event()
        self._over = False
        self._failure: Exception | None = None
        self._latest: Arrival | None = None
        self._next_index = 0
        self._thread = Thread(target=self._run, name="painscope feed", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(2)  # A camera driver can hang for much longer.

    @property
    def ended(self) -> bool:
        return self._over and not self._waiting and self._failure is None

    def take(self, timeout_s: float) -> Arrival | None:
        """The next frame to read, or None if none came in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._over, timeout_s)
            if not self._waiting:
                if self._failure is not None:
                    raise self._failure
                return None
            arrival = self._waiting.popleft()
            if self._waiting and time.monotonic() - arrival.at > MAX_WAIT_S:
                arrival = self._waiting.pop()
                self._waiting.clear()
        self.dropped += arrival.frame.index - self._next_index
        self._next_index = arrival.frame.index + 1
        return arrival

    def _run(self) -> None:
        try:
            while not self._read_connection() and not self._stop.wait(RETRY_S):
                pass
        except Exception as error:
            self._failure = error
        with self._changed:
            self._over = True
            self._changed.notify_all()

    def _read_connection(self) -> bool:
        """True once there is nothing more to read."""
        before, origin_s = self._latest, None
        try:
            with closing(self.source.frames(self._stop)) as frames:
                for frame in frames:
                    now = time.monotonic()
                    if before is not None:
                        origin_s = origin_s or before.frame.time_s + now - before.at
                        frame.index += before.frame.index + 1
                        frame.time_s += origin_s
                    with self._changed:
                        self._latest, self.loss = Arrival(frame, now), None
                        self._waiting.append(self._latest)
                        self._changed.notify_all()
                    if self._stop.is_set():
                        break
        except PainscopeError as error:
            # A source that has never worked is a mistake to report, not a loss to wait out.
            if self._latest is None or self.source.ends:
                raise
            self.loss = str(error)
            return False
        return True
