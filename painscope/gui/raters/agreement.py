"""The agreement panel: ICC for the study, kappa and a confusion table for each pair of raters."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from painscope.errors import PainscopeError
from painscope.gui import messages
from painscope.gui.raters.adjudication import show_adjudication
from painscope.gui.row_table import RowTable, make_rows
from painscope.gui.session import Session
from painscope.gui.study_dialog import StudyDialog
from painscope.gui.widgets import EmptyState, button, column, label, named, panel, row
from painscope.study.agreement import Agreement, Pair, agreement

_HOW_TO_READ = (
    "For both ICC and kappa, 1 is perfect agreement and 0 is what chance would give. They use each "
    "rater's own ratings, before adjudication. Large differences cost more than small ones."
)


def show_agreement(session: Session, parent: QWidget) -> AgreementDialog:
    dialog = AgreementDialog(session, parent)
    dialog.open()
    return dialog


class AgreementDialog(StudyDialog):
    wanted = QSize(1000, 520)

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Agreement between raters")
        self._window, study = parent, self.study
        self.summary, self.caption = label(role="heading"), label(role="hint")
        titles = ("Rater", "With", "Clips", "Kappa", "Same")
        self.pairs = RowTable("Pairs of raters", titles, (13, 13, 8, 9, 8))
        self.pairs.setSelectionMode(RowTable.SelectionMode.SingleSelection)
        names = [study.scale.describe(value) for value in study.scale.values]
        self.confusion = named(QTableWidget(len(names), len(names)), "Confusion table")
        self.confusion.setHorizontalHeaderLabels(names)
        self.confusion.setVerticalHeaderLabels(names)
        self.confusion.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.confusion.setTabKeyNavigation(False)
        for header in (self.confusion.horizontalHeader(), self.confusion.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.adjudicate = button("", self._adjudicate, primary=True)
        self.empty = EmptyState("", "Comparing the raters…")
        tables = row(self.pairs, column(self.confusion, self.caption))
        for at in (0, 1):
            tables.setStretch(at, 1)
        results = column(self.summary, label(_HOW_TO_READ, "hint"), tables)
        results.setStretchFactor(tables, 1)
        self._results = panel(results)
        ends = row(None, self.adjudicate, button("Close", self.reject))
        self.setLayout(column(self.empty, self._results, ends))
        self._results.hide()
        self.adjudicate.hide()
        self.pairs.chosen.connect(self._show_pair)
        session.jobs.call(partial(agreement, study), self, self._show, self._explain)

    def _show(self, found: Agreement) -> None:
        self.summary.setText(found.summary())
        self.adjudicate.setText(f"Adjudicate disagreements ({found.unsettled:,})…")
        self.adjudicate.setVisible(found.unsettled > 0)
        self.pairs.set_rows(make_rows((at, p, _cells(p)) for at, p in enumerate(found.pairs)))
        self.pairs.selectRow(0)
        self.empty.hide()
        self._results.show()

    def _explain(self, error: Exception) -> None:
        if isinstance(error, PainscopeError):
            self.empty.explain("No agreement to show yet", str(error))
        else:
            messages.show_error(self, error)

    def _show_pair(self) -> None:
        for chosen in self.pairs.selected():
            pair: Pair = chosen.item
            self.caption.setText(
                f"Clips by {pair.a}'s rating (rows) and {pair.b}'s (columns). They agree on the "
                "bold diagonal; clips above it are ones that the second rated higher."
            )
            for a, counts in enumerate(pair.confusion):
                for b, clips in enumerate(counts):
                    self.confusion.setItem(a, b, self._cell(clips, pair.confusion.max(), a == b))

    def _cell(self, clips: int, most: int, agreed: bool) -> QTableWidgetItem:
        cell, font = QTableWidgetItem(str(clips)), self.font()
        font.setBold(agreed)
        shade = QColor(self.palette().highlight().color())
        shade.setAlphaF(0.55 * float(clips / most))
        cell.setFont(font)
        cell.setBackground(shade)
        cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        return cell

    def _adjudicate(self) -> None:
        self.accept()
        show_adjudication(self.session, self._window)


def _cells(pair: Pair) -> list[str]:
    kappa = "undefined" if pair.kappa_quadratic is None else f"{pair.kappa_quadratic:.2f}"
    return [pair.a, pair.b, str(pair.clips), kappa, f"{pair.exact:.0%}"]
