"""What the main window asks of each of its pages."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from painscope.gui.session import Session


class Page(QWidget):
    """Built on its first visit.

    Clips, Rate, Train and Review are built afresh for each study, so they always have one.
    Monitor lasts as long as the window, with or without a study.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale = True

    def invalidate(self) -> None:
        """Refresh now if on screen, else when next shown. Connect the session's signals here."""
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self.invalidate()

    def refresh(self) -> None:
        """Read the study again."""

    def show_clip(self, clip_id: int) -> None:
        """Answer `Session.show`. The page is already on screen."""

    def busy(self) -> str:
        """What closing would cut short, such as "Monitoring"; jobs are asked about anyway."""
        return ""

    def shut_down(self) -> None:
        """Stop this page's threads and release its files, before it is deleted."""
