"""Engine jobs on background threads. Every callback and signal arrives on the window's thread."""

import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from painscope.errors import Cancelled
from painscope.gui import messages
from painscope.progress import Progress

#: Called as `work(progress=..., cancel=...)`, as `functools.partial(engine_job, study)` can be.
#: Import a module that loads torch or matplotlib inside it, so that the window does not wait.
Work = Callable[..., Any]

_PROGRESS_INTERVAL_S = 0.05


class Job(QObject):
    progressed = Signal(Progress)
    #: After the job's `on_done` or `on_error`, and also when it was cancelled.
    finished = Signal()

    _reported = Signal(Progress)
    _ended = Signal(object, object)

    def __init__(
        self,
        title: str,
        work: Work,
        owner: QWidget | None,
        on_done: Callable[[Any], object] | None,
        on_error: Callable[[Exception], object] | None,
    ) -> None:
        super().__init__()
        self.title = title
        self.running = True
        self._owner, self._on_done, self._on_error = owner, on_done, on_error
        self._cancel = Event()
        self._abandoned = False
        self._last = (Progress("", 0, None), 0.0)
        self._reported.connect(self.progressed, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = Thread(target=self._run, args=(work,), name=f"painscope job {title}")
        self._thread.start()

    def cancel(self) -> None:
        """Ask the job to stop. One that completes all the same still calls `on_done`."""
        self._cancel.set()

    def abandon(self) -> None:
        """Cancel, and call neither `on_done` nor `on_error`: the answer is no longer wanted."""
        self._abandoned = True
        self.cancel()

    def wait(self) -> None:
        self._thread.join()

    def _run(self, work: Work) -> None:
        try:
            self._ended.emit(work(progress=self._report, cancel=self._cancel), None)
        except Exception as error:
            self._ended.emit(None, error)

    def _report(self, progress: Progress) -> None:
        # A report for every frame would flood the event loop; figures are points on a plot.
        (last, last_at), now = self._last, time.monotonic()
        due = now - last_at > _PROGRESS_INTERVAL_S or progress.done == progress.total
        if due or progress.figures or progress.stage != last.stage:
            self._last = (progress, now)
            self._reported.emit(progress)

    def _deliver(self, result: object, error: Exception | None) -> None:
        self.wait()
        self.running = False
        orphaned = self._owner is not None and not shiboken6.isValid(self._owner)
        try:
            if self._abandoned or isinstance(error, Cancelled):
                pass
            elif error is None:
                if self._on_done is not None and not orphaned:
                    self._on_done(result)
            elif self._on_error is not None and not orphaned:
                self._on_error(error)
            else:
                messages.show_error(None if orphaned else self._owner, error)
        finally:
            self._owner = self._on_done = self._on_error = None
            self.finished.emit()


class Jobs(QObject):
    """Every job that the window has running."""

    #: A job with a title began. The status bar shows its progress and a Cancel button.
    started = Signal(Job)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []

    def start(
        self,
        title: str,
        work: Work,
        owner: QWidget | None = None,
        on_done: Callable[[Any], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Run `work`, then give `on_done` its result unless `owner` has been deleted.

        `title` reads like "Finding faces"; a job without one is not shown, and never holds up
        closing. An error goes to `on_error`, or else to a message box.
        """
        job = Job(title, work, owner, on_done, on_error)
        self.running.append(job)
        job.finished.connect(self._prune)
        if title:
            self.started.emit(job)
        return job

    def call(
        self,
        function: Callable[[], Any],
        owner: QWidget | None = None,
        on_done: Callable[[Any], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Run a short function, such as a query, with no progress shown."""
        return self.start("", lambda **_: function(), owner, on_done, on_error)

    def titles(self) -> list[str]:
        return [job.title for job in self.running if job.title]

    def stop(self) -> None:
        """Abandon every job and wait for its thread."""
        for job in self.running:
            job.abandon()
        for job in self.running:
            job.wait()

    def _prune(self) -> None:
        self.running = [job for job in self.running if job.running]
