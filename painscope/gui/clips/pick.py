"""Choosing which of several faces is the subject's."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from painscope.engine.scanning import find_faces
from painscope.faces.selection import FaceSelection
from painscope.gui.clips.dialog import ClipDialog
from painscope.gui.player import Box
from painscope.gui.session import Session
from painscope.gui.widgets import button, label, shortcut
from painscope.palette import SERIES_COLOURS
from painscope.study import Clip
from painscope.study.editing import set_pick
from painscope.video.footage import TIME_SLACK_S
from painscope.video.frame import Frame


class PickDialog(ClipDialog):
    def __init__(self, session: Session, parent: QWidget, clip: Clip) -> None:
        super().__init__(session, parent, clip, "Choose the subject's face")
        self.pick = clip.pick
        self.faces: list[Box] = []  # In the frame on screen, from left to right.
        self._searched: Frame | None = None
        self._searching = False
        self.status = label(role="hint")
        self.save_button = button("Follow this face", lambda: self._set(self.pick), primary=True)
        self.automatic_button = button("Follow the largest face", partial(self._set, None))
        self.save_button.setEnabled(False)
        self.automatic_button.setEnabled(clip.pick is not None)
        self.lay_out(
            f"Pause where {clip.subject} is clearly seen, then click their face or press its "
            "number. That person is followed through the whole clip.",
            [self.status],
            [self.automatic_button, None, self.save_button],
        )
        self.save_button.setDefault(True)
        self.player.frame_shown.connect(self._search)
        self.player.playback.changed.connect(self._search)
        self.player.view.clicked.connect(self._click)
        for number in range(1, 10):
            shortcut(self, str(number), partial(self._choose, number - 1))
        if clip.pick:
            self.player.seek_time(clip.pick.time_s)
        self._search()

    def _search(self) -> None:
        frame = self.player.frame
        if frame is self._searched:
            return
        self.faces, self._searched = [], None
        self.player.view.set_boxes([])
        playing = self.player.playback.playing
        self.status.setText("Pause to see the faces." if playing else "Looking for faces…")
        if frame is not None and not playing and not self._searching:
            self._searching = True
            self.session.jobs.call(partial(_faces_in, frame), self, partial(self._found, frame))

    def _found(self, frame: Frame, faces: list[Box]) -> None:
        self._searching = False
        if frame is not self.player.frame:
            self._search()
            return
        self._searched, self.faces = frame, faces
        self.status.setText("" if faces else "No face is found in this frame; try another.")
        self._draw()

    def _click(self, x: float, y: float) -> None:
        hits = [face for face in self.faces if face.rect.contains(x, y)]
        if hits:
            nearest = min(hits, key=lambda f: (f.rect.center() - QPointF(x, y)).manhattanLength())
            self._choose(self.faces.index(nearest))
        elif self.faces:
            self.status.setText("Click inside one of the boxes.")
        self.player.pause()

    def _choose(self, at: int) -> None:
        if at < len(self.faces) and self._searched is not None:
            middle, (width, height) = self.faces[at].rect.center(), self._searched.size
            self.pick = FaceSelection(
                self._searched.time_s, middle.x() / width, middle.y() / height
            )
            self.status.setText(f"Face {at + 1} is {self.clip.subject}.")
            self.save_button.setEnabled(True)
            self._draw()

    def _draw(self) -> None:
        pick, frame, boxes = self.pick, self._searched, []
        point = QPointF(-1, -1)
        if pick and frame and abs(pick.time_s - frame.time_s) < TIME_SLACK_S:
            point = QPointF(pick.x * frame.size[0], pick.y * frame.size[1])
        for number, face in enumerate(self.faces, 1):
            if face.rect.contains(point):
                boxes.append(replace(face, colour=SERIES_COLOURS[1], text=f"{number}  Subject"))
            else:
                boxes.append(replace(face, text=str(number)))
        self.player.view.set_boxes(boxes)

    def _set(self, pick: FaceSelection | None) -> None:
        self.save(partial(set_pick, self.study, self.clip.id, pick))


def _faces_in(frame: Frame) -> list[Box]:
    faces = [Box(*box) for box in find_faces(frame)]
    return sorted(faces, key=lambda face: face.left)
