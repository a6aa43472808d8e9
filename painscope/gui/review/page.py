"""Chooses a clip and one or two models, gets their curves, and says how far to trust them."""

from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QStackedLayout, QWidget

from painscope.errors import PainscopeError
from painscope.gui import messages
from painscope.gui.job_views import JobBar
from painscope.gui.jobs import Job
from painscope.gui.page import Page
from painscope.gui.review.clip_list import ClipList
from painscope.gui.review.reading import Reading
from painscope.gui.review.series import peak_frames
from painscope.gui.session import PageName, Session
from painscope.gui.study_models import ListedModel, list_models
from painscope.gui.widgets import EmptyState, button, column, label, named, row, say, shortcut
from painscope.models.card import ModelCard
from painscope.predictions.curve import Curve, reading_names
from painscope.study import Clip, Study
from painscope.study.labels import agreed_ratings
lazy from painscope.engine.readings import predict_clip
lazy from painscope.gui.exporting import export_dialog

_BROWSING_MS = 120  # Clips that an arrow key runs past are not read.
_TRAINED_ON: dict[tuple[bool, ...], str] = {
    (True,): "This model was",
    (True, False): "The first model was",
    (False, True): "The compared model was",
    (True, True): "Both models were",
}
_REST = {
    "marked": "the marked span",
    "rated": "clips rated 0",
    "auto": "their own frames",
}


class ReviewPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._study = session.require_study()
        self._models: list[ListedModel] = []
        self._wanted: int | None = None
        self._listing: Job | None = None
        self._predicting: Job | None = None
        self._next_page: PageName = "Train"
        self._browsing = QTimer(self, singleShot=True, interval=_BROWSING_MS)
        self._browsing.timeout.connect(self._predict)

        self.model, self.compared = named(QComboBox(), "Model"), named(QComboBox(), "Compare with")
        for choice in (self.model, self.compared):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            choice.setMinimumWidth(120)
            choice.activated.connect(self._change_models)
        self.facts, self.caution = label(), label(role="warning")
        self.clips = ClipList(self._study.scale)
        self.clips.chosen.connect(self._open_clip)
        self._bar, self._retry = JobBar(), button("Try again", self._predict)
        self.waiting = EmptyState("", "", self._bar, self._retry)
        self.reading = Reading(session.jobs, self.clips, self.waiting)
        self.export_button = button("Export…", self._export, primary=True)
        choices = row(
            label("Model", wrap=False),
            self.model,
            label("Compare with", wrap=False),
            self.compared,
            None,
            self.reading.table_button,
            self.export_button,
        )
        self._content = QWidget()
        layout = column(choices, self.facts, self.caution, self.reading)
        layout.setStretchFactor(self.reading, 1)
        layout.setContentsMargins(9, 9, 9, 0)
        self._content.setLayout(layout)
        self._onward = button("", lambda: session.show(self._next_page), primary=True)
        self._onward.hide()
        self.empty = EmptyState("", "", self._onward)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._content)

        shortcut(self, "PgDown", partial(self.clips.move_by, 1), repeats=True)
        shortcut(self, "PgUp", partial(self.clips.move_by, -1), repeats=True)
        shortcut(self, "Ctrl+F", self.clips.search.setFocus)
        for changed in (session.clips_changed, session.ratings_changed, session.models_changed):
            changed.connect(self.invalidate)

    def refresh(self) -> None:
        study = self._study
        if self._listing is not None:
            self._listing.abandon()
        self._listing = self.session.jobs.call(
            lambda: (study.clips(), agreed_ratings(study), list_models(study)),
            self,
            lambda found: self._show_study(*found),
        )

    def show_clip(self, clip_id: int) -> None:
        self._wanted = clip_id
        self.refresh()

    def shut_down(self) -> None:
        self._stop_predicting()
        self.reading.player.shut_down()

    def _show_study(
        self, clips: list[Clip], ratings: dict[int, int], models: list[ListedModel]
    ) -> None:
        self._models, compared = models, self.compared.currentData()
        self.model.clear()
        self.compared.clear()
        self.compared.addItem("nothing")
        for listed in models:
            self.model.addItem(listed.title, listed.card.hash)
            self.compared.addItem(listed.title, listed.card.hash)
        self.model.setCurrentIndex(max(self.model.findData(self.session.chosen_model), 0))
        self.compared.setCurrentIndex(max(self.compared.findData(compared), 0))
        self.compared.setEnabled(len(models) > 1)
        self.clips.set_clips(clips, ratings, self._wanted)
        self._wanted = None
        if not clips:
            self._show_empty("No clips to review yet", "Add videos first.", "Clips")
        elif models:
            self._stack.setCurrentWidget(self._content)
            if self.hasFocus():
                self.clips.list.setFocus()
            self._open_clip()
        elif ratings:
            self._show_empty(
                "No model yet", "Train one on your ratings to see pain curves.", "Train"
            )
        else:
            self._show_empty("No model yet", "Rate some clips, then train a model.", "Rate")

    def _show_empty(self, title: str, text: str, page: PageName) -> None:
        self._stop_predicting()
        self.reading.show_footage(None)
        self.empty.explain(title, text)
        self._next_page = page
        self._onward.setText(f"Go to {page}")
        self._onward.show()
        self._stack.setCurrentWidget(self.empty)

    def _chosen(self) -> list[ListedModel]:
        rows = dict.fromkeys([self.model.currentIndex(), self.compared.currentIndex() - 1])
        return [self._models[at] for at in rows if at >= 0]

    def _change_models(self) -> None:
        self.session.chosen_model = self.model.currentData()
        self._open_clip()

    def _open_clip(self) -> None:
        if self.clips.current is None or not self._models:
            return
        self._stop_predicting()
        self.reading.show_footage(self.clips.current.footage)
        self._show_wait("Reading this clip…")
        self._describe(self.clips.current, [])
        self._browsing.start()

    def _stop_predicting(self) -> None:
        self._browsing.stop()
        job, self._predicting = self._predicting, None
        if job is not None:
            job.abandon()

    def _predict(self) -> None:
        if (clip := self.clips.current) is None:
            return
        work = partial(_read, self._study, clip, [listed.card for listed in self._chosen()])
        done = partial(self._show_curves, clip)
        self._predicting = self.session.jobs.start("", work, self, done, self._show_failure)
        self._predicting.finished.connect(self._notice_cancel)
        self._bar.follow(self._predicting, "Loading the model")
        self._show_wait("Reading this clip…")

    def _show_wait(self, text: str, *, stuck: bool = False) -> None:
        self.waiting.explain("", text)
        self._retry.setVisible(stuck)

    def _notice_cancel(self) -> None:
        if self._predicting is not None and not self._predicting.running:
            self._show_wait("You stopped the reading of this clip.", stuck=True)

    def _show_failure(self, error: Exception) -> None:
        self._predicting = None
        expected = isinstance(error, PainscopeError)
        self._show_wait(str(error) if expected else "This clip could not be read.", stuck=True)
        if not expected:
            messages.show_error(self, error)

    def _show_curves(self, clip: Clip, found: tuple[list[Curve], list[int]]) -> None:
        self._predicting = None
        self.reading.show_curves(*found)
        self._describe(clip, found[0])

    def _describe(self, clip: Clip, curves: list[Curve]) -> None:
        rating = self.clips.rating(clip)
        rated = "Not rated" if rating is None else f"Rated {self._study.scale.describe(rating)}"
        facts = [clip.name, f"Subject {clip.subject}", rated]
        if curves:
            curve, level = curves[0], curves[0].clip_level
            if level is not None:
                facts.append(f"Model reads {level} {reading_names(curve.model)[level]}")
            facts.append(f"Face in {curve.face.sum():,} of {len(curve.face):,} frames")
            facts.append(f"Rest face from {_REST[curve.rest]}")
            if curve.model.hash != self.model.currentData():
                facts.append("Read with this subject held out")
            elif not curve.trained_on:
                facts.append("Not trained on this subject")
        self.facts.setText("  ·  ".join(facts))

        advice = list(dict.fromkeys(listed.advice for listed in self._chosen()))
        verdicts = [advice[0], *(f"The compared model: {other}" for other in advice[1:])]
        cautions = []
        if who := _TRAINED_ON.get(tuple(curve.trained_on for curve in curves)):
            cautions.append(f"{who} trained on this subject: expect less on new people.")
        if "several faces" in clip.flags and not curves:  # A curve has its own note.
            cautions.append("Several faces are in view: check that the box is on the subject.")
        notes = curves[0].notes if curves else []
        doubtful = cautions or notes or any(listed.doubtful for listed in self._chosen())
        say(
            self.caution,
            " ".join([*verdicts, *cautions, *notes]),
            "warning" if doubtful else "note",
        )

    def _export(self) -> None:
        export_dialog(self.session, self, self.clips.current, self._chosen()[0].card)


def _read(
    study: Study, clip: Clip, cards: list[ModelCard], **reporting: Any
) -> tuple[list[Curve], list[int]]:
    curves = [predict_clip(study, clip, card, **reporting) for card in cards]
    return curves, peak_frames(curves[0])
