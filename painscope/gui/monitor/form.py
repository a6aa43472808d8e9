"""The choices made before monitoring starts."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from painscope.engine.demo.study import MONITOR_VIDEO
from painscope.engine.monitoring.options import ALERT_AFTER_S, MonitorOptions
from painscope.engine.monitoring.status import NOT_A_DEVICE
from painscope.errors import PainscopeError
from painscope.gui.monitor.alarm import Alarm
from painscope.gui.session import Session
from painscope.gui.study_models import ListedModel
from painscope.gui.widgets import button, column, label, named, row, say
from painscope.models.card import ModelCard, read_card
from painscope.predictions.alerts import MAX_HOLD_S, PainRule
from painscope.study import Study
from painscope.video.live import FileSource, LiveSource
from painscope.video.live_camera import CameraSource, list_cameras
from painscope.video.live_stream import StreamSource
lazy from painscope.engine.models import study_models

_STREAM = "stream"
_CAPTURE, _FROM_STUDY = "capture", "study"
_OWN = Qt.ItemDataRole.UserRole + 1


@dataclass(frozen=True)
class Choices:
    card: ModelCard
    source: LiveSource
    out: Path
    options: MonitorOptions


class SetupForm(QWidget):
    start_requested = Signal()

    def __init__(self, session: Session, alarm: Alarm) -> None:
        super().__init__()
        self._session = session
        self._chosen_folder: Path | None = None
        self._offered = False  # Until the study's models have been listed, none is missing.
        self.source, self.model, self.rest, self.level, self.video = (
            QComboBox(minimumContentsLength=18) for _ in range(5)
        )
        self.subject = QComboBox(editable=True)
        # The address may hold a password, so it shows only while it is being typed.
        self.address = QLineEdit(placeholderText="rtsp://user:password@host/path")
        self.address.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
        self.hold = QDoubleSpinBox(minimum=0.5, maximum=MAX_HOLD_S, decimals=1, suffix=" s")
        self.hold.setValue(ALERT_AFTER_S)
        self.folder = QLineEdit(readOnly=True)
        self.lsl = QCheckBox("Publish readings on the network by Lab Streaming Layer")
        self.advice, self.verdict = label("", "warning"), label("", "hint")
        self.start_button = button("Start monitoring", self.start_requested.emit, primary=True)
        self.video.addItem("Save no video", "none")
        self.video.addItem("Save the seconds around each pain alert", "alerts")
        self.video.addItem("Save all of it", "all")
        self._lay_out(alarm)
        self.source.currentIndexChanged.connect(self._update)
        self.model.currentIndexChanged.connect(self._offer_levels)
        self._update()

    def _lay_out(self, alarm: Alarm) -> None:
        self._form = form = QFormLayout()
        form.setSpacing(8)

        def add(name: str, field: QWidget, *beside: QWidget) -> None:
            line, caption = row(named(field, name), *beside), label(name, wrap=False)
            line.setStretch(0, 1)
            caption.setBuddy(field)
            form.addRow(caption, line)

        self.file_button = button("Video file…", self._choose_file)
        add("Source", self.source, button("Find cameras", self.refresh), self.file_button)
        form.addRow("Address", named(self.address, "Stream address"))
        add("Model", self.model, button("Model file…", self._choose_model))
        add("Subject", self.subject)
        add("Rest face", self.rest, button("Video at rest…", self._choose_rest))
        add("Alert at", self.level, label("for", wrap=False), named(self.hold, "Seconds of pain"))
        pain = button("Hear the pain alert", lambda: alarm.sound(True))
        fault = button("Hear the technical alert", lambda: alarm.sound(False))
        form.addRow("Sounds", row(pain, fault, None))
        add("Save to", self.folder, button("Folder…", self._choose_folder))
        add("Video", self.video)
        form.addRow("", self.lsl)
        form.addRow("", row(self.start_button, None))
        about = (
            "Point a camera at one person, and be alerted when pain shows for some seconds "
            f"or the view is lost. {NOT_A_DEVICE}"
        )
        sheet = QWidget(maximumWidth=820)
        sheet.setLayout(
            column(
                label("Monitor", "title"),
                label(about, "hint"),
                self.advice,
                form,
                self.verdict,
                None,
            )
        )
        layout = row(None, sheet, None)
        layout.setStretch(1, 20)
        self.setLayout(layout)

    def refresh(self) -> None:
        study = self._session.study
        self._session.jobs.call(lambda: _offers(study), self, self._offer)

    def _offer(self, offers: tuple[list[str], list[ModelCard], list[str]]) -> None:
        cameras, cards, subjects = offers
        self._offered = True
        study = self._session.study
        sources: list[tuple[str, object]] = [(f"Camera: {name}", name) for name in cameras]
        if study is not None and (sample := study.folder / MONITOR_VIDEO).is_file():
            sources.insert(0, ("The demonstration video", sample))
        _refill(self.source, [*sources, ("Network stream (RTSP or HTTP)", _STREAM)])
        _refill(self.model, [(ListedModel(card, []).title, card) for card in cards])
        rests = [("Capture it in the first seconds", _CAPTURE)]
        rests += [("From this subject's clips in the study", _FROM_STUDY)] * bool(subjects)
        _refill(self.rest, rests)
        typed = self.subject.currentText()
        self.subject.clear()
        self.subject.addItems(subjects)
        self.subject.setCurrentIndex(-1)
        self.subject.setEditText(typed)
        self._update()

    def _offer_levels(self) -> None:
        card: ModelCard | None = self.model.currentData()
        names = card.level_names[1:] if card else []
        offered = [f"Level {n} ({name}) or more" for n, name in enumerate(names, start=1)]
        if card and offered != [self.level.itemText(at) for at in range(self.level.count())]:
            self.level.clear()
            self.level.addItems(offered)
            self.level.setCurrentIndex(PainRule.for_scale(len(names), None, 1).level - 1)
        self._update()

    def _update(self) -> None:
        card: ModelCard | None = self.model.currentData()
        self._form.setRowVisible(self.address, self.source.currentData() == _STREAM)
        say(self.verdict, f"About this model: {card.verdict}" if card else "")
        self.folder.setText(str(self._folder()))
        self.start_button.setEnabled(card is not None)
        missing = "There is no model yet. Train one in a study, or choose a model file."
        say(self.advice, missing if self._offered and not card else "")

    def _folder(self) -> Path:
        study = self._session.study
        usual = study.monitoring_dir if study else user_documents_path() / "Painscope"
        return self._chosen_folder or usual

    def choices(self) -> Choices:
        picked, rest = self.source.currentData(), self.rest.currentData()
        subject, save_video = self.subject.currentText().strip(), self.video.currentData()
        if not subject and (rest == _FROM_STUDY or save_video != "none"):
            raise PainscopeError(
                "A rest face from the study and saved video each belong to one person; "
                "enter the subject."
            )
        source: LiveSource
        if isinstance(picked, Path):
            source = FileSource(picked)
        else:
            source = (
                StreamSource(self.address.text()) if picked == _STREAM else CameraSource(picked)
            )
        options = MonitorOptions(
            subject,
            rest=rest if isinstance(rest, Path) else None,
            study=self._session.study if rest == _FROM_STUDY else None,
            alert_level=self.level.currentIndex() + 1,
            alert_after_s=self.hold.value(),
            save_video=save_video,
            lsl=self.lsl.isChecked(),
        )
        out = self._folder() / time.strftime("monitor-%Y%m%d-%H%M%S.csv")
        return Choices(self.model.currentData(), source, out, options)

    def _choose_file(self) -> None:
        if path := self._ask_for("Play a video as if it were live"):
            choose(self.source, f"File: {path.name}", path)

    def _choose_rest(self) -> None:
        if path := self._ask_for("Choose a video of this person at rest"):
            choose(self.rest, f"From {path.name}", path)

    def _choose_model(self) -> None:
        if path := self._ask_for("Choose a model", "Painscope models (*.safetensors)"):
            self._session.jobs.call(
                lambda: read_card(path), self, lambda card: choose(self.model, path.name, card)
            )

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Save sessions to", self.folder.text()):
            self._chosen_folder = Path(chosen)
            self._update()

    def _ask_for(self, title: str, kinds: str = "") -> Path | None:
        chosen, _ = QFileDialog.getOpenFileName(self, title, filter=kinds)
        return Path(chosen) if chosen else None


def choose(box: QComboBox, text: str, value: object) -> None:
    """Add a user's own choice, which outlasts a refill, and select it."""
    box.addItem(text, value)
    box.setItemData(box.count() - 1, True, _OWN)
    box.setCurrentIndex(box.count() - 1)


def _refill(box: QComboBox, items: Sequence[tuple[str, object]]) -> None:
    # The last resort stays selected only until something better is on offer.
    selected = box.currentText() if box.count() > 1 else ""
    for at in reversed(range(box.count())):
        if not box.itemData(at, _OWN):
            box.removeItem(at)
    for at, (text, value) in enumerate(items):
        box.insertItem(at, text, value)
    box.setCurrentIndex(max(0, box.findText(selected)))


def _offers(study: Study | None) -> tuple[list[str], list[ModelCard], list[str]]:
    """The cameras, models and subjects to choose from."""
    cameras = [camera.name for camera in list_cameras()]
    if study is None:
        return cameras, [], []
    return cameras, study_models(study), sorted({clip.subject for clip in study.clips()})
