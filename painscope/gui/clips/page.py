"""The Clips page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QSplitter,
    QStackedLayout,
    QWidget,
)

from painscope.gui import importing
from painscope.gui.clips.changes import Changes
from painscope.gui.clips.cut import CutDialog
from painscope.gui.clips.listing import FILTERS, FILTERS_BY_ANSWER, Listing, read_listing
from painscope.gui.clips.pick import PickDialog
from painscope.gui.clips.rest import RestDialog
from painscope.gui.clips.scan import Scan
from painscope.gui.clips.side import SidePanel
from painscope.gui.clips.table import ClipTable
from painscope.gui.jobs import Job
from painscope.gui.page import Page
from painscope.gui.session import Session
from painscope.gui.settings import remember_splitter
from painscope.gui.widgets import (
    Banner,
    EmptyState,
    button,
    column,
    count,
    label,
    named,
    row,
    shortcut,
)
from painscope.study import Clip
from painscope.study.cache import cache_bytes, describe_bytes


class ClipsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.study = session.require_study()
        self.scan = Scan(session, self)
        self.changes = changes = Changes(session, self, self.scan)
        self.listing: Listing | None = None
        self._reading: Job | None = None
        self._measuring: Job | None = None
        self._read_again = False
        self._asked_for: int | None = None

        adding = (
            button("Add videos…", partial(importing.add_videos, session, self)),
            button("Add a folder…", self._add_folder),
            button("Import labels…", partial(importing.import_labels, session, self)),
        )
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.filter = named(QComboBox(), "Filter")
        self.filter.addItems(list(FILTERS))
        # Never remembered: a study opens on this page, perhaps for the next blind rater.
        self.show_ratings = QCheckBox("Show ratings")
        self.missing = Banner("Relink…", changes.relink)
        self.unscanned = Banner("Find faces", self.scan.start)
        self.table = ClipTable(session)
        actions = {
            "Set subject…": self._set_subject,
            "Cut into clips…": self._cut,
            "Choose face…": lambda: self._open(PickDialog),
            "Mark rest face…": lambda: self._open(RestDialog),
            "Remove": lambda: changes.remove(self._clips()),
            "Restore": lambda: changes.restore(self._clips()),
            "Withdraw subject…": lambda: changes.withdraw(self._clips()[0].subject),
        }
        self.side = SidePanel(session, actions)
        self.summary, self.cache_size = label(role="hint"), label(role="hint", wrap=False)
        self.clear_cache = button("Clear cache…", changes.clear_cache)

        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.table)
        splitter.addWidget(self.side)
        splitter.setSizes([780, 420])
        remember_splitter(splitter, "clips")
        top = row(*adding, self.search, self.filter, self.show_ratings)
        bottom = row(self.summary, self.cache_size, self.clear_cache)
        bottom.setStretch(0, 1)
        layout = column(top, self.missing, self.unscanned, splitter, bottom)
        layout.setStretchFactor(splitter, 1)
        self._full = QWidget()
        self._full.setLayout(layout)
        self.empty = EmptyState(
            "Add the study's videos",
            "Drop videos or folders here, or choose them. They stay where they are, and nothing "
            "leaves this computer. A long recording can be cut into clips afterwards.",
            button("Add videos…", adding[0].click, primary=True),
            button("Add a folder…", self._add_folder),
        )
        self._stack = QStackedLayout(self)
        for screen in (EmptyState("", "Reading the study…"), self.empty, self._full):
            self._stack.addWidget(screen)

        self.search.textChanged.connect(self._narrow)
        self.filter.currentIndexChanged.connect(self._narrow)
        self.show_ratings.toggled.connect(self._reveal)
        session.rater_changed.connect(self._conceal)
        self.table.chosen.connect(self._show_selection)
        self.table.doubleClicked.connect(self.side.player.replay)
        self.scan.advanced.connect(self.invalidate)
        # Even while hidden, since new clips need their scan.
        session.clips_changed.connect(self.refresh)
        session.ratings_changed.connect(self.invalidate)
        session.models_changed.connect(self.invalidate)
        shortcut(self, "Ctrl+F", self.search.setFocus)
        shortcut(self, "F2", self.side.buttons["Set subject…"].click)
        shortcut(self, "F5", self.refresh)
        self.side.player.add_shortcuts(self)
        self.setFocusProxy(self.table)
        self._narrow()

    def refresh(self) -> None:
        self._read_again = self._reading is not None
        if self._reading is None:
            read = partial(read_listing, self.study, blind=not self.show_ratings.isChecked())
            self._reading = self.session.jobs.call(read, self, self._show_listing)
            self._reading.finished.connect(self._end_reading)

    def show_clip(self, clip_id: int) -> None:
        self.search.clear()
        self.filter.setCurrentIndex(0)
        self.table.select(clip_id)
        self._asked_for = clip_id if self._reading else None

    def shut_down(self) -> None:
        self.scan.hold()
        self.session.clips_changed.disconnect(self.refresh)
        self._read_again = False
        if self._reading is not None:
            self._reading.abandon()
        self.side.shut_down()

    def _end_reading(self) -> None:
        self._reading = None
        if self._read_again:
            self.refresh()

    def _show_listing(self, listing: Listing) -> None:
        first, self.listing = not self.table.rows, listing
        self._stack.setCurrentWidget(self._full if listing.rows else self.empty)
        self.table.set_rows(listing.rows, listing.titles)
        if self._asked_for is not None:
            self.table.select(self._asked_for)
            self._asked_for = None
        elif first and self.table.shown:
            self.table.selectRow(0)
        self.scan.offer(listing.unscanned, len(listing.rows))
        self.scan.report()
        self._show_banners(listing)
        if self.scan.job is not None:
            self.cache_size.setText("Cache: filling…")
        elif not (self._measuring and self._measuring.running):
            measure = partial(cache_bytes, self.study)
            self._measuring = self.session.jobs.call(measure, self, self._show_cache)

    def _show_banners(self, listing: Listing) -> None:
        lost = f"The video of {count(listing.missing, 'clip')} has moved or is out of reach."
        self.missing.say(f"{lost} The ratings are safe." if listing.missing else "")
        waiting = f"Faces are still to be found in {count(listing.uncached, 'clip')}."
        self.unscanned.say(waiting if listing.uncached and self.scan.job is None else "")

    def _show_cache(self, size: int) -> None:
        text = f"Cache: {describe_bytes(size)}"
        if text != self.cache_size.text():
            self.table.forget_thumbnails()
        self.cache_size.setText(text)
        self.clear_cache.setEnabled(size > 0)

    def _reveal(self, shown: bool) -> None:
        if not shown and self.filter.currentText() in FILTERS_BY_ANSWER:
            self.filter.setCurrentIndex(0)
        self.refresh()

    def _conceal(self) -> None:
        self.show_ratings.setChecked(False)

    def _narrow(self) -> None:
        if self.filter.currentText() in FILTERS_BY_ANSWER:
            self.show_ratings.setChecked(True)
        self.table.narrow(self.search.text(), FILTERS[self.filter.currentText()])

    def _show_selection(self) -> None:
        self.side.show_entries(self.table.entries())
        if self.listing is not None:
            narrowed = self.search.text().strip() or self.filter.currentIndex()
            shown = f" Showing {len(self.table.shown):,}." if narrowed else ""
            self.summary.setText(f"{self.listing.summary}.{shown}")

    def _clips(self) -> list[Clip]:
        return [entry.clip for entry in self.table.entries()]

    def _add_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a folder of videos"):
            importing.add_videos(self.session, self, [Path(folder)])

    def _set_subject(self) -> None:
        self.changes.set_subject(self._clips(), self.listing.subjects if self.listing else [])

    def _cut(self) -> None:
        self._open(partial(CutDialog, rated=bool(self.table.entries()[0].rated.ratings)))

    def _open(self, dialog: Callable[[Session, QWidget, Clip], QDialog]) -> None:
        self.side.player.pause()
        dialog(self.session, self, self._clips()[0]).open()
