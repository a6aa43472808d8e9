"""One rater's way through the queue. The disk is only ever touched off the event loop."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from painscope.engine.models import study_models
from painscope.engine.scanning import cached_boxes
from painscope.errors import PainscopeError
from painscope.gui.session import Session
from painscope.study import Clip, Study
from painscope.study.queue import RatingQueue
lazy from painscope.engine.readings import uncertainty

#: Changes the queue, and returns what to tell the rater.
Step = Callable[[], str]


@dataclass(frozen=True)
class Turn:
    """Where the queue stands."""

    clip: Clip | None
    upcoming: Clip | None
    done: int
    total: int
    note: str
    boxes: np.ndarray | None


class Sitting(QObject):
    """Runs steps one at a time and in order. `moved` follows each, once it is on disk."""

    moved = Signal(Turn, str)
    failed = Signal(Exception)

    _queue: RatingQueue

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._page = session, page
        self._study, self.rater = session.require_study(), session.rater
        self._steps: deque[tuple[Step, bool]] = deque()
        self._turn: Turn | None = None
        self.order_by(None)

    @property
    def idle(self) -> bool:
        return not self._steps

    @property
    def answering(self) -> bool:
        """Whether something the rater did is still on its way to the disk."""
        return any(by_rater for _, by_rater in self._steps)

    def order_by(self, uncertainty: Mapping[int, float] | None) -> None:
        def step() -> str:
            # The clip being watched stays on screen.
            first = {self._turn.clip.id: math.inf} if self._turn and self._turn.clip else {}
            self._queue = RatingQueue(self._study, self.rater, {**(uncertainty or {}), **first})
            return ""

        self._add(step, by_rater=False)

    def refresh(self) -> None:
        def step() -> str:
            self._queue.refresh()
            return ""

        if self._turn is None:  # The study could not be read the first time.
            self.order_by(None)
        else:
            self._add(step, by_rater=False)

    def rate(self, clip: Clip, value: int) -> None:
        said = f"Saved the last clip as {self._study.scale.describe(value)}."
        self._answer(clip, lambda: self._queue.rate(value), said)

    def cannot_rate(self, clip: Clip, reason: str) -> None:
        said = f"Saved the last clip as one that cannot be rated: {reason}."
        self._answer(clip, lambda: self._queue.cannot_rate(reason), said)

    def add_note(self, clip: Clip, note: str) -> None:
        self._answer(clip, lambda: self._queue.add_note(note), "Note saved.")

    def skip(self, clip: Clip) -> None:
        self._answer(clip, lambda: self._queue.skip(), "Skipped: it will come back at the end.")

    def undo(self) -> None:
        undone = "Your last answer is taken back; here is its clip again."
        self._add(lambda: undone if self._queue.undo() else "Nothing to undo.", by_rater=True)

    def _answer(self, clip: Clip, change: Callable[[], None], said: str) -> None:
        def step() -> str:
            if self._queue.current is None or self._queue.current.id != clip.id:
                raise PainscopeError("Nothing was saved. That clip has just left your queue.")
            change()
            return said

        self._add(step, by_rater=True)

    def _add(self, step: Step, *, by_rater: bool) -> None:
        self._steps.append((step, by_rater))
        if len(self._steps) == 1:
            self._start_next()

    def _start_next(self) -> None:
        work = partial(self._take, self._steps[0][0])
        self._session.jobs.call(work, self._page, self._finish, self._finish)

    def _take(self, step: Step) -> tuple[Turn, str]:
        said, queue = step(), self._queue
        clip, note, boxes = queue.current, "", None
        # The answer is saved by now, so failing to read these extras must not say otherwise.
        with suppress(PainscopeError):
            if clip is not None:
                note, boxes = queue.note(), cached_boxes(self._study, clip)
        upcoming = next(iter(queue.upcoming()), None)
        self._turn = Turn(clip, upcoming, queue.done, queue.total, note, boxes)
        return self._turn, said

    def _finish(self, outcome: tuple[Turn, str] | Exception) -> None:
        self._steps.popleft()
        if self._steps:
            self._start_next()
        if isinstance(outcome, Exception):
            self.failed.emit(outcome)
        else:
            self.moved.emit(*outcome)


def newest_doubts(study: Study, **reporting: Any) -> dict[int, float]:
    """How unsure the newest model is of each clip. Loads torch: keep it off the event loop."""
    if not (cards := study_models(study)):
        raise PainscopeError("It takes a model to find the hardest clips; train one first.")
    return uncertainty(study, cards[0], **reporting)
