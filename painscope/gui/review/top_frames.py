"""The faces in the frames that each branch weighs most."""

from functools import partial
from threading import Event

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from painscope.gui.player.picture import image_of
from painscope.gui.review.series import top_frames
from painscope.gui.widgets import Scrolling, clock, column, label, level_icon, named, panel, row
from painscope.predictions.curve import Curve
from painscope.progress import OnProgress, Reporter
from painscope.video.footage import Footage
from painscope.video.seeking import FrameSeeker

_PER_BRANCH = 3
_SIDE = 60
_MARGINS = 20  # With the scroll bar.


def cut_faces(
    footage: Footage, curve: Curve, frames: list[int], *, progress: OnProgress, cancel: Event
) -> dict[int, QImage]:
    faces = {}
    with FrameSeeker(footage, curve.time_s) as seeker:
        for index in sorted(frames):
            Reporter(progress, cancel).check()
            left, top, right, bottom = curve.boxes[index]
            side = max(right - left, bottom - top)
            square = np.round([(left + right - side) / 2, (top + bottom - side) / 2, side, side])
            face = image_of(seeker.frame(index).rgb).copy(QRect(*map(int, square)))
            smooth = Qt.TransformationMode.SmoothTransformation
            faces[index] = face.scaledToWidth(2 * _SIDE, smooth)  # Sharp at 200% too.
    return faces


class TopFrames(Scrolling):
    frame_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.buttons: list[tuple[int, QToolButton]] = []

    def show_curve(self, curve: Curve | None) -> None:
        """Lay out a button for each frame; `show_faces` brings their pictures."""
        self.buttons = []
        grid = QGridLayout()
        grid.setSpacing(2)
        if curve is not None:
            for branch in range(curve.weights.shape[1], 0, -1):
                self._add_branch(grid, curve, branch)
        grid.setColumnStretch(_PER_BRANCH + 1, 1)
        heading = label("Frames that each branch weighs most" if self.buttons else "", "hint")
        self.setWidget(panel(column(heading, grid, None)))
        self._fit_faces()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_faces()

    def _fit_faces(self) -> None:
        """Fewer faces in a narrow panel, rather than a second scroll bar."""
        room = self.width() - self.fontMetrics().horizontalAdvance("moderate") - _MARGINS
        for _, button in self.buttons:
            button.setVisible(button.property("rank") <= max(1, room // (_SIDE + 10)))

    def _add_branch(self, grid: QGridLayout, curve: Curve, branch: int) -> None:
        place, name = curve.weights.shape[1] - branch, curve.model.level_names[branch]
        frames = top_frames(curve, branch, _PER_BRANCH)
        tile = label()
        tile.setPixmap(level_icon(branch).pixmap(22))
        # A branch has a heaviest frame even in a clip where it sees nothing.
        reached = (curve.clip_level or 0) >= branch
        if frames:
            caption = label(
                name if reached else f"{name}\nnot reached", "body" if reached else "hint"
            )
            grid.addLayout(column(None, row(tile, None), caption, None), place, 0)
        for rank, frame in enumerate(frames, 1):
            when = clock(curve.time_s[frame], 1)
            button = named(QToolButton(autoRaise=True), f"Branch {branch} at {when}")
            button.setText(when)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(_SIDE, _SIDE))
            button.setProperty("rank", rank)
            button.setToolTip(f"Frame {frame}, weight {curve.weights[frame, branch - 1]:.3g}")
            button.clicked.connect(partial(self._choose, frame))
            grid.addWidget(button, place, rank)
            self.buttons.append((frame, button))

    def _choose(self, frame: int, *_: object) -> None:
        self.frame_chosen.emit(frame)

    def show_faces(self, faces: dict[int, QImage]) -> None:
        for frame, button in self.buttons:
            button.setIcon(QPixmap.fromImage(faces[frame]))
