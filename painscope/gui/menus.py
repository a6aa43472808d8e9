"""The menu bar. Dialogs are imported when chosen, so that the window appears at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMainWindow, QMenu

from painscope import __version__
from painscope.gui import messages, theme
from painscope.gui.rail import page_keys
from painscope.gui.session import PAGES, Session
from painscope.gui.settings import recent_studies
from painscope.gui.studies import Studies
from painscope.gui.widgets import literal
lazy from painscope.gui import exporting, importing, raters

Key = QKeySequence.StandardKey

_ABOUT = f"""Painscope {__version__}

One pain rating per video clip in, a pain reading for every frame out.

A research tool that reads facial expression, not a medical device. Videos and ratings never \
leave this computer.

Free software under the MIT licence. The method is RGMIL (Du et al., NeurIPS 2023)."""

_KEYS = """Wherever a video plays
    Space: play or pause.  R: replay.  M: mute.  − and +: speed.
    ← and →: one frame; with Shift, one second.

Rate
    Number keys: rate the clip (T for ten).  X: cannot rate.
    N: note.  S: skip.  U, Backspace or Ctrl+Z: undo.

Review
    P and Shift+P: next and previous peak.
    Page Down and Page Up: next and previous clip.
    Z and Shift+Z: zoom in and out.  A: the whole clip.

Ctrl+1 to Ctrl+5 go to the five pages."""


def add_menus(window: QMainWindow, session: Session, studies: Studies) -> None:
    needing_study: list[QAction] = []

    def add_dialog(menu: QMenu, text: str, show: Callable[[], object], keys: str = "") -> None:
        needing_study.append(_add(menu, text, show, keys))

    # Each dialog is behind a lambda, so that its lazy import resolves on the first click.
    file = window.menuBar().addMenu("&File")
    _add(file, "&New study…", studies.create, Key.New)
    _add(file, "&Open study…", studies.choose, Key.Open)
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_list_recent, recent, studies))
    _add(file, "Open the &demonstration", studies.open_demonstration)
    needing_study.append(_add(file, "&Close study", studies.close, "Ctrl+W"))
    file.addSeparator()
    add_dialog(file, "&Add videos…", lambda: importing.add_videos(session, window), "Ctrl+I")
    add_dialog(file, "Import &labels…", lambda: importing.import_labels(session, window), "Ctrl+L")
    add_dialog(file, "&Export…", lambda: exporting.export_dialog(session, window), "Ctrl+E")
    file.addSeparator()
    _add(file, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    raters_menu = window.menuBar().addMenu("&Raters")
    _add(raters_menu, "&Change rater…", partial(_change_rater, window, session))
    raters_menu.addSeparator()
    add_dialog(raters_menu, "A&greement…", lambda: raters.show_agreement(session, window))
    add_dialog(
        raters_menu, "A&djudicate disagreements…", lambda: raters.show_adjudication(session, window)
    )
    add_dialog(
        raters_menu, "&Merge ratings from a copy…", lambda: raters.merge_copy(session, window)
    )
    add_dialog(raters_menu, "Audit &trail…", lambda: raters.show_audit(session, window))

    _add_view_menu(window, session)
    help_menu = window.menuBar().addMenu("&Help")
    _add(help_menu, "&Keyboard shortcuts", partial(messages.tell, window, _KEYS), "F1")
    about = _add(help_menu, "&About Painscope", partial(messages.tell, window, _ABOUT))
    about.setMenuRole(QAction.MenuRole.AboutRole)

    def enable() -> None:
        for action in needing_study:
            action.setEnabled(session.study is not None)

    session.study_opened.connect(enable)
    enable()


def _add_view_menu(window: QMainWindow, session: Session) -> None:
    view = window.menuBar().addMenu("&View")
    for name in PAGES:
        _add(view, name, partial(session.show, name), page_keys(name))
    view.addSeparator()
    looks, group = view.addMenu("&Appearance"), QActionGroup(window)
    for look in theme.APPEARANCES:
        action = group.addAction(_add(looks, f"&{look}", partial(theme.choose, look)))
        action.setCheckable(True)
        action.setChecked(look == theme.appearance())

    def toggle_full_screen() -> None:
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    _add(view, "&Full screen", toggle_full_screen, "F11")


def _add(
    menu: QMenu, text: str, run: Callable[[], object], keys: str | Key | QKeySequence = ""
) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: run())
    return action


def _list_recent(menu: QMenu, studies: Studies) -> None:
    menu.clear()
    for folder in recent_studies():
        _add(menu, literal(str(folder)), partial(studies.open, folder))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def _change_rater(window: QMainWindow, session: Session) -> None:
    name, given = QInputDialog.getText(window, "Change rater", "Your name:", text=session.rater)
    if given:
        session.rater = name
