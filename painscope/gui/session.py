"""What the pages share: the open study, the rater, and word of what has changed."""

from typing import Literal, get_args

from PySide6.QtCore import QObject, Signal

from painscope.errors import PainscopeError
from painscope.gui.jobs import Jobs
from painscope.gui.settings import settings
lazy from painscope.study import Study

PageName = Literal["Clips", "Rate", "Train", "Review", "Monitor"]
PAGES: tuple[PageName, ...] = get_args(PageName)


class Session(QObject):
    """Whoever changes the study emits the matching signal, on the window's thread."""

    #: Another study is open, or none is.
    study_opened = Signal()
    clips_changed = Signal()
    ratings_changed = Signal()
    models_changed = Signal()
    rater_changed = Signal()
    #: A page's name, and the id of the clip to show there or None.
    show_requested = Signal(str, object)
    #: A line for the status bar.
    announced = Signal(str)

    def __init__(self, study: Study | None = None) -> None:
        super().__init__()
        self.study = study
        self.jobs = Jobs(self)
        self._rater = str(settings().value("rater", ""))
        #: The hash of the model that Review shows; the newest stands in for one not found.
        self.chosen_model = ""

    def open(self, study: Study | None) -> None:
        self.study, self.chosen_model = study, ""
        self._sign_changes()
        self.study_opened.emit()

    def require_study(self) -> Study:
        if self.study is None:
            raise PainscopeError("No study is open; create or open one from the File menu.")
        return self.study

    @property
    def rater(self) -> str:
        """The name that this person's ratings and edits carry; empty until they give one."""
        return self._rater

    @rater.setter
    def rater(self, name: str) -> None:
        self._rater = " ".join(name.split())
        settings().setValue("rater", self._rater)
        self._sign_changes()
        self.rater_changed.emit()

    def _sign_changes(self) -> None:
        if self.study is not None and self._rater:
            self.study.actor = self._rater

    def show(self, page: PageName, clip_id: int | None = None) -> None:
        self.show_requested.emit(page, clip_id)
