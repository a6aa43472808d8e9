"""From a key press to a saved rating. Blind: no file name, other answer or model reading shows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QStackedLayout

from painscope.errors import PainscopeError
from painscope.gui import messages
from painscope.gui.jobs import Job
from painscope.gui.page import Page
from painscope.gui.rate.desk import Desk, key_of
from painscope.gui.rate.guard import KeyGuard
from painscope.gui.rate.sitting import Sitting, Turn, newest_doubts
from painscope.gui.session import Session
from painscope.gui.widgets import EmptyState, button, literal, named, say
from painscope.study import Clip
from painscope.study.ratings import CANNOT_RATE_REASONS
from painscope.video.footage import Footage
from painscope.video.frame import Frame

_SLOW_SAVE_MS = 300
_PRELOAD_AFTER_MS = 50  # The clip on screen is painted first.
_TOO_SOON = "This clip is not rated yet: that key came before it could be seen."
_POOLED = "This study holds {} labels, not an observer's. Your ratings would be pooled with them."
_UNPLAYABLE = (
    "This video cannot be played. Press S to skip it, or X to say so.\n"
    "If it has moved, it can be relinked on the Clips page."
)


class RatePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        study = session.require_study()
        self.clip: Clip | None = None
        self.sitting: Sitting | None = None
        self.guard = KeyGuard()
        self._values = {key_of(value): value for value in study.scale.values}
        self._note, self._entering = "", ""
        self._announcing = False
        self._ordering: Job | None = None
        self._upcoming: Footage | None = None
        self._preloading = QTimer(self, singleShot=True, interval=_PRELOAD_AFTER_MS)
        self._preloading.timeout.connect(self._preload)

        self.name = named(QLineEdit(placeholderText="Your name", maxLength=80), "Your name")
        self.name.setMaximumWidth(300)
        self.name.returnPressed.connect(self._sign_in)
        self.sign_in = EmptyState(
            "Who is rating?",
            "Your name goes with each rating, and keeps your place in the queue.",
            self.name,
            button("Start rating", self._sign_in, primary=True),
        )
        self._onward = button("", self._go_on, primary=True)
        self._undo = button("Undo my last answer", partial(self._act, "U"))
        self.empty = EmptyState("", "", self._onward, self._undo)
        self.desk = desk = Desk(study.scale)
        self._stack = QStackedLayout(self)
        for screen in (desk, self.sign_in, self.empty):
            self._stack.addWidget(screen)
        self.setAccessibleName("Rating: press the number of the worst pain in the clip")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if study.label_kind != "observer":
            say(desk.caution, _POOLED.format(study.label_kind))

        desk.player.add_shortcuts(desk)
        desk.player.frame_shown.connect(self._show_frame)
        desk.player.failed.connect(self._show_unplayable)
        desk.clicked.connect(partial(self._act, by_mouse=True))
        desk.rater_disowned.connect(lambda: setattr(session, "rater", ""))
        desk.least_sure.toggled.connect(self._reorder)
        desk.entry.returnPressed.connect(self._submit_entry)
        session.rater_changed.connect(self.invalidate)
        session.clips_changed.connect(self.invalidate)
        session.ratings_changed.connect(self._ratings_changed)
        session.models_changed.connect(self._reorder)

    def refresh(self) -> None:
        if self.sitting is not None and self.sitting.rater == self.session.rater:
            self.sitting.refresh()
            return
        if self.sitting is not None:
            self.sitting.blockSignals(True)
        self.sitting = None
        self._show_clip(None)
        self.desk.status.clear()
        if not self.session.rater:
            self._stack.setCurrentWidget(self.sign_in)
            self.setFocusProxy(self.name)
        else:
            self.sitting = Sitting(self.session, self)
            self.sitting.moved.connect(self._show_turn)
            self.sitting.failed.connect(self._show_failure)
            self.desk.rater.setText(literal(f"Rating as {self.session.rater}"))
            self._stack.setCurrentWidget(self.desk)
            self.setFocusProxy(None)  # type: ignore[arg-type]
            self._reorder()
        self.setFocus()

    def _preload(self) -> None:
        if self._upcoming is not None:
            self.desk.player.preload(self._upcoming)

    def shut_down(self) -> None:
        self._preloading.stop()
        self.desk.player.shut_down()

    def _sign_in(self) -> None:
        self.session.rater = self.name.text()
        self.name.clear()

    def _go_on(self) -> None:
        self.session.show("Train" if self._undo.isVisible() else "Clips")

    def _ratings_changed(self) -> None:
        if not self._announcing:
            self.invalidate()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.text().upper()
        if event.matches(QKeySequence.StandardKey.Undo) or event.key() == Qt.Key.Key_Backspace:
            key = "U"
        if event.key() == Qt.Key.Key_Escape:
            self._close_entry()
        elif key not in self.desk.buttons:
            super().keyPressEvent(event)
        elif self.guard.is_new_press(event):
            self._act(key)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self.guard.release(event)

    def _act(self, key: str, *, by_mouse: bool = False) -> None:
        sitting, clip, desk = self.sitting, self.clip, self.desk
        if sitting is None or sitting.answering:
            return
        if desk.entry.isVisible() and self._entering == "note":
            self._submit_entry()
        if key == "U":
            sitting.undo()
        elif clip is None:
            return
        elif key == "N":
            self._open_entry("note", "A note on this clip", self._note)
        elif key == "X":
            self._ask_reason()
        elif key == "S":
            sitting.skip(clip)
        elif self.guard.seen(QApplication.doubleClickInterval() / 1000 * by_mouse):
            sitting.rate(clip, self._values[key])
        else:
            desk.status.setText(_TOO_SOON)
        QTimer.singleShot(_SLOW_SAVE_MS, self, self._mention_slow_save)

    def _mention_slow_save(self) -> None:
        if self.sitting is not None and self.sitting.answering:
            self.desk.status.setText("Saving…")

    def _ask_reason(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for number, reason in enumerate(CANNOT_RATE_REASONS, 1):
            menu.addAction(f"&{number}   {reason.capitalize()}", partial(self._give_up, reason))
        other = partial(self._open_entry, "reason", "Why this clip cannot be rated", "")
        menu.addAction(f"&{len(CANNOT_RATE_REASONS) + 1}   Another reason…", other)
        self.guard.release_all()
        anchor = self.desk.buttons["X"]
        menu.popup(anchor.mapToGlobal(anchor.rect().topLeft()))

    def _give_up(self, reason: str) -> None:
        if self.sitting is not None and self.clip is not None:
            self.sitting.cannot_rate(self.clip, reason)

    def _open_entry(self, purpose: str, prompt: str, text: str) -> None:
        entry, self._entering = self.desk.entry, purpose
        entry.setAccessibleName(prompt)
        entry.setPlaceholderText(f"{prompt}. Enter saves, Escape cancels.")
        entry.setText(text)
        entry.show()
        entry.setFocus()

    def _close_entry(self) -> None:
        if not self.desk.entry.isHidden():
            self.setFocus()
            self.desk.entry.hide()

    def _submit_entry(self) -> None:
        text = self.desk.entry.text().strip()
        self._close_entry()
        if self._entering == "reason" and text:
            self._give_up(text)
        elif self._entering == "note" and text != self._note and self.sitting and self.clip:
            self.sitting.add_note(self.clip, text)

    def _show_turn(self, turn: Turn, said: str) -> None:
        desk, self._note = self.desk, turn.note
        desk.count.setText(f"{turn.done:,} of {turn.total:,} rated")
        desk.progress.setRange(0, max(turn.total, 1))
        desk.progress.setValue(turn.done)
        say(desk.note, turn.note and f"Your note: {turn.note}")
        desk.inset.follow(turn.boxes)
        self._show_clip(turn.clip)
        if turn.upcoming is not None:
            self._upcoming = turn.upcoming.footage
            self._preloading.start()
        if turn.clip is None:
            self._show_end(turn, said)
        self._stack.setCurrentWidget(self.empty if turn.clip is None else desk)
        if said:
            desk.status.setText(said)
            say(desk.problem, "")
            self._announcing = True
            self.session.ratings_changed.emit()
            self._announcing = False

    def _show_clip(self, clip: Clip | None) -> None:
        player, before, self.clip = self.desk.player, self.clip, clip
        if clip and before and (clip.id, clip.footage) == (before.id, before.footage):
            if player.frame is not None:
                self._show_frame(player.frame)
            return
        self._close_entry()
        self.guard.clip_hidden()
        if clip is None:
            player.clear()
        else:
            player.load(clip.footage, autoplay=self.isVisible())

    def _show_end(self, turn: Turn, said: str) -> None:
        if turn.total:
            self.empty.explain(
                f"You have answered all {turn.total:,} clips",
                f"{said} Next, train a model, or let another rater take over from the Raters menu.",
            )
        else:
            self.empty.explain("No clips to rate yet", "Add videos on the Clips page first.")
        self._onward.setText("Go to Train" if turn.total else "Go to Clips")
        self._undo.setVisible(turn.total > 0)

    def _show_frame(self, frame: Frame) -> None:
        self.guard.clip_shown()
        self.desk.inset.show_frame(frame)
        square = self.desk.inset.square(frame.index)
        crowded = self.clip is not None and (self.clip.faces or 0) > 1
        self.desk.player.view.set_boxes(
            [replace(square, text="Rate this person")] if square and crowded else []
        )

    def _show_unplayable(self) -> None:
        # The player's own sentence names the file.
        self.desk.player.view.show_notice(_UNPLAYABLE)
        self.desk.inset.show_notice("")

    def _show_failure(self, error: Exception) -> None:
        self.desk.status.setText("Not saved.")
        say(self.desk.problem, str(error) if isinstance(error, PainscopeError) else "")
        self.guard.release_all()
        messages.show_error(self, error)  # It also stops a fast rater from typing on.

    def _reorder(self) -> None:
        if self._ordering is not None:
            self._ordering.abandon()
        if self.sitting is None:
            return
        if self.desk.least_sure.isChecked():
            work = partial(newest_doubts, self.session.require_study())
            title, jobs = "Finding the hardest clips", self.session.jobs
            self._ordering = jobs.start(
                title, work, self, self.sitting.order_by, self._stay_shuffled
            )
        elif self._ordering is not None:
            self._ordering = None
            self.sitting.order_by(None)

    def _stay_shuffled(self, error: Exception) -> None:
        self.desk.least_sure.setChecked(False)
        messages.show_error(self, error)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.clip is not None and not event.spontaneous():
            self.desk.player.replay()

    def hideEvent(self, event: QHideEvent) -> None:
        self.guard.release_all()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self.guard.release_all()
