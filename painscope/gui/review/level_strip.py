"""Each frame's level as a band: its colour, its height and, where it fits, its name."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from painscope.gui.review.series import describe_gaps, level_runs
from painscope.palette import ink_on, level_colour
from painscope.predictions.curve import GAP, Curve, reading_names

_LOWEST = 0.6  # Of a lane's height: level 0 must still hold a line of text.


class LevelStrip(pg.GraphicsObject):
    """One lane for each curve, the first on top."""

    def __init__(self) -> None:
        super().__init__()
        self.curves: Sequence[Curve] = ()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self, *_: object) -> None:
        self.prepareGeometryChange()
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        view = self.boundingRect()
        area = painter.transform().mapRect(view)
        painter.resetTransform()  # Pixels from here on, or the text would be stretched.
        span, columns = (view.left(), view.right()), max(round(area.width()), 1)
        for lane, curve in enumerate(self.curves):
            names, height = reading_names(curve.model), area.height() / len(self.curves)
            bottom = area.top() + (lane + 1) * height - 1
            for start, stop, level in level_runs(curve.time_s, curve.level, span, columns):
                rise = (height - 2) * (_LOWEST + (1 - _LOWEST) * max(level, 0) / (len(names) - 1))
                band = QRectF(area.left() + start, bottom - rise, stop - start, rise)
                if level == GAP:
                    start_s, stop_s = np.interp((start, stop), (0, columns), span)
                    _paint_gap(painter, band, describe_gaps(curve, start_s, stop_s))
                else:
                    _paint_band(painter, band, level, names[level])


def _paint_band(painter: QPainter, band: QRectF, level: int, name: str) -> None:
    colour = level_colour(level)
    painter.fillRect(band, QColor(colour))
    for text in (f"{level} {name}", str(level)) if band.width() > 10 else ():
        if painter.fontMetrics().horizontalAdvance(text) + 4 < band.width():
            painter.setPen(QColor(ink_on(colour)))
            painter.drawText(band, Qt.AlignmentFlag.AlignCenter, text)
            return


def _paint_gap(painter: QPainter, band: QRectF, reason: str) -> None:
    colour = level_colour(GAP)
    painter.fillRect(band, QBrush(QColor(colour), Qt.BrushStyle.BDiagPattern))
    text_width = painter.fontMetrics().horizontalAdvance(reason) + 6
    if text_width < band.width():
        # Text over the hatching would be hard to read.
        plate = QRectF(band.center().x() - text_width / 2, band.top(), text_width, band.height())
        painter.fillRect(plate, QColor(colour))
        painter.setPen(QColor(ink_on(colour)))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, reason)
