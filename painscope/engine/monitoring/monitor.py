"""One monitoring session: frames in, readings and alerts out."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np

from painscope.engine.monitoring.history import Recent, Trend
from painscope.engine.monitoring.log import events_path
from painscope.engine.monitoring.options import MonitorOptions
from painscope.engine.monitoring.outlet import Outlet
from painscope.engine.monitoring.outputs import Outputs
from painscope.engine.monitoring.status import ADVICE, SessionEvent, Status, Summary
from painscope.errors import PainscopeError
from painscope.export.sheets import check_format
from painscope.faces import GapReason
from painscope.models.card import read_card
from painscope.predictions.alerts import AlertBoard, Change, Kind, PainRule
from painscope.progress import OnProgress, Reporter
from painscope.video.live import Arrival, Feed, LiveSource
from painscope.video.live_choice import live_source
lazy from painscope.engine.monitoring.reader import LiveReader

_POLL_S = 0.1
_WEIGH_S = 0.25
_EVENTS_SHOWN = 100
_RATE_FRAMES = 60
# The other reasons share one alert, so that its timer runs on while they alternate.
_FAULT_BY_GAP_REASON = {GapReason.DARK: Kind.TOO_DARK, GapReason.FROZEN: Kind.FROZEN}


class Monitor:
    """`run` blocks until the source ends or it is cancelled. The rest is for any other thread."""

    def __init__(
        self,
        model: Path | str,
        source: LiveSource | str | Path,
        out: Path | str,
        options: MonitorOptions | None = None,
    ) -> None:
        self.options = options = options or MonitorOptions()
        self.out = Path(out)
        check_format(self.out, [".csv"])
        self.card = read_card(Path(model))
        branches = len(self.card.level_names) - 1
        self.rule = PainRule.for_scale(branches, options.alert_level, options.alert_after_s)
        self.source = source if isinstance(source, LiveSource) else live_source(str(source))
        self.subject = options.subject.strip() or self.source.name
        self.recent, self.trend = Recent(), Trend()
        #: Times and RGP weights of the last seconds.
        self.weights = (np.empty(0), np.empty((0, branches)))
        self._weighed_at = 0.0
        self.on_event: Callable[[SessionEvent], object] | None = None  # Called by `run`.
        self._status = Status()
        self._board = AlertBoard(self.rule)
        self._commands: deque[Callable[[], object]] = deque()
        self._read_at: deque[float] = deque(maxlen=_RATE_FRAMES)

    @property
    def status(self) -> Status:
        return self._status.current()

    def acknowledge(self) -> None:
        self._commands.append(lambda: self._announce(self._board.acknowledge()))

    def mark(self, text: str) -> None:
        """Log a marker, such as "drug given"."""
        self._commands.append(partial(self._log, "marker", text=" ".join(text.split())))

    def capture_rest(self) -> None:
        self._commands.append(lambda: self._reader.rest.capture(asked=True))

    def pick(self, x: float, y: float) -> None:
        """Follow the face at a point; `x` and `y` are shares of the picture's size."""
        self._commands.append(lambda: self._reader.pick(x, y))

    def run(self, *, progress: OnProgress | None = None, cancel: Event | None = None) -> Summary:
        """Cancelling once frames have begun is the normal way to stop, and raises nothing."""
        reporter = Reporter(progress, cancel)
        reporter.update("Loading the model", 0, None)
        outlet = Outlet(self.card) if self.options.lsl else None
        self._reader = LiveReader(self.card, self.source, self.subject, self.options, reporter)
        with Feed(self.source) as self._feed:
            while (arrival := self._feed.take(_POLL_S)) is None:
                reporter.update("Connecting", 0, None)
                if self._feed.ended:
                    raise PainscopeError(f"{self.source.name} has no frames; check that it plays.")
            about = {"source": self.source.name, "alert": vars(self.rule)}
            self._outputs = Outputs(self.out, self.card, about, self.options.save_video, outlet)
            with closing(self._outputs):
                self._watch(arrival, Reporter(progress), cancel or Event())
        return Summary(
            self.out,
            events_path(self.out),
            self.subject,
            self._status.frames_read,
            self._feed.dropped,
            self._outputs.videos,
            [problem for problem in (self.source.damage, self._outputs.failure) if problem],
        )

    def _watch(self, arrival: Arrival | None, reporter: Reporter, cancel: Event) -> None:
        self._log(
            "started", text=f"{self.source.name}; model {self.card.hash}. {self.card.verdict}"
        )
        if aside := self._outputs.log.set_aside:
            self._log("note", text=f"The earlier {self.out.name} was kept as {aside.name}.")
        try:
            while True:
                if arrival is not None:
                    self._read(arrival)
                self._check_faults()
                while self._commands:
                    self._commands.popleft()()
                for event, text in self._reader.news():
                    self._log(event, text=text)
                reporter.update("Monitoring", self._status.time_s, None)
                if self._feed.ended or cancel.is_set():
                    return
                arrival = self._feed.take(_POLL_S)
        finally:
            counts = f"{self._status.frames_read} frames read, {self._feed.dropped} dropped."
            self._log("stopped", text=counts)

    def _read(self, arrival: Arrival) -> None:
        frame = arrival.frame
        reading = self._reader.read(frame)
        gap_reason = GapReason(reading.gap_reason[0]) if reading.gap_reason[0] else None
        fault = _FAULT_BY_GAP_REASON.get(gap_reason, Kind.NO_FACE) if gap_reason else None
        level, intensity = int(reading.level[0]), float(reading.intensity[0])
        now = time.monotonic()
        self._read_at.append(now)
        self._status = replace(
            self._status,
            frame=frame,
            arrived_at=arrival.at,
            time_s=frame.time_s,
            box=None if fault else tuple(reading.boxes[0].tolist()),
            level=level,
            intensity=intensity,
            fault=fault,
            gap_reason=gap_reason,
            rest=self._reader.rest.sentence,
            frames_read=self._status.frames_read + 1,
            dropped=self._feed.dropped,
            rate=(len(self._read_at) - 1) / max(now - self._read_at[0], 1e-3),
            delay_s=now - arrival.at,
            videos=self._outputs.videos,
        )
        self._outputs.frame(arrival, reading)
        self.recent.add(frame.time_s, intensity)
        self.trend.add(frame.time_s, intensity)
        if now - self._weighed_at >= _WEIGH_S:
            self.weights, self._weighed_at = self._reader.weights(), now
        self._announce(self._board.read(frame.time_s, level), frame.time_s)
        if self._board.pain.active:
            self._outputs.keep_video_around(frame.time_s)

    def _check_faults(self) -> None:
        fault = self.status.fault
        faults = {fault} if fault else set()
        if self._outputs.failure:
            faults.add(Kind.NOT_SAVING)
        self._announce(self._board.observe(self.now_s(), faults))

    def now_s(self) -> float:
        """The session's clock, which runs on between frames and while the source is away."""
        status = self._status
        return 0.0 if status.frame is None else status.time_s + time.monotonic() - status.arrived_at

    def describe(self, kind: Kind) -> str:
        """What an alert means, or what to do about it."""
        if kind is Kind.PAIN:
            name = self.card.level_names[self.rule.level]
            return f"Level {self.rule.level} ({name}) or more for {self.rule.hold_s:g} s."
        return ADVICE[kind]

    def _announce(self, changes: list[Change], time_s: float | None = None) -> None:
        causes = {Kind.SOURCE_LOST: self._feed.loss, Kind.NOT_SAVING: self._outputs.failure}
        if changes:
            self._status = replace(self._status, alerts=self._board.alerts)
        for alert, change in changes:
            text = causes.get(alert.kind) or self.describe(alert.kind) if change == "raised" else ""
            self._log(f"alert {change}", alert.kind.value, text, time_s)

    def _log(self, what: str, kind: str = "", text: str = "", time_s: float | None = None) -> None:
        event = SessionEvent(
            time.time(), self.now_s() if time_s is None else time_s, what, kind, text
        )
        self._outputs.event(event)
        self._status = replace(self._status, events=(*self._status.events, event)[-_EVENTS_SHOWN:])
        if self.on_event is not None:
            self.on_event(event)
