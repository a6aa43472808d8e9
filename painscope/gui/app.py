"""The Qt application: made once, dressed, and run until its window closes."""

import os
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QLoggingCategory, QObject, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from painscope import __version__
from painscope.gui import messages, theme
from painscope.gui.launch import why_no_window
from painscope.gui.page_classes import load_page_class
from painscope.gui.session import PAGES
from painscope.gui.smoothness import keep_smooth
from painscope.gui.window import MainWindow


def run(study_folder: Path | None, page: str | None) -> None:
    app = create_app()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python cannot handle it inside Qt's loop.
    window = show_window(study_folder, page)
    with ErrorReporter():
        app.exec()
    window.deleteLater()


def show_window(study_folder: Path | None, page: str | None) -> MainWindow:
    window = MainWindow()
    window.show()
    if study_folder is not None:
        window.studies.open(study_folder, page)
    # Loaded while the user looks at the first page, so that the others open without a pause.
    window.session.jobs.call(lambda: [load_page_class(name) for name in PAGES])
    return window


def create_app() -> QApplication:
    # Qt's media player would print each video's path.
    QLoggingCategory.setFilterRules("qt.multimedia*=false")
    qInstallMessageHandler(_explain_failure_to_start)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    app.setApplicationName("Painscope")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("painscope")
    app.setWindowIcon(QIcon(str(theme.RESOURCES / "icon.svg")))
    keep_smooth(app)
    theme.apply()
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply())
    return app


def _explain_failure_to_start(kind: QtMsgType, context: object, text: str) -> None:
    # Qt aborts with a core dump as soon as this returns.
    if kind == QtMsgType.QtFatalMsg:
        print(why_no_window(), file=sys.stderr, flush=True)
        os._exit(1)


class ErrorReporter(QObject):
    """While entered, shows an error that nothing caught, on any thread, in a dialog."""

    _raised = Signal(object)

    def __enter__(self) -> None:
        # Queued also on the window's thread, where the error may come from a paint handler.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._hooks = sys.excepthook, threading.excepthook
        sys.excepthook = lambda kind, error, trace: self._raised.emit(error)
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)

    def __exit__(self, *_: object) -> None:
        sys.excepthook, threading.excepthook = self._hooks

    def _show(self, error: BaseException) -> None:
        messages.show_error(None, error)
