"""Settling the clips on which raters differ. Their own ratings stay as they are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QInputDialog, QLineEdit, QSplitter, QWidget

from painscope.gui import messages
from painscope.gui.key_hints import KeyButton
from painscope.gui.rate.desk import key_of
from painscope.gui.rate.guard import KeyGuard
from painscope.gui.row_table import Row, RowTable, make_rows
from painscope.gui.session import Session
from painscope.gui.study_dialog import PlayerDialog
from painscope.gui.widgets import EmptyState, button, column, label, named, panel, row, shortcut
from painscope.study import Clip, Study
from painscope.study.labels import ClipRatings, ratings_by_clip
from painscope.study.ratings import CANNOT_RATE_REASONS, adjudicate


@dataclass(frozen=True)
class Dispute:
    clip: Clip
    rated: ClipRatings


def show_adjudication(session: Session, parent: QWidget) -> AdjudicationDialog:
    dialog = AdjudicationDialog(session, parent)
    dialog.open()
    return dialog


class AdjudicationDialog(PlayerDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Adjudicate disagreements")
        self.dispute: Dispute | None = None
        self.guard = KeyGuard()
        self._saving = False
        self.table = RowTable("Disagreements", ("Clip", "Ratings", "Ruling"), (20, 10))
        self.table.setSelectionMode(RowTable.SelectionMode.SingleSelection)
        self.answers, self.status = label(), label(role="hint")
        self.note = named(QLineEdit(placeholderText="Why (optional)"), "Note on the ruling")
        self.name = named(QLineEdit(session.rater, placeholderText="Your name"), "Adjudicator")
        self.name.setMaximumWidth(200)

        choices: list[tuple[str, str, Callable[[], None]]] = [
            (key_of(point.value), point.name.capitalize(), partial(self._rule, point.value))
            for point in self.study.scale.points
        ]
        choices += [("X", "Cannot rate", self._exclude), ("U", "Reopen", partial(self._rule, None))]
        keys, across = QGridLayout(), 3 if len(choices) < 10 else 5
        for at, (key, text, action) in enumerate(choices):
            keys.addWidget(KeyButton.plain(key, text, action), at // across, at % across)
            shortcut(self, key, action)
        viewing = column(self.player, self.answers, self.note, keys)
        viewing.setStretch(0, 1)
        self._work = QSplitter(childrenCollapsible=False)
        self._work.addWidget(self.table)
        self._work.addWidget(panel(viewing))
        self._work.setSizes([400, 680])
        self._work.hide()
        self.empty = EmptyState("", "Comparing the raters…")
        signed = label("Adjudicator", wrap=False)
        ends = row(self.status, signed, self.name, button("Close", self.reject))
        ends.setStretch(0, 1)
        layout = column(self.empty, self._work, ends)
        layout.setStretchFactor(self._work, 1)
        self.setLayout(layout)

        self.table.chosen.connect(self._show_dispute)
        self.player.frame_shown.connect(lambda: self.guard.clip_shown())
        self.player.failed.connect(lambda: self.guard.clip_shown())
        for field in (self.note, self.name):
            field.returnPressed.connect(self.table.setFocus)
        session.jobs.call(partial(_disputes, self.study), self, self._list)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter ends a note; it must not go on to press whichever ruling is the default button.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _list(self, rows: list[Row], advance: bool = True) -> None:
        self._saving = False
        self.empty.explain(
            "No disagreements", "Clips appear here when two raters answer differently."
        )
        self.empty.setVisible(not rows)
        self._work.setVisible(bool(rows))
        self.table.set_rows(rows)
        shown, at = self.table.shown, max(self.table.currentIndex().row(), 0)
        waiting = [row for row in shown[at:] + shown[:at] if row.item.rated.unsettled]
        if rows:
            self.status.setText(
                f"{len(waiting):,} of {len(rows):,} to settle. A ruling becomes the training "
                "label; the raters' own ratings are kept."
            )
        if advance and shown and (waiting or self.dispute is None):
            self.table.select((waiting or shown)[0].key)
        (self.table if self.name.text() else self.name).setFocus()

    def _show_dispute(self) -> None:
        before = self.dispute
        self.dispute = next((row.item for row in self.table.selected()), None)
        if self.dispute is None:
            self.player.clear("Select a clip.")
            self.answers.clear()
            return
        self.answers.setText("\n".join(self.dispute.rated.describe(self.study.scale)))
        if before is None or before.clip.id != self.dispute.clip.id:
            self.guard.clip_hidden()
            self.note.clear()
            self.player.load(self.dispute.clip.footage, autoplay=True)

    def _exclude(self) -> None:
        prompt = "Why can this clip not be rated?"
        reason, given = QInputDialog.getItem(self, "Cannot rate", prompt, CANNOT_RATE_REASONS)
        if given and reason.strip():
            self._rule(None, reason.strip())

    def _rule(self, value: int | None, reason: str | None = None) -> None:
        dispute, reopening = self.dispute, value is None and reason is None
        if dispute is None or self._saving or (reopening and not dispute.rated.ruling):
            return
        if not self.guard.seen():
            self.status.setText("Not saved: that came before the clip could be seen.")
            return
        ruling = (dispute.clip.id, self.name.text(), value, reason, self.note.text().strip())

        def save(study: Study) -> list[Row]:
            adjudicate(study, *ruling)
            return _disputes(study)

        self._saving = True
        relist = partial(self._list, advance=not reopening)
        job = self.session.jobs.call(partial(save, self.study), self, relist, self._refuse)
        job.finished.connect(self.session.ratings_changed)

    def _refuse(self, error: Exception) -> None:
        self._saving = False
        messages.show_error(self, error)


def _disputes(study: Study) -> list[Row]:
    """The widest disagreements first."""
    rated = ratings_by_clip(study)
    disputes = [
        Dispute(clip, rated[clip.id])
        for clip in study.clips()
        if clip.id in rated and (rated[clip.id].disputed or rated[clip.id].ruling)
    ]
    disputes.sort(key=lambda dispute: -dispute.rated.spread)

    def cells(dispute: Dispute) -> list[str]:
        given = ("X" if r.value is None else str(r.value) for r in dispute.rated.ratings)
        ruling = dispute.rated.ruling
        return [dispute.clip.name, ", ".join(given), ruling.describe(study.scale) if ruling else ""]

    return make_rows((dispute.clip.id, dispute, cells(dispute)) for dispute in disputes)
