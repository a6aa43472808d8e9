"""The monitor's three plots: the last minute, where each branch is looking, and the trend."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from painscope.engine.monitoring.history import RECENT_S, WEIGHTS_S
from painscope.engine.monitoring.monitor import Monitor
from painscope.gui.plots import Plot, pg
from painscope.gui.review.series import envelope
from painscope.gui.widgets import label
from painscope.palette import GAP_COLOUR, SERIES_COLOURS, level_colour

_SENTENCES = (
    "Pain level over the last minute. A break is a gap; the dashed line is the alert level.",
    f"RGP weights over {WEIGHTS_S:g} s: where each level's branch looks, never how much pain.",
    "Trend since the start, in minutes: the mean as a line, the peaks shaded.",
)
_TREND_EVERY_S = 1.0


class LivePlots(QWidget):
    def __init__(self, monitor: Monitor) -> None:
        super().__init__()
        self._monitor = monitor
        self._trend_drawn_s = -np.inf
        top = len(monitor.card.level_names) - 1
        plots = (
            Plot("Pain over the last minute"),
            Plot("RGP weights"),
            Plot("Trend since the start"),
        )
        recent, weights, self._trend = plots
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setRowStretch(0, 1)
        for at, (plot, sentence) in enumerate(zip(plots, _SENTENCES, strict=True)):
            grid.addWidget(plot, 0, at)
            grid.addWidget(label(sentence, "hint"), 1, at, Qt.AlignmentFlag.AlignTop)
            grid.setColumnStretch(at, (5, 4, 3)[at])
            plot.setMinimumHeight(self.fontMetrics().height() * 6)
            plot.disableAutoRange()
            plot.setYRange(-0.05 * top, 1.05 * top, padding=0)
            ticks = [(level, str(level)) for level in range(top + 1)]
            lanes = [(level - 0.55, text) for level, text in ticks[1:]]
            plot.getAxis("left").setTicks([lanes if plot is weights else ticks])
        # Time runs backwards from now, so the axes stay put and only the lines are redrawn.
        for plot, span_s in ((recent, RECENT_S), (weights, WEIGHTS_S)):
            plot.setXRange(-span_s, 0, padding=0.06)
            ago = [(-seconds, f"{seconds:g} s ago") for seconds in (span_s, span_s / 2)]
            plot.getAxis("bottom").setTicks([[*ago, (0, "now")]])
            plot.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        self._trend.getAxis("bottom").setStyle(maxTickLevel=0)
        dashed = recent.pen(GAP_COLOUR, 1, dashed=True)
        recent.addItem(pg.InfiniteLine(monitor.rule.level - 0.5, angle=0, pen=dashed))
        self.curve = _line(recent, SERIES_COLOURS[0], width=2)
        self.lanes = [
            _line(weights, level_colour(n), fillLevel=n - 1, brush=level_colour(n) + "70")
            for n in range(1, top + 1)
        ]
        shade = SERIES_COLOURS[0] + "40"
        self.peaks = _line(self._trend, shade, fillLevel=0, brush=shade)
        self.means = _line(self._trend, SERIES_COLOURS[0], width=2)

    def redraw(self) -> None:
        now_s = self._monitor.now_s()
        time_s, intensity = self._monitor.recent.intensities(now_s)
        time_s, intensity = envelope(time_s, intensity, (now_s - RECENT_S, now_s), 200)
        self.curve.setData(time_s - now_s, intensity)
        time_s, weights = self._monitor.weights
        for at, (lane, branch) in enumerate(zip(self.lanes, weights.T, strict=True)):
            heaviest = np.nan_to_num(branch).max(initial=0) or 1
            lane.setData(time_s - now_s, at + 0.85 * branch / heaviest)
        if now_s - self._trend_drawn_s >= _TREND_EVERY_S:
            self._trend_drawn_s = now_s
            edges, means, peaks = self._monitor.trend.bins()
            minutes = edges.repeat(2)[1:-1] / 60
            self.means.setData(minutes, means.repeat(2))
            self.peaks.setData(minutes, peaks.repeat(2))
            self._trend.setXRange(0, np.ceil(now_s / 60) or 1)


def _line(plot: Plot, colour: str, width: int = 1, **fill: object) -> pg.PlotCurveItem:
    line = pg.PlotCurveItem(pen=plot.pen(colour, width), connect="finite", **fill)
    plot.addItem(line, ignoreBounds=True)
    return line
