"""A monitoring session's two tables, which grow on disk as it runs."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, TextIO

from painscope.engine.monitoring.status import SessionEvent
from painscope.errors import PainscopeError
from painscope.export.frames import frame_columns, frame_rows
from painscope.export.sheets import (
    CSV_ENCODING,
    Row,
    about_model,
    sidecar_path,
    write_csv_rows,
    write_sidecar,
)
from painscope.files import cannot_write
from painscope.models.card import ModelCard
from painscope.predictions.curve import Curve

EVENT_COLUMNS = ("wall_time", "time_s", "event", "kind", "text")
_WALL_TIME = {"wall_time": "When the frame arrived, in ISO 8601 with the offset from UTC."}
_SYNC_S = 0.5


def events_path(out: Path) -> Path:
    return out.with_suffix(".events.csv")


def _iso(wall_s: float) -> str:
    return datetime.fromtimestamp(wall_s).astimezone().isoformat(timespec="milliseconds")


class SessionLog:
    """Writes on its own thread, since a network share can stall for seconds."""

    def __init__(self, out: Path, card: ModelCard, about: Mapping[str, Any]) -> None:
        columns = frame_columns(len(card.level_names) - 1) | _WALL_TIME
        self.failure: str | None = None  # Set while rows cannot be written.
        self._out = out
        try:
            #: Where an earlier session's file of the same name now is.
            self.set_aside = _set_aside(out)
            write_sidecar(out, columns, {"what": "frames", "model": about_model(card), **about})
            self._frames, self._events = (
                path.open("x", encoding=CSV_ENCODING, errors="replace", newline="")
                for path in (out, events_path(out))
            )
        except OSError as error:
            raise PainscopeError(cannot_write(self._out, error)) from error
        self._queue: SimpleQueue[tuple[TextIO, Row] | None] = SimpleQueue()
        self._queue.put((self._frames, list(columns)))
        self._queue.put((self._events, EVENT_COLUMNS))
        self._thread = Thread(target=self._write, name="painscope session log")
        self._thread.start()

    def frame(self, reading: Curve, index: int, wall_s: float) -> None:
        self._queue.put((self._frames, (*next(frame_rows(reading, index)), _iso(wall_s))))

    def event(self, event: SessionEvent) -> None:
        row = (_iso(event.wall_s), round(event.time_s, 3), event.event, event.kind, event.text)
        self._queue.put((self._events, row))

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _write(self) -> None:
        synced = 0.0
        while entry := self._queue.get():
            file, row = entry
            try:
                write_csv_rows(file, [row])
                file.flush()
                if file is self._events or time.monotonic() - synced > _SYNC_S:
                    synced = time.monotonic()
                    os.fsync(self._frames.fileno())
                    os.fsync(self._events.fileno())
                    self.failure = None
            except OSError as error:  # The patient is still watched when the disk is full.
                self.failure = cannot_write(self._out, error)
        for file in (self._frames, self._events):
            with suppress(OSError), file:
                os.fsync(file.fileno())


def _set_aside(out: Path) -> Path | None:
    """A live session cannot be run again, so its files are renamed rather than replaced."""

    def family(path: Path) -> list[Path]:
        return [path, events_path(path), sidecar_path(path)]

    if not any(path.exists() for path in family(out)):
        return None
    names = (out.with_stem(f"{out.stem}.earlier-{number}") for number in count(1))
    aside = next(name for name in names if not any(path.exists() for path in family(name)))
    for old, new in zip(family(out), family(aside), strict=True):
        if old.exists():
            old.rename(new)
    return aside
