"""What the dialogs that mark something on a clip's video have in common."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from painscope.engine.cutting import Span
from painscope.gui import messages
from painscope.gui.key_hints import KeyButton
from painscope.gui.player import Player
from painscope.gui.session import Session
from painscope.gui.study_dialog import PlayerDialog
from painscope.gui.widgets import Part, button, clock, column, label, row, shortcut
from painscope.study import Clip
from painscope.video.timing import duration_of


class ClipDialog(PlayerDialog):
    def __init__(self, session: Session, parent: QWidget, clip: Clip, title: str) -> None:
        super().__init__(session, parent, f"{title}: {clip.name}")
        self.clip = clip

    def lay_out(self, instruction: str, controls: list[Part], buttons: list[Part]) -> None:
        ends = row(*buttons, button("Cancel", self.reject))
        layout = column(label(instruction), self.player, *controls, ends)
        layout.setStretchFactor(self.player, 1)
        self.setLayout(layout)
        self.player.load(self.clip.footage)

    def save(self, change: Callable[[], object]) -> None:
        """Make a change to the study, and close only once it is on disk."""
        self.setEnabled(False)
        job = self.session.jobs.call(change, self, lambda _: self.accept(), self._refuse)
        job.finished.connect(self.session.clips_changed)

    def _refuse(self, error: Exception) -> None:
        self.setEnabled(True)
        messages.show_error(self, error)


class Marks(QWidget):
    """In and out marks on a player. The span holds both marked frames."""

    #: A span was completed, or one of its marks moved.
    marked = Signal()

    def __init__(self, player: Player, span: Span | None = None) -> None:
        super().__init__()
        self._player = player
        self._start_s: float | None = span[0] if span else None
        self._end_s: float | None = span[1] if span else None
        self._text = label(wrap=False)
        layout = row(
            KeyButton.plain("I", "Mark start", self.mark_start),
            KeyButton.plain("O", "Mark end", self.mark_end),
            self._text,
            None,
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        shortcut(self, "I", self.mark_start)
        shortcut(self, "O", self.mark_end)
        self._show()

    @property
    def span(self) -> Span | None:
        return None if self._end_s is None else (self._start_s or 0.0, self._end_s)

    def mark_start(self) -> None:
        if self._player.frame is not None:
            self._start_s = self._player.time_s
            if self._end_s is not None and self._end_s <= self._start_s:
                self._end_s = None
            self._show()
            self.marked.emit()

    def mark_end(self) -> None:
        player = self._player
        if player.frame is None:
            return
        if player.time_s < (self._start_s or 0):
            self._text.setText("The end must come after the start.")
            return
        after = player.times[player.index + 1 :]
        later = after[after > player.time_s]
        self._end_s = float(later[0]) if len(later) else duration_of(player.times)
        self._show()
        self.marked.emit()

    def clear(self) -> None:
        self._start_s = self._end_s = None
        self._show()

    def _show(self) -> None:
        if self.span:
            self._text.setText(describe_span(self.span))
        elif self._start_s is not None:
            self._text.setText(f"From {clock(self._start_s)}; now mark the end.")
        else:
            self._text.setText("Go to a frame, and mark it as the start.")


def describe_span(span: Span) -> str:
    return f"{clock(span[0])} to {clock(span[1])} ({span[1] - span[0]:.1f} s)"
