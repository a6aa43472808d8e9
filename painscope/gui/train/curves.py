"""How a model's training went, by epoch: live, or from its card."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from painscope.gui.plots import Plot, pg
from painscope.gui.widgets import column, label, panel
from painscope.palette import SERIES_COLOURS
from painscope.progress import Progress

_FIGURES = {
    "loss": ("Loss", "How badly the model fits its training clips. It should fall and flatten."),
    "validation_mae": (
        "Error on held-out people",
        "Average miss, in levels. A rough guide: Models has the final figure.",
    ),
    "phi": ("φ, error rate", "The share of pain clips whose weights favour the wrong frames."),
    "gamma": ("γ, distance", "How far the weights are from ideal ones. Lower is better."),
}
_FEWEST_EPOCHS = 10  # The axis starts this long, so that it counts in whole epochs.
_ALWAYS = ("loss", "validation_mae")


class TrainingCurves(QWidget):
    """Plots are made when first drawn, since making them with the page holds up the window."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, pg.PlotDataItem] = {}
        self._cells: dict[str, QWidget] = {}
        self._live: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def _add_plot(self, name: str) -> None:
        at, (title, sentence) = list(_FIGURES).index(name), _FIGURES[name]
        plot = Plot(title)
        plot.setMinimumHeight(110)
        plot.getAxis("left").enableAutoSIPrefix(False)
        plot.setLabel("bottom", "Epoch")
        plot.showGrid(y=True, alpha=0.2)
        pen = plot.pen(SERIES_COLOURS[at % 2])
        self.lines[name] = plot.plot(pen=pen, antialias=True, connect="finite")
        layout = column(label(title, "heading"), plot, label(sentence, "hint"))
        layout.setStretchFactor(plot, 1)
        layout.setSpacing(2)
        self._cells[name] = panel(layout)
        self._grid.addWidget(self._cells[name], at % 2, at // 2)

    def show_history(self, history: Mapping[str, Sequence[float]]) -> None:
        self._live.clear()
        for name in _FIGURES:
            values = np.array(history.get(name, ()), float)
            self._draw(name, np.arange(1, len(values) + 1), values)

    def add(self, progress: Progress) -> None:
        for name in _FIGURES.keys() & progress.figures.keys():
            points = self._live[name]
            points.append((progress.figures.get("epoch", len(points) + 1), progress.figures[name]))
            self._draw(name, *np.array(points).T)

    def _draw(self, name: str, epochs: np.ndarray, values: np.ndarray) -> None:
        wanted = name in _ALWAYS or len(values) > 0
        if wanted and name not in self.lines:
            self._add_plot(name)
        if name in self.lines:
            self.lines[name].setData(epochs, values, symbol="o" if len(values) == 1 else None)
            top = float(np.nanmax(values, initial=0)) or 1
            x_range = (1, epochs.max(initial=_FEWEST_EPOCHS))
            self.lines[name].getViewBox().setRange(xRange=x_range, yRange=(0, top))
            self._cells[name].setVisible(wanted)
