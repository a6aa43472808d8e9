"""Choosing what to export, for which clips, and under which names."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from painscope.export.codes import clip_code
from painscope.export.destination import file_stem
from painscope.export.kinds import KINDS, ONE_CLIP_FORMATS
from painscope.gui import messages
from painscope.gui.session import Session
from painscope.gui.settings import folder_beside, settings
from painscope.gui.study_dialog import StudyDialog
from painscope.gui.study_models import ListedModel, list_models
from painscope.gui.widgets import button, column, label, named, row, say
from painscope.models.card import ModelCard
from painscope.study import Clip, Study
lazy from painscope.engine.exporting import Exported, export_study

_FORMATS = {
    ".csv": "CSV table",
    ".xlsx": "Excel workbook",
    ".eaf": "ELAN tiers",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".mp4": "MP4 video",
    ".mkv": "Matroska video",
}


class ExportDialog(StudyDialog):
    wanted = QSize(840, 400)

    def __init__(
        self, session: Session, parent: QWidget, clip: Clip | None, card: ModelCard | None
    ) -> None:
        super().__init__(session, parent, "Export")
        self._clips: list[Clip] = []
        self._models: list[ListedModel] = []
        self.what = named(QListWidget(), "What to export")
        self.what.addItems([kind.title for kind in KINDS.values()])
        self.what.setSpacing(4)
        self.what.setFixedWidth(self.what.sizeHintForColumn(0) + 40)
        self.about = label()
        self.format, self.scope, self.model = QComboBox(), QComboBox(), QComboBox()
        self.scope.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.codes = QCheckBox("Replace &names with study codes, and leave out notes")
        self.kept = QListWidget()
        self.kept.setMaximumHeight(90)
        self._form = QFormLayout()
        self._form.addRow("&Format", self.format)
        self._form.addRow("&Clips", self.scope)
        self._form.addRow("&Model", self.model)
        self._form.addRow(self.codes)
        self._form.addRow("&Keep columns", self.kept)
        self.hint, self.advice = label(role="hint"), label(role="warning")
        self.go = button("Export…", self.accept, primary=True)
        options = column(self.about, self._form, self.hint, self.advice, None)
        options.setSpacing(10)
        options.setContentsMargins(10, 4, 0, 0)
        buttons = row(None, button("Cancel", self.reject), self.go)
        self.setLayout(column(row(self.what, options), buttons))
        self.go.setDefault(True)

        self.what.currentRowChanged.connect(self._list_formats)
        for box in (self.format, self.scope, self.model):
            box.currentIndexChanged.connect(self._show_options)
        self.codes.toggled.connect(self._show_options)
        self.what.setCurrentRow(0)
        session.jobs.call(partial(_read, self.study), self, partial(self._fill, clip, card))

    def _fill(
        self, clip: Clip | None, card: ModelCard | None, read: tuple[list[Clip], list[ListedModel]]
    ) -> None:
        self._clips, self._models = read
        if card is not None and card.hash not in (listed.card.hash for listed in self._models):
            self._models.append(ListedModel(card, []))
        self.model.addItems([listed.title for listed in self._models])
        if card is not None:
            self.model.setCurrentIndex([m.card.hash for m in self._models].index(card.hash))
        for name in {name: 0 for each in self._clips for name in each.attributes}:
            QListWidgetItem(name, self.kept).setCheckState(Qt.CheckState.Unchecked)
        self.scope.addItems([f"All clips ({len(self._clips):,})", *(c.name for c in self._clips)])
        ids = [None, *(each.id for each in self._clips)]
        self.scope.setCurrentIndex(ids.index(clip.id) if clip and clip.id in ids else 0)
        if not self._models:
            self.what.setCurrentRow(list(KINDS).index("ratings"))

    def _kind(self) -> str:
        return list(KINDS)[self.what.currentRow()]

    def _clip(self) -> Clip | None:
        at = self.scope.currentIndex()
        return self._clips[at - 1] if at > 0 and self._kind() != "codes" else None

    def _model(self) -> ListedModel | None:
        used = self._models and KINDS[self._kind()].model != "unused"
        return self._models[self.model.currentIndex()] if used else None

    def _list_formats(self) -> None:
        kind, earlier = KINDS[self._kind()], self.format.currentData()
        self.about.setText(kind.description)
        self.format.clear()
        for suffix in kind.formats:
            self.format.addItem(f"{_FORMATS[suffix]} ({suffix})", suffix)
        self.format.setCurrentIndex(max(0, self.format.findData(earlier)))

    def _show_options(self) -> None:
        what, model, loaded = self._kind(), self._model(), bool(self.scope.count())
        coded = self.codes.isChecked() and what != "codes"
        self._form.setRowVisible(self.scope, what != "codes")
        self._form.setRowVisible(self.model, model is not None)
        self._form.setRowVisible(self.codes, what != "codes")
        self._form.setRowVisible(self.kept, coded and self.kept.count() > 0)
        several = self.format.currentData() in ONE_CLIP_FORMATS and self._clip() is None
        folder = "Each clip gets a file of its own, in a folder with the name that you give."
        say(self.hint, folder if several and len(self._clips) > 1 else "")
        untrained = loaded and model is None and KINDS[what].model == "needed"
        if untrained:
            say(self.advice, "This export needs a model. Train one on the Train page.", "warning")
        else:
            role = "warning" if model and model.doubtful else "note"
            say(self.advice, model.advice if model else "", role)  # type: ignore[arg-type]
        self.go.setEnabled(loaded and not untrained)

    def _choose_file(self) -> Path | None:
        suffix, clip = self.format.currentData(), self._clip()
        stem = file_stem(clip.name) if clip else self.study.folder.name
        if self.codes.isChecked():  # The file's own name travels with it.
            stem = clip_code(clip.id) if clip else "study"
        folder = Path(str(settings().value("export_folder", folder_beside(self.study.folder))))
        suggested = folder / f"{stem}_{self._kind()}{suffix}"
        kinds = f"{_FORMATS[suffix]} (*{suffix})"
        chosen, _ = QFileDialog.getSaveFileName(self, "Export", str(suggested), kinds)
        if not chosen:
            return None
        out = Path(chosen)
        if out.suffix.lower() not in KINDS[self._kind()].formats:
            out = Path(chosen + suffix)
        # The file dialog has asked only about the name as it was typed.
        several = suffix in ONE_CLIP_FORMATS and clip is None and len(self._clips) > 1
        target = out.with_suffix("") if several else out
        question = f"{target.name} is there already. Replace " + (
            "its files?" if several else "it?"
        )
        if (
            target != Path(chosen)
            and target.exists()
            and not messages.ask(self, question, "Replace")
        ):
            return None
        settings().setValue("export_folder", str(out.parent))
        return out

    def accept(self) -> None:
        if (out := self._choose_file()) is None:
            return
        clip, model = self._clip(), self._model()
        items = map(self.kept.item, range(self.kept.count()))
        work = partial(
            _export,
            self.study,
            self._kind(),
            out,
            clips=clip and [clip],
            model=model and model.card,
            codes=self.codes.isChecked(),
            keep_columns=[i.text() for i in items if i.checkState() == Qt.CheckState.Checked],
        )
        window = self.parentWidget().window()  # type: ignore[union-attr]
        self.session.jobs.start("Exporting", work, window, partial(_finish, self.session, window))
        super().accept()


def _read(study: Study) -> tuple[list[Clip], list[ListedModel]]:
    return study.clips(), list_models(study)


def _export(*arguments: Any, **options: Any) -> Exported:
    return export_study(*arguments, **options)


def _finish(session: Session, window: QWidget, exported: Exported) -> None:
    first, count = exported.files[0], len(exported.files)
    session.announced.emit(
        f"Saved {first}." if count == 1 else f"Saved {count} files in {first.parent}."
    )
    messages.show_problems(window, "The export lacks these clips:", exported.problems)
