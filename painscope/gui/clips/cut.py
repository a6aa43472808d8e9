"""Cutting a recording into clips, at marks or every so many seconds."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QListWidget, QRadioButton, QWidget

from painscope.engine.cutting import Span, cut_clip, even_spans
from painscope.errors import PainscopeError
from painscope.gui.clips.dialog import ClipDialog, Marks, describe_span
from painscope.gui.session import Session
from painscope.gui.widgets import button, column, count, label, named, row, say
from painscope.study import Clip
from painscope.video.timing import duration_of


class CutDialog(ClipDialog):
    def __init__(self, session: Session, parent: QWidget, clip: Clip, rated: bool = False) -> None:
        super().__init__(session, parent, clip, "Cut into clips")
        self.spans: list[Span] = []
        self.marks = Marks(self.player)
        self.by_marks = QRadioButton("At the spans that I &mark")
        self.by_marks.setChecked(True)
        self.by_length = QRadioButton("&Every")
        self.length = named(
            QDoubleSpinBox(minimum=0.5, maximum=3600, value=10, decimals=1, suffix=" s"),
            "Seconds in each clip",
        )
        self.keep = QCheckBox("&Keep the whole clip in the study too")
        self.keep.setChecked(rated)
        self._list = named(QListWidget(), "Marked spans")
        self._list.setMaximumHeight(5 * self.fontMetrics().height())
        self._drop = button("Drop span", self._drop_span)
        self._problem = label(role="warning")
        self.cut_button = button("Cut", self._cut, primary=True)
        choices = column(self.by_marks, row(self.by_length, self.length, None), None)
        self.lay_out(
            "Press I where a clip starts and O where it ends, as often as you like, or cut to a "
            "fixed length. The video file is not changed or copied. The new clips start unrated.",
            [self.marks, row(choices, self._list, column(self._drop, None)), self._problem],
            [self.keep, None, self.cut_button],
        )
        self.cut_button.setDefault(True)
        self.marks.marked.connect(self._take_span)
        self._list.itemClicked.connect(self._visit_span)
        self._list.currentRowChanged.connect(self._show_plan)
        self.length.valueChanged.connect(self.by_length.click)
        self.by_length.clicked.connect(self._show_plan)
        self.by_marks.toggled.connect(self._show_plan)
        self.player.loaded.connect(self._show_plan)
        self._show_plan()

    def _take_span(self) -> None:
        self.by_marks.setChecked(True)
        if (span := self.marks.span) is not None:
            self.marks.clear()
            if span not in self.spans:
                self.spans.append(span)
                self._list.addItem(describe_span(span))
                self._list.setCurrentRow(len(self.spans) - 1)

    def _visit_span(self) -> None:
        self.player.seek_time(self.spans[self._list.currentRow()][0])

    def _drop_span(self) -> None:
        at = self._list.currentRow()
        del self.spans[at]
        self._list.takeItem(at)

    def _show_plan(self) -> None:
        pieces, problem = len(self.spans), ""
        if self.by_length.isChecked() and len(self.player.times):
            try:
                pieces = len(even_spans(duration_of(self.player.times), self.length.value()))
            except PainscopeError as error:
                pieces, problem = 0, str(error)
            if pieces == 1:
                pieces, problem = 0, "The clip is no longer than that; choose a shorter length."
        say(self._problem, problem)
        self._list.setEnabled(self.by_marks.isChecked())
        self._drop.setEnabled(self.by_marks.isChecked() and self._list.currentRow() >= 0)
        self.cut_button.setEnabled(pieces > 0)
        self.cut_button.setText(f"Make {count(pieces, 'clip')}" if pieces else "Make clips")

    def _cut(self) -> None:
        length_s = self.length.value() if self.by_length.isChecked() else None
        cut = partial(cut_clip, self.study, self.clip, keep=self.keep.isChecked())
        self.save(partial(cut, spans=sorted(self.spans), length_s=length_s))
