"""The Monitor page: the form that starts a session, then the session itself."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedLayout

from painscope.engine.monitoring.clips import add_saved_videos
from painscope.engine.monitoring.monitor import Monitor
from painscope.engine.monitoring.status import Summary
from painscope.gui import messages
from painscope.gui.jobs import Job, Jobs
from painscope.gui.monitor.alarm import Alarm
from painscope.gui.monitor.dashboard import Dashboard
from painscope.gui.monitor.form import Choices, SetupForm
from painscope.gui.page import Page
from painscope.gui.session import Session
from painscope.study import Study
from painscope.study.adding import Added
lazy from painscope.engine.models import model_warnings

_SILENT = "This computer has no sound output, so alerts may not be heard."


class MonitorPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.alarm = Alarm(self)
        self.form = SetupForm(session, self.alarm)
        self.dashboard: Dashboard | None = None
        self._jobs = Jobs(self)  # Its own, since opening another study must not stop the watch.
        self._job: Job | None = None
        self._videos: tuple[Path, ...] = ()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.form)
        self.form.start_requested.connect(self._prepare)
        self.alarm.sounded.connect(self._call_attention)
        for changed in (session.study_opened, session.models_changed, session.clips_changed):
            changed.connect(self.invalidate)

    def refresh(self) -> None:
        self.form.refresh()

    def busy(self) -> str:
        return "Monitoring" if self.dashboard and self.dashboard.running else ""

    def shut_down(self) -> None:
        self._jobs.stop()

    def _prepare(self) -> None:
        if not self._jobs.running:
            work = partial(_prepared, self.form.choices(), self.session.study)
            self._jobs.call(work, self, self._start)

    def _start(self, prepared: tuple[Monitor, list[str]]) -> None:
        monitor, warnings = prepared
        warnings += [] if self.alarm.audible else [_SILENT]
        self._videos = ()
        self.dashboard = dashboard = Dashboard(monitor, self.alarm, warnings)
        self._stack.addWidget(dashboard)
        self._stack.setCurrentWidget(dashboard)
        dashboard.marker.setFocus()
        self._job = self._jobs.start("", monitor.run, self, self._ended, self._failed)
        self._job.finished.connect(self._leave_if_never_started)
        # A computer may have no sound, so the alert must also be seen from any other page.
        dashboard.pain_alerted.connect(lambda: self.session.show("Monitor"))
        dashboard.stop_requested.connect(self._job.cancel)
        dashboard.closed.connect(self._back_to_form)
        dashboard.add_requested.connect(self._add_videos)

    def _ended(self, summary: Summary) -> None:
        assert self.dashboard is not None
        self._videos = summary.videos
        self.dashboard.finish(str(summary))
        self.dashboard.add_button.setVisible(bool(summary.videos))
        messages.show_problems(self, "Monitoring ended with a problem.", summary.problems)

    def _failed(self, error: Exception) -> None:
        assert self.dashboard is not None
        if self.dashboard.monitor.status.frame is not None:
            self.dashboard.finish(
                f"Monitoring failed. What was read is in {self.dashboard.monitor.out}."
            )
            self.alarm.sound(False)
        messages.show_error(self, error)

    def _leave_if_never_started(self) -> None:
        if self.dashboard and self.dashboard.running:
            self._back_to_form()

    def _back_to_form(self) -> None:
        assert self.dashboard is not None
        self._stack.setCurrentWidget(self.form)
        self.dashboard.deleteLater()
        self.dashboard = None

    def _call_attention(self, pain: bool) -> None:
        if not self.isVisible():
            self.session.announced.emit(f"{'PAIN' if pain else 'Technical'} alert: see Monitor.")

    def _add_videos(self) -> None:
        assert self.dashboard is not None
        monitor = self.dashboard.monitor
        videos = self._videos or monitor.status.videos
        work = partial(add_saved_videos, self.session.require_study(), videos, monitor.subject)
        self.session.jobs.start("Adding video to the study", work, self, self._added)

    def _added(self, added: Added) -> None:
        self.session.clips_changed.emit()
        self.session.announced.emit(f"Clips added to the study, ready to rate: {added.new}.")
        messages.show_problems(self, "Some video was not added.", added.notes + added.problems)


def _prepared(choices: Choices, study: Study | None) -> tuple[Monitor, list[str]]:
    monitor = Monitor(choices.card.path, choices.source, choices.out, choices.options)
    warnings = model_warnings(study, monitor.card) if study else []
    if monitor.card.trained_on(monitor.subject):
        warnings.append("The model was trained on this subject.")
    return monitor, warnings
