"""Beside the clip list: the selected clip's video, what is known of it, and what can be done."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLayoutItem, QWidget

from painscope.engine.scanning import cached_boxes
from painscope.gui.clips.dialog import describe_span
from painscope.gui.clips.listing import Entry
from painscope.gui.player import Box, Player
from painscope.gui.session import Session
from painscope.gui.widgets import Scrolling, button, column, count, label, row
from painscope.study import Clip

_SETTLE_MS = 120  # A held arrow key must not open every video that it passes.
_ADVICE = {
    "video missing": "The video is not at {path}. Relink it; its ratings are safe.",
    "several faces": "Several faces are in view. If the wrong one is boxed, use Choose face.",
    "poor face coverage": "The face is often out of view, so the worst moment may go unread.",
    "no face": "No face was found, so a model can neither learn from this clip nor read it.",
    "raters differ": "Raters differ. Settle it under Raters, Adjudicate disagreements.",
}

#: Each button's text, and when it applies to a selection.
_ACTIONS: dict[str, Callable[[list[Entry]], bool]] = {
    "Set subject…": bool,
    "Cut into clips…": lambda chosen: _one_playable(chosen),
    "Choose face…": lambda chosen: _one_playable(chosen),
    "Mark rest face…": lambda chosen: _one_playable(chosen),
    "Remove": lambda chosen: bool(chosen) and chosen[0].in_use,
    "Restore": lambda chosen: bool(chosen) and not chosen[0].in_use,
    "Withdraw subject…": lambda chosen: len({entry.clip.subject for entry in chosen}) == 1,
}


def _one_playable(chosen: list[Entry]) -> bool:
    return len(chosen) == 1 and not chosen[0].missing


class SidePanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self._session, self._study = session, session.require_study()
        self._wanted: Clip | None = None
        self._boxes: np.ndarray | None = None
        self.player = Player()
        # The panel is too narrow for the slider to share a row with the other controls.
        controls = self.player.controls
        at = controls.indexOf(self.player.slider)
        position = row(
            *(cast(QLayoutItem, controls.takeAt(at)).widget() for _ in ("slider", "time"))
        )
        controls.insertStretch(at)
        self.details = label()
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = {text: button(text, actions[text]) for text in _ACTIONS}
        grid = QGridLayout()
        for at, control in zip((0, 1, 2, 3, 4, 4, 5), self.buttons.values(), strict=True):
            grid.addWidget(control, at // 2, at % 2)
        layout = column(self.player, position, Scrolling(self.details), grid)
        layout.setStretch(0, 2)
        layout.setStretch(2, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._timer = QTimer(self, interval=_SETTLE_MS, singleShot=True)
        self._timer.timeout.connect(self._load)
        self.player.frame_shown.connect(self._draw_box)
        self.show_entries([])

    def show_entries(self, chosen: list[Entry]) -> None:
        for text, applies in _ACTIONS.items():
            self.buttons[text].setEnabled(applies(chosen))
        restoring = _ACTIONS["Restore"](chosen)
        self.buttons["Restore"].setVisible(restoring)
        self.buttons["Remove"].setVisible(not restoring)
        self.details.setText(self._describe(chosen[0]) if len(chosen) == 1 else "")

        clip = chosen[0].clip if _one_playable(chosen) else None
        before, self._wanted = self._wanted, clip
        if clip is None:
            several = f"{count(len(chosen), 'clip')} selected"
            notices = ("Select a clip to watch it.", "The video is missing.", several)
            self.player.clear(notices[min(len(chosen), 2)])
        elif clip != before:
            self._boxes = None
            self.player.clear()
            self._timer.start()

    def shut_down(self) -> None:
        self._wanted = None
        self.player.shut_down()

    def _load(self) -> None:
        if (clip := self._wanted) is not None:
            self.player.load(clip.footage)
            read = partial(cached_boxes, self._study, clip)
            self._session.jobs.call(read, self, partial(self._take_boxes, clip))

    def _take_boxes(self, clip: Clip, boxes: np.ndarray | None) -> None:
        if clip == self._wanted:
            self._boxes = boxes
            self._draw_box()

    def _draw_box(self) -> None:
        """Show whose face is followed, so that the wrong person is noticed."""
        at = self.player.index
        known = () if self._boxes is None else self._boxes[at : at + 1]
        self.player.view.set_boxes(Box(*box) for box in known if np.isfinite(box).all())

    def _describe(self, entry: Entry) -> str:
        clip = entry.clip
        lines = [clip.name]
        if not entry.blind:
            lines += entry.rated.describe(self._study.scale)
        elif entry.rated.ratings:
            lines.append("Ratings are hidden so that raters stay blind. Show ratings reveals them.")
        if clip.rest_span:
            lines.append(f"Rest face: {describe_span(clip.rest_span)}")
        if clip.pick:
            lines.append("The subject's face has been chosen.")
        lines += [_ADVICE[flag].format(path=clip.footage.path) for flag in entry.flags]
        return "\n".join(lines)
