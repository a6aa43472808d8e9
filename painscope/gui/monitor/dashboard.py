"""A running session on screen. It reads the monitor's status on a timer, so nothing queues up."""

from av.video.reformatter import VideoReformatter
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QWidget

from painscope.engine.monitoring.monitor import Monitor
from painscope.engine.monitoring.status import SessionEvent, Status
from painscope.gui.monitor.alarm import Alarm
from painscope.gui.monitor.plots import LivePlots
from painscope.gui.monitor.readouts import AlertBanners, LevelTile
from painscope.gui.player.picture import Box, PictureView
from painscope.gui.widgets import button, column, label, named, panel, row, say, shortcut
from painscope.palette import level_colour
from painscope.predictions.alerts import Kind
from painscope.predictions.curve import GAP, reading_names
from painscope.video.frame import Frame

_PICTURE_MS = 50
_PLOT_EVERY = 5  # Ticks of the picture's timer.


class Dashboard(QWidget):
    stop_requested = Signal()
    closed = Signal()
    add_requested = Signal()
    pain_alerted = Signal()

    def __init__(self, monitor: Monitor, alarm: Alarm, warnings: list[str]) -> None:
        super().__init__()
        self.monitor, self._alarm = monitor, alarm
        self.running = True
        self._ticks, self._in_pain = 0, False
        self._frame: Frame | None = None
        self._events: tuple[SessionEvent, ...] = ()
        self._scaler = VideoReformatter()
        self._build(warnings)
        self.picture.clicked.connect(self._pick)
        self.marker.returnPressed.connect(self._mark)
        shortcut(self, "F8", self.alerts.acknowledge_button.click)
        self._timer = QTimer(self, interval=_PICTURE_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._tick()

    def _build(self, warnings: list[str]) -> None:
        card = self.monitor.card
        self.alerts = AlertBanners(self._acknowledge)
        self.alerts.quiet.setText(f"No alerts. Pain alert: {self.monitor.describe(Kind.PAIN)}")
        self.picture = PictureView("Live picture. Click a face to follow that person.")
        self.picture.show_notice("Loading the model and connecting…")
        self.tile, self.pace, self.rest = LevelTile(), label("", "hint"), label()
        self.log = named(QListWidget(), "Events, newest first")
        self.log.setWordWrap(True)
        self.log.setSpacing(3)
        self.log.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.marker = named(QLineEdit(placeholderText="Drug given…"), "Marker")
        self.marker.setMaxLength(500)
        self.marker.setToolTip("Type what has just happened, and Mark adds it to the events file.")
        self._watching = label(
            f"Watching {self.monitor.subject}. Click a face to follow it.", "hint"
        )
        mark = button("Mark", self._mark)
        self.plots = LivePlots(self.monitor)
        self.rest_button = button("Capture rest face again", self.monitor.capture_rest)
        self.add_button = button("Add saved video to the study", self.add_requested.emit)
        self.stop_button = button("Stop", self._stop_or_close)
        self._while_running = (self.marker, mark, self.rest_button)
        caution = label("", "hint" if card.trusted and not warnings else "warning")
        say(caution, " ".join([f"Model {card.hash}: {card.verdict}", *warnings]))

        seen = row(
            panel(column(self.picture, self._watching)),
            panel(column(self.tile, self.pace)),
            panel(column(self.log, row(self.marker, mark))),
        )
        for at, share in enumerate((5, 4, 3)):
            seen.setStretch(at, share)
        controls = row(self.rest, self.rest_button, self.add_button, self.stop_button)
        controls.setStretch(0, 1)
        layout = column(self.alerts, seen, self.plots, controls, caution)
        layout.setStretch(1, 5)
        layout.setStretch(2, 4)
        self.setLayout(layout)
        self.add_button.hide()

    def finish(self, outcome: str) -> None:
        """Show that nothing is being read. A pain alert that nobody has seen stays."""
        self._timer.stop()
        self.running = False
        status = self.monitor.status
        self._show(status)
        self.plots.redraw()
        unseen = [a for a in status.alerts if a.kind is Kind.PAIN and not a.acknowledged]
        self.alerts.display(unseen, self.monitor.describe)
        self.alerts.quiet.setText("Monitoring has stopped, so there will be no alerts.")
        self.tile.display(GAP, "stopped")
        self.picture.show_notice("Monitoring has stopped.")
        self.pace.clear()
        self._watching.clear()
        self.rest.setText(outcome)
        for control in self._while_running:
            control.setEnabled(False)
        self.rest_button.hide()
        self.stop_button.setText("New session")

    def _tick(self) -> None:
        status = self.monitor.status
        self._alarm.follow(status.alerts)
        in_pain = any(a.kind is Kind.PAIN and not a.acknowledged for a in status.alerts)
        if in_pain and not self._in_pain:
            self.pain_alerted.emit()
        self._in_pain = in_pain
        if any(not alert.acknowledged for alert in status.alerts):
            QApplication.alert(self.window())
        if self.isVisible() or not self._ticks:
            self._show(status)
            if self._ticks % _PLOT_EVERY == 0:
                self.pace.setText(status.pace)
                self.plots.redraw()
            self._ticks += 1

    def _show(self, status: Status) -> None:
        self.alerts.display(status.alerts, self.monitor.describe)
        self.rest.setText(status.rest)
        if status.videos:
            self.add_button.show()
        if status.events is not self._events:
            self._events = status.events
            self.log.clear()
            self.log.addItems([str(event) for event in reversed(status.events)])
        if status.frame is None:
            self.tile.display(GAP, "starting")
        elif status.fault:
            self.tile.display(GAP, status.fault_description)
        else:
            self.tile.display(status.level, reading_names(self.monitor.card)[status.level])
        if status.fault is Kind.SOURCE_LOST:
            self.picture.show_notice("No video is arriving.")
        elif status.frame is not None and status.frame is not self._frame:
            self._frame = status.frame
            self._show_picture(status.frame, status)

    def _show_picture(self, frame: Frame, status: Status) -> None:
        # Scaling while converting costs a fraction of converting the whole picture.
        room = self.picture.size() * self.devicePixelRatioF()
        scale = min(1.0, room.width() / frame.size[0], room.height() / frame.size[1])
        picture = frame.picture
        width, height = (max(2, round(side * scale)) for side in (picture.width, picture.height))
        small = self._scaler.reformat(picture, width, height, "rgb24", threads=1)
        self.picture.show_pixels(frame.geometry.apply(small.to_ndarray()))
        boxes = []
        if status.box is not None:
            left, top, right, bottom = (edge * scale for edge in status.box)
            colour = level_colour(status.level)
            boxes.append(Box(left, top, right, bottom, colour, str(status.level)))
        self.picture.set_boxes(boxes)

    def _pick(self, x: float, y: float) -> None:
        if self.running and self.picture.pixels is not None:
            height, width = self.picture.pixels.shape[:2]
            self.monitor.pick(x / width, y / height)

    def _mark(self) -> None:
        self.monitor.mark(self.marker.text())
        self.marker.clear()

    def _acknowledge(self) -> None:
        if self.running:
            self.monitor.acknowledge()
        else:
            self.alerts.display([], self.monitor.describe)

    def _stop_or_close(self) -> None:
        (self.stop_requested if self.running else self.closed).emit()
