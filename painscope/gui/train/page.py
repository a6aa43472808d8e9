"""Starts training and evaluation in the background, and shows what comes of them."""

import shutil
from collections import Counter
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSplitter

from painscope.engine.evaluations import Evaluation, evaluation_dir, last_evaluation
from painscope.errors import PainscopeError
from painscope.gui import messages
from painscope.gui.job_views import JobBar
from painscope.gui.jobs import Job, Work
from painscope.gui.page import Page
from painscope.gui.session import Session
from painscope.gui.settings import remember_splitter
from painscope.gui.study_models import ListedModel, list_models
from painscope.gui.train.curves import TrainingCurves
from painscope.gui.train.evaluation import EvaluationPanel
from painscope.gui.train.model_table import ModelTable
from painscope.gui.train.options import Options
from painscope.gui.widgets import button, column, label, panel, row, say
from painscope.parallel import processes_for_fits
from painscope.study import Clip, Study
lazy from painscope.engine.evaluating import evaluate
lazy from painscope.engine.training import train
lazy from painscope.models.device import choose_device, device_name


class TrainPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._study = session.require_study()
        self.job: Job | None = None
        self._listing: Job | None = None

        self.train_button = button("Train a model", self.train, primary=True)
        self.material, self.device = label(), label(role="hint", wrap=False)
        self.rate_button = button("Go to Rate", partial(session.show, "Rate"))
        self.options = Options()
        self.fold = button("", self._show_options)
        self.fold.setCheckable(True)
        self.fold.setObjectName("fold")
        self.bar, self.problem = JobBar(), label(role="error")
        self.models, self.curves = ModelTable(), TrainingCurves()
        self.evaluation = EvaluationPanel(self._study.scale.level_names)
        for occasional in (self.problem, self.rate_button):
            occasional.hide()
        self._show_options()

        splitter = QSplitter(handleWidth=14)
        splitter.addWidget(panel(column(self.models, self.evaluation)))
        splitter.addWidget(self.curves)
        splitter.setSizes([1400, 1000])
        remember_splitter(splitter, "train")
        start = row(self.train_button, self.material, self.rate_button, self.device, self.fold)
        start.setStretchFactor(self.material, 1)
        start.setSpacing(12)
        layout = column(start, self.options, self.bar, self.problem, splitter)
        layout.setStretchFactor(splitter, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.train_button)

        self.models.selected.connect(self._show_history)
        self.models.review_requested.connect(self._review)
        self.evaluation.start_requested.connect(self.evaluate)
        self.evaluation.clip_chosen.connect(self._review_clip)
        self.models.delete_requested.connect(self._delete)
        for changed in (session.clips_changed, session.ratings_changed, session.models_changed):
            changed.connect(self.invalidate)
        session.jobs.call(_device_name, self, lambda name: self.device.setText(f"Runs on {name}"))

    def refresh(self) -> None:
        if self._listing is not None:
            self._listing.abandon()
        study = self._study
        self._listing = self.session.jobs.call(
            lambda: (study.clips(), study.labels(), list_models(study), last_evaluation(study)),
            self,
            lambda found: self._show_study(*found),
        )

    def train(self) -> None:
        self._start("Training", _train)

    def evaluate(self) -> None:
        self._start("Evaluation", _evaluate)

    def _start(self, title: str, job: Work) -> None:
        self.curves.show_history({})
        work = partial(job, self._study, **self.options.chosen())
        say(self.problem, "")
        self.job = self.session.jobs.start(title, work, self, self._trained, self._show_failure)
        self.job.progressed.connect(self.curves.add)
        self.job.finished.connect(self._finish)
        self.bar.follow(self.job)
        self._enable(False)

    def _finish(self) -> None:
        self._enable(True)
        self.invalidate()

    def _enable(self, idle: bool) -> None:
        for control in (self.train_button, self.evaluation.start_button, self.options):
            control.setEnabled(idle)

    def _trained(self, outcome: tuple[str, list[str]]) -> None:
        self.session.chosen_model, problems = outcome
        messages.show_problems(self.window(), "The model was trained without some clips.", problems)
        self.session.announced.emit("A new model is ready on the Train page.")
        self.session.clips_changed.emit()  # Training scans the clips that had not been.
        self.session.models_changed.emit()

    def _show_failure(self, error: Exception) -> None:
        if isinstance(error, PainscopeError):
            say(self.problem, str(error))
        if not self.isVisible() or not isinstance(error, PainscopeError):
            messages.show_error(self.window(), error)

    def _show_study(
        self,
        clips: list[Clip],
        labels: dict[int, int],
        models: list[ListedModel],
        evaluation: Evaluation | None,
    ) -> None:
        people = {clip.subject for clip in clips if clip.id in labels}
        counts, names = Counter(labels.values()), self._study.scale.level_names
        spread = ", ".join(f"{name} {counts[level]:,}" for level, name in enumerate(names))
        self.material.setText(
            f"{len(labels):,} of {len(clips):,} clips are rated, from {len(people):,} "
            f"{'person' if len(people) == 1 else 'people'}: {spread}."
            if labels
            else "No clip is rated yet. A model learns from clips with and without pain."
        )
        self.rate_button.setVisible(not labels)
        self.models.show_models(models, self.session.chosen_model)
        self.evaluation.show_evaluation(evaluation, clips)

    def _show_options(self) -> None:
        unfolded = self.fold.isChecked()
        self.options.setVisible(unfolded)
        # Folded choices still apply, so they must not be forgotten.
        changed = " (changed)" * (self.options.changed and not unfolded)
        self.fold.setText(f"{'▾' if unfolded else '▸'} Advanced{changed}")

    def _show_history(self) -> None:
        if self.job is None or not self.job.running:
            listed = self.models.current
            self.curves.show_history({} if listed is None else listed.card.history)

    def _review(self) -> None:
        if (listed := self.models.current) is not None:
            self.session.chosen_model = listed.card.hash
            self.session.models_changed.emit()
            self.session.show("Review")

    def _review_clip(self, model_hash: str, clip_id: int) -> None:
        self.session.chosen_model = model_hash
        self.session.show("Review", clip_id)

    def _delete(self) -> None:
        if (listed := self.models.current) is None:
            return
        question = f"Delete the model {listed.title}, and any report on it? Your ratings stay."
        if messages.ask(self, question, "Delete model"):
            try:
                listed.card.path.unlink(missing_ok=True)
                shutil.rmtree(evaluation_dir(self._study, listed.card), ignore_errors=True)
            except OSError as error:
                say(self.problem, f"The model could not be deleted ({error.strerror}).")
            self.session.models_changed.emit()


def _train(study: Study, **options: Any) -> tuple[str, list[str]]:
    """The new model's hash, and a sentence for each clip left out."""
    problems: list[str] = []
    return train(study, processes=processes_for_fits(), problems=problems, **options).hash, problems


def _evaluate(study: Study, **options: Any) -> tuple[str, list[str]]:
    problems: list[str] = []
    evaluation = evaluate(study, processes=processes_for_fits(), problems=problems, **options)
    assert evaluation is not None  # Only a cluster's other ranks get none.
    return evaluation.metrics["model"], problems


def _device_name() -> str:
    return device_name(choose_device())
