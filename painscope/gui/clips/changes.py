"""The changes that the Clips page makes: ask, change the study in the background, announce."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QInputDialog, QWidget

from painscope.engine import withdrawing
from painscope.engine.relinking import Relinked, relink
from painscope.errors import PainscopeError
from painscope.gui import messages
from painscope.gui.clips.scan import Scan
from painscope.gui.job_views import JobDialog
from painscope.gui.session import Session
from painscope.gui.widgets import count
from painscope.study import Clip, editing
from painscope.study.cache import clear_cache


class Changes:
    def __init__(self, session: Session, page: QWidget, scan: Scan) -> None:
        self._session, self._page, self._scan = session, page, scan
        self._study = session.require_study()

    def set_subject(self, clips: list[Clip], subjects: list[str]) -> None:
        def save(subject: str) -> None:
            said = f"{count(len(clips), 'clip')} set to {subject.strip()}."
            self._edit(editing.set_subjects, {clip.id: subject for clip in clips}, said)

        dialog = QInputDialog(self._page)
        dialog.setWindowTitle("Set subject")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        prompt = f"Who is in {count(len(clips), 'clip')}? Choose, or type a new code."
        if (people := len({clip.subject for clip in clips})) > 1:
            prompt += f"\nThey now have {people:,} different subjects, and will all have this one."
        dialog.setLabelText(prompt)
        dialog.setComboBoxItems(subjects)
        dialog.setComboBoxEditable(True)
        dialog.setTextValue(clips[0].subject)
        for box in dialog.findChildren(QComboBox):
            box.setCompleter(None)  # type: ignore[arg-type]  # It would turn a new P1 into P10.
        dialog.textValueSelected.connect(save)
        dialog.open()

    def remove(self, clips: list[Clip]) -> None:
        said = f"Removed {count(len(clips), 'clip')}. To restore, choose the filter Removed or cut."
        self._edit(editing.remove_clips, [clip.id for clip in clips], said)

    def restore(self, clips: list[Clip]) -> None:
        said = f"Restored {count(len(clips), 'clip')}."
        self._edit(editing.restore_clips, [clip.id for clip in clips], said)

    def relink(self) -> None:
        def report(relinked: Relinked) -> None:
            self._session.clips_changed.emit()
            self._session.announced.emit(relinked.summary())
            messages.show_problems(self._page, relinked.summary(), relinked.problems())

        prompt, near = "Choose the folder that now holds the videos", str(self._study.folder.parent)
        if folder := QFileDialog.getExistingDirectory(self._page, prompt, near):
            work = partial(relink, self._study, Path(folder))
            JobDialog(self._session.jobs.start("Relinking", work, self._page, report), self._page)

    def withdraw(self, subject: str) -> None:
        def confirm(question: str) -> None:
            if messages.ask(self._page, question, "Withdraw and erase"):
                work = partial(withdrawing.withdraw, self._study, subject)
                self._erase(
                    "Withdrawing", work, lambda done: messages.tell(self._page, done.summary())
                )

        self._require_idle()
        self._session.jobs.call(
            partial(withdrawing.question, self._study, subject), self._page, confirm
        )

    def clear_cache(self) -> None:
        self._require_idle()
        question = (
            "Clear the cache? Ratings and models stay. Faces are found again when next needed, "
            "which takes as long as it did the first time."
        )
        if messages.ask(self._page, question, "Clear"):
            self._erase("Clearing the cache", partial(clear_cache, self._study), lambda _: None)

    def _edit(self, change: Callable[..., object], argument: object, said: str) -> None:
        def announce(_: object) -> None:
            self._session.clips_changed.emit()
            self._session.announced.emit(said)

        self._session.jobs.call(partial(change, self._study, argument), self._page, announce)

    def _require_idle(self) -> None:
        # A job that is still running would write the erased files again.
        running = self._session.jobs.running
        if busy := [job.title for job in running if job.title and job is not self._scan.job]:
            raise PainscopeError(f"{busy[0]} is still running; wait for it or cancel it first.")

    def _erase(self, title: str, erase: Callable[[], Any], then: Callable[[Any], object]) -> None:
        session, scanning = self._session, self._scan.hold()

        def work(**_: object) -> Any:
            if scanning is not None:
                scanning.wait()
            return erase()

        job = session.jobs.start(title, work, self._page, then)
        # Also after an error, since some of it may be gone by then.
        job.finished.connect(self._scan.release)
        for changed in (session.clips_changed, session.ratings_changed, session.models_changed):
            job.finished.connect(changed)
        JobDialog(job, self._page)
