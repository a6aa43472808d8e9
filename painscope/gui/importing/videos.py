"""Choosing how new videos get their subjects."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from painscope.engine.importing.sources import Found
from painscope.gui.importing.dialog import PreviewDialog
from painscope.gui.row_table import Row, make_rows
from painscope.gui.session import Session
from painscope.gui.widgets import label, say
from painscope.study import Study
from painscope.study.subject_rules import SUBJECT_RULES, likely_rule

_TITLES = ("Video", "Subject", "Folder")


class VideosDialog(PreviewDialog):
    def __init__(self, session: Session, parent: QWidget, found: Found) -> None:
        super().__init__(session, parent, "Add videos", "Add videos")
        self._found = found
        self.rule = QComboBox()
        for rule, title in (*SUBJECT_RULES.items(), ("", "A pattern of my own")):
            self.rule.addItem(title, rule)
        self.rule.setCurrentIndex(
            self.rule.findData(likely_rule(list(found.videos), found.sources))
        )
        example = r"A regular expression with the subject in brackets, such as (P\d+)"
        self.pattern = QLineEdit(placeholderText=example)
        self._form = QFormLayout()
        self._form.addRow("&Subject", self.rule)
        self._form.addRow("&Pattern", self.pattern)
        self._form.setRowVisible(self.pattern, False)
        about = (
            "Give all clips of one person the same subject, so that the model is tested on people "
            "it has not seen. You can change subjects later, or import them with a labels table."
        )
        for dataset in found.datasets:
            about = f"This is {dataset.name}. Its subjects and labels come with it."
            self.rule.setCurrentIndex(0)
            self._form.setRowVisible(self.rule, False)
        self.rule.currentIndexChanged.connect(self.refresh)
        self.pattern.textChanged.connect(self.refresh)
        self.table.set_rows([], _TITLES)
        self.table.size_columns((40, 34))
        self.lay_out(label(about), self._form)

    def refresh(self) -> None:
        self._form.setRowVisible(self.pattern, not self.rule.currentData())
        super().refresh()

    def import_options(self) -> dict[str, Any]:
        return {"sources": self._found.sources, "subject_from": self._rule(), "keep_subjects": True}

    def previewer(self) -> Callable[[], Any]:
        return partial(_preview, self.study, self._found, self._rule())

    def show_preview(self, preview: tuple[list[Row], str]) -> None:
        rows, summary = preview
        self.table.set_rows(rows)
        say(self.status, summary, "note")
        self.go.setEnabled(True)

    def _rule(self) -> str:
        return self.rule.currentData() or self.pattern.text()


def _preview(study: Study, found: Found, rule: str) -> tuple[list[Row], str]:
    known = {clip.footage.path: clip.subject for clip in study.clips()}
    entries, subjects = [], set()
    for path, video in found.with_subjects(rule, known).videos.items():
        subject = video.subject or "(a subject of its own)"
        if path in known:
            subject = f"{known[path]} (already added)"
        else:
            subjects.add(video.subject or path)
        entries.append((path, None, (video.name or path.name, subject, str(path.parent))))
    again = len(found.videos.keys() & known)
    summary = f"New videos: {len(entries) - again:,}. Their subjects: {len(subjects):,}."
    return make_rows(entries), summary + f" Already in the study: {again:,}." * bool(again)
