"""One clip's video and curves, moving together."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from painscope.gui.jobs import Job, Jobs
from painscope.gui.key_hints import key_legend
from painscope.gui.player import Box, Player
from painscope.gui.review.rgp_table import RgpTable
from painscope.gui.review.timeline import Timeline
from painscope.gui.review.top_frames import TopFrames, cut_faces
from painscope.gui.settings import remember_splitter
from painscope.gui.widgets import button, column, label, row, shortcut
from painscope.palette import level_colour
from painscope.predictions.curve import Curve, reading_names
from painscope.video.footage import Footage
from painscope.video.frame import Frame

_ROOM_FOR_NAMES = 200  # In a smaller picture, a level's name would hide the eyes.


class Reading(QWidget):
    def __init__(self, jobs: Jobs, clip_list: QWidget, waiting: QWidget) -> None:
        """`waiting` stands in for the timeline while there is no curve."""
        super().__init__()
        self._jobs, self._waiting = jobs, waiting
        self.curves: Sequence[Curve] = ()
        self.peaks: list[int] = []
        self._footage: Footage | None = None
        self._plotted: Footage | None = None
        self._cutting: Job | None = None
        self.player, self.top_frames = Player(), TopFrames()
        self.timeline, self.rgp_table = Timeline(), RgpTable()
        self.readout = label(wrap=False)
        self.table_button = button("RGP table", self._show_lower)
        self.table_button.setCheckable(True)
        self._lower = QStackedWidget()
        for widget in (waiting, self.timeline, self.rgp_table):
            self._lower.addWidget(widget)

        upper, both = QSplitter(handleWidth=10), QSplitter(Qt.Orientation.Vertical)
        for widget in (clip_list, self.player, self.top_frames):
            upper.addWidget(widget)
        upper.setStretchFactor(1, 1)
        upper.setSizes([210, 600, 330])
        both.addWidget(upper)
        both.addWidget(self._lower)
        both.setSizes([1100, 900])
        remember_splitter(upper, "review-upper")
        remember_splitter(both, "review")
        keys = key_legend(("P", "next peak"), ("Z", "zoom"), ("A", "all"), ("F1", "more keys"))
        layout = column(both, row(self.readout, None, keys))
        layout.setStretchFactor(both, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

        self.player.frame_shown.connect(self._show_frame)
        self.player.loaded.connect(self._agree_on_frames, Qt.ConnectionType.QueuedConnection)
        self.timeline.seek_requested.connect(self.player.seek_time)
        self.top_frames.frame_chosen.connect(self.go_to)
        self.rgp_table.frame_chosen.connect(self.go_to)
        self.player.add_shortcuts(self)
        shortcut(self, "P", partial(self.go_to_peak, 1))
        shortcut(self, "Shift+P", partial(self.go_to_peak, -1))
        shortcut(self, "Z", partial(self.timeline.zoom, 2))
        shortcut(self, "Shift+Z", partial(self.timeline.zoom, 0.5))
        shortcut(self, "A", self.timeline.show_all)

    def show_footage(self, footage: Footage | None) -> None:
        """Show the video at once; its curves follow when they are ready."""
        if self._cutting is not None:
            self._cutting.abandon()
        self.curves, self.peaks = (), []
        self.top_frames.show_curve(None)
        self.player.view.set_boxes([])
        self.readout.clear()
        self._show_lower()
        if footage is None:
            self.player.clear()
        elif footage != self._footage or self.player.frame is None:
            self.player.load(footage)
        self._footage = footage

    def show_curves(self, curves: Sequence[Curve], peaks: list[int]) -> None:
        assert self._footage is not None
        self.curves, self.peaks = curves, peaks
        self._show_lower()
        self.timeline.show_curves(curves, keep_view=self._plotted == self._footage)
        self._plotted = self._footage
        self.rgp_table.show_curve(curves[0])
        self.top_frames.show_curve(curves[0])
        frames = [frame for frame, _ in self.top_frames.buttons]
        work = partial(cut_faces, self._footage, curves[0], frames)
        # A video that has gone missing is explained by the player, and its curve still shows.
        self._cutting = self._jobs.start("", work, self, self.top_frames.show_faces, lambda _: None)
        self._agree_on_frames()
        if self.player.frame is not None:
            self._show_frame(self.player.frame)

    def go_to(self, frame: int) -> None:
        self.player.pause()
        self.player.seek(frame)

    def go_to_peak(self, direction: int) -> None:
        """The next peak or the one before, round the clip's ends."""
        if self.peaks:
            here = self.player.playback.position
            at = (
                bisect_right(self.peaks, here)
                if direction > 0
                else bisect_left(self.peaks, here) - 1
            )
            self.go_to(self.peaks[at % len(self.peaks)])

    def _agree_on_frames(self) -> None:
        # In a damaged file the player's quick count can differ from the curve's full decode.
        times = self.player.times
        if self.curves and self._footage and len(times):
            wanted = self.curves[0].time_s
            if len(times) != len(wanted) or not np.allclose(times, wanted, atol=1e-4):
                self.player.load(self._footage, wanted)

    def _show_lower(self) -> None:
        plots = self.rgp_table if self.table_button.isChecked() else self.timeline
        self._lower.setCurrentWidget(plots if self.curves else self._waiting)
        self.rgp_table.set_frame(self.player.index)

    def _show_frame(self, frame: Frame) -> None:
        if not self.curves or frame.index >= len(self.curves[0].time_s):
            return
        curve, at = self.curves[0], frame.index
        self.timeline.set_time(frame.time_s)
        self.rgp_table.set_frame(at)
        readings = [_describe(each, at) for each in self.curves]
        self.readout.setText("This frame: " + "; compared: ".join(readings))
        level = int(curve.level[at])
        tag = str(level)
        if self.player.view.height() > _ROOM_FOR_NAMES:
            tag += f" {reading_names(curve.model)[level]}"
        left, top, right, bottom = curve.boxes[at]
        box = Box(left, top, right, bottom, level_colour(level), tag)
        self.player.view.set_boxes([box] if curve.face[at] else [])


def _describe(curve: Curve, frame: int) -> str:
    if not curve.face[frame]:
        return f"not read ({curve.describe_gap(frame)})"
    level = curve.level[frame]
    return f"{level} {reading_names(curve.model)[level]}, intensity {curve.intensity[frame]:.2f}"
