"""The pain curve, the level strip and the RGP weights, on one time axis with one playhead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from painscope.gui.plots import Plot, pg
from painscope.gui.review.level_strip import LevelStrip
from painscope.gui.review.series import envelope
from painscope.gui.widgets import clock, label
from painscope.palette import GAP_COLOUR, SERIES_COLOURS, level_colour
from painscope.predictions.curve import Curve
from painscope.video.timing import duration_of

_PLAYHEAD = "#E5484D"
_NARROWEST_S = 0.2
_DENSE_POINTS = 600  # Past this, Qt takes too long over smooth, thick or shaded lines.
_CURVE = "Pain curve. Higher is a stronger expression; a break is where the face was not read."
_COMPARED = "Pain curves. Solid is the model, dashed is the one compared; a break is a gap."
_LEVELS = "Level of each frame; hatched, with the reason, where not read."
_WEIGHTS = "RGP weights: where each level's branch looked in this clip. Never how much pain."


class _TimeAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        steps = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
        least = (high - low) * 80 / max(size, 1)
        return [
            (next((step for step in steps if step >= least), 3600 * math.ceil(least / 3600)), 0)
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [clock(value, 0 if spacing >= 1 else 1 if spacing >= 0.1 else 2) for value in values]


@dataclass(frozen=True)
class _Line:
    time_s: np.ndarray
    values: np.ndarray
    colour: str
    dashed: bool = False
    floor: float | None = None  # The area down to this height is shaded.
    item: pg.PlotCurveItem = field(default_factory=pg.PlotCurveItem)


class Timeline(QWidget):
    #: Seconds into the clip where the user clicked, or dragged the playhead.
    seek_requested = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.intensity, self.levels = Plot("Pain curve"), Plot("Level of each frame")
        self.weights = Plot("RGP weights", bottom=_TimeAxis("bottom"))
        self.plots = (self.intensity, self.levels, self.weights)
        self.lines: list[_Line] = []
        self.playheads: list[pg.InfiniteLine] = []
        self.span, self._end_s = (0.0, 1.0), 1.0
        self._strip = LevelStrip()
        self.levels.addItem(self._strip, ignoreBounds=True)
        self._rules: list[pg.InfiniteLine] = []
        self._sentences = [label(text, "hint") for text in (_CURVE, _LEVELS, _WEIGHTS)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for at, (plot, sentence) in enumerate(zip(self.plots, self._sentences, strict=True)):
            self._prepare(plot)
            sentence.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 27)
            grid.addWidget(plot, at, 0)
            grid.addWidget(sentence, at, 1)
            grid.setRowStretch(at, (5, 0, 5)[at])

    def _prepare(self, plot: Plot) -> None:
        plot.disableAutoRange()
        plot.setMouseEnabled(x=True, y=False)
        plot.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("n") * 12)
        plot.getAxis("left").setStyle(hideOverlappingLabels=False)
        plot.showAxis("bottom", plot is self.weights)
        plot.getViewBox().sigRangeChangedManually.connect(partial(self._follow_view, plot))
        plot.scene().sigMouseClicked.connect(partial(self._click, plot))
        playhead = pg.InfiniteLine(movable=True, pen=plot.pen(_PLAYHEAD))
        playhead.setZValue(10)
        playhead.setCursor(Qt.CursorShape.SizeHorCursor)
        playhead.sigDragged.connect(lambda line: self.seek_requested.emit(line.value()))
        plot.addItem(playhead, ignoreBounds=True)
        self.playheads.append(playhead)

    def show_curves(self, curves: Sequence[Curve], *, keep_view: bool = False) -> None:
        """A clip's curve, then any to compare with it. The weights are the first one's."""
        for line in self.lines:
            for plot in self.plots:
                plot.removeItem(line.item)
        self.lines = []
        curve, names = curves[0], curves[0].model.level_names
        for at, each in enumerate(curves):
            line = _Line(each.time_s, each.intensity, SERIES_COLOURS[at], dashed=at > 0)
            self._add(self.intensity, line)
        for branch, weights in enumerate(curve.weights.T, 1):
            lane = branch - 1 + 0.85 * weights / (np.nan_to_num(weights).max() or 1)
            self._add(
                self.weights, _Line(curve.time_s, lane, level_colour(branch), floor=branch - 1)
            )
        self._strip.curves = curves
        self._strip.update()

        ticks = ["0 none seen", *(f"{level} {name}" for level, name in enumerate(names) if level)]
        top = len(names) - 1
        lanes = ("model", "compared") if len(curves) > 1 else ("level",)
        self._rule_levels(top)
        self._label(self.intensity, list(enumerate(ticks)), -0.1 * top, 1.1 * top)
        self._label(self.weights, [(k + 0.45, f"branch {k + 1}") for k in range(top)], -0.05, top)
        self._label(self.levels, [(-at - 0.5, t) for at, t in enumerate(lanes)], -len(lanes), 0)
        self.levels.setFixedHeight(2 * self.fontMetrics().height() * len(lanes) + 9)
        self._sentences[0].setText(_COMPARED if len(curves) > 1 else _CURVE)

        self._end_s = max(duration_of(curve.time_s), _NARROWEST_S)
        for plot, playhead in zip(self.plots, self.playheads, strict=True):
            plot.setLimits(xMin=0, xMax=self._end_s, minXRange=_NARROWEST_S)
            playhead.setBounds((0, self._end_s))
        self.set_span(*(self.span if keep_view else (0, self._end_s)))

    def _add(self, plot: Plot, line: _Line) -> None:
        plot.addItem(line.item, ignoreBounds=True)
        self.lines.append(line)

    def _rule_levels(self, top: int) -> None:
        """With pyqtgraph's own grid, a low plot drops the label of its highest level."""
        for rule in self._rules:
            self.intensity.removeItem(rule)
        pen = self.intensity.pen(f"{GAP_COLOUR}50", 1)
        self._rules = [pg.InfiniteLine(level, angle=0, pen=pen) for level in range(top + 1)]
        for rule in self._rules:
            self.intensity.addItem(rule, ignoreBounds=True)

    def _label(self, plot: Plot, ticks: list[tuple[Any, str]], low: float, high: float) -> None:
        axis, elide = plot.getAxis("left"), Qt.TextElideMode.ElideRight
        room = int(axis.fixedWidth) - 8
        axis.setTicks([[(y, self.fontMetrics().elidedText(t, elide, room)) for y, t in ticks]])
        plot.setYRange(low, high, padding=0)

    def set_span(self, start_s: float, end_s: float) -> None:
        width = min(max(end_s - start_s, _NARROWEST_S), self._end_s)
        start_s = min(max(start_s, 0), self._end_s - width)
        self.span = (start_s, start_s + width)
        for plot in self.plots:
            plot.setXRange(*self.span, padding=0)
        columns = max(round(self.intensity.getViewBox().width()), 100)
        for line in self.lines:
            x, y = envelope(line.time_s, line.values, self.span, columns)
            sparse = len(x) < _DENSE_POINTS
            pen = self.intensity.pen(line.colour, 2 if sparse else 0, dashed=line.dashed)
            fill = {"fillLevel": line.floor if sparse else None, "brush": f"{line.colour}70"}
            line.item.setData(x, y, pen=pen, connect="finite", antialias=sparse, **fill)

    def zoom(self, factor: float) -> None:
        """Narrow the view by `factor`, around the playhead."""
        centre, half = self.playheads[0].value(), (self.span[1] - self.span[0]) / factor / 2
        self.set_span(centre - half, centre + half)

    def show_all(self) -> None:
        self.set_span(0, self._end_s)

    def set_time(self, time_s: float) -> None:
        """Move the playhead, and the view with it if it has left."""
        for playhead in self.playheads:
            if not playhead.moving:
                playhead.setValue(time_s)
        start_s, end_s = self.span
        if not start_s - 0.1 <= time_s <= end_s:
            lead = (end_s - start_s) / 4
            self.set_span(time_s - lead, time_s + 3 * lead)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_span(*self.span)

    def _follow_view(self, plot: Plot, *_: object) -> None:
        self.set_span(*plot.viewRange()[0])

    def _click(self, plot: Plot, event: Any) -> None:
        view = plot.getViewBox()
        if event.button() == Qt.MouseButton.LeftButton and view.sceneBoundingRect().contains(
            event.scenePos()
        ):
            self.seek_requested.emit(view.mapSceneToView(event.scenePos()).x())
