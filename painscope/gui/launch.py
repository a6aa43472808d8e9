"""Opening the window, or saying why it cannot open. Importing this loads no Qt."""

import os
import sys
from pathlib import Path

lazy from PySide6 import QtWidgets

from painscope.errors import PainscopeError
from painscope.qt_libraries import install_line, missing_packages
lazy from painscope.gui.app import run

_NO_DISPLAY = (
    "The window needs a display and none can be reached; run Painscope on a desktop, "
    "or use the commands that painscope --help lists."
)


def open_window(study_folder: Path | None = None, page: str | None = None) -> None:
    """Show the window until the user closes it."""
    check_display()
    run(study_folder, page)


def check_display() -> None:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise PainscopeError(_NO_DISPLAY)
    try:
        _ = QtWidgets  # Resolves the lazy import.
    except ImportError as error:
        fallback = f"The window cannot load Qt ({error}); reinstall Painscope."
        raise PainscopeError(why_no_window(fallback)) from error


def why_no_window(otherwise: str = _NO_DISPLAY) -> str:
    if missing := missing_packages():
        return f"The window needs system libraries; install them with: {install_line(missing)}"
    return otherwise
