"""How soon the window appears, how soon the next clip does, and the event loop's longest stalls.

python -m tests.benchmarks.window [--videos FOLDER --labels TABLE] [--quick]

Without a folder it draws cartoon clips. With no display, run it under xvfb-run.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
lazy import numpy as np

from painscope.gui.app import create_app, show_window
lazy from painscope.gui import importing
lazy from painscope.learning.recipe import RECIPES
lazy from painscope.study import Study

UNTIL_FIRST_PAINT = """
import os
from painscope.__main__ import main
from painscope.gui.welcome import Welcome
Welcome.paintEvent = lambda *_: os._exit(0)
main()
"""
DRAW_CARTOONS = """
import sys
from painscope.engine.demo.study import add_cartoon_clips
from painscope.engine.exporting import export_study
from painscope.study import Study
study = Study.create(sys.argv[1], synthetic=True)
add_cartoon_clips(study, int(sys.argv[2]))
export_study(study, "ratings", study.folder / "labels.csv")
"""


def process_seconds(code):
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(3))


def spin(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until(condition):
    while not condition():
        spin(0.01)


@contextmanager
def stalls(name):
    """Prints the longest time for which the event loop did not get to a 2 ms timer."""
    beats = [time.perf_counter()]
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    yield
    spin(0.05)
    heart.stop()
    gaps = [later - earlier for earlier, later in pairwise(beats)]
    print(
        f"{name}: longest stall {max(gaps) * 1000:.0f} ms, "
        f"{sum(gap > 0.1 for gap in gaps)} over 100 ms, in {beats[-1] - beats[0]:.1f} s",
        flush=True,
    )


class NextClipTimer(QObject):
    """From a key press until the next clip's first frame has been painted."""

    def __init__(self, page):
        super().__init__()
        self.page, self.delays, self.rated = page, [], None
        page.desk.player.view.installEventFilter(self)

    def eventFilter(self, view, event):
        moved_on = self.rated not in (None, self.page.clip) and view.pixels is not None
        if event.type() == QEvent.Type.Paint and moved_on:
            self.rated = None
            QTimer.singleShot(0, lambda: self.delays.append(time.perf_counter() - self.pressed))
        return False

    def run(self, name, clips, labels):
        self.delays = []
        for done in range(1, clips + 1):
            until(self.page.guard.seen)
            self.rated, self.pressed = self.page.clip, time.perf_counter()
            QTest.keyClick(self.page, str(labels[self.rated.id]))
            until(lambda done=done: len(self.delays) == done)
        median, worst = statistics.median(self.delays) * 1000, max(self.delays) * 1000
        print(f"{name}: median {median:.0f} ms, worst {worst:.0f} ms, of {clips}", flush=True)


def an_hour_of(curve):
    """The curve's model on a jagged hour at 30 frames a second, with 1,000 short gaps."""
    random, frames = np.random.default_rng(0), 108_000
    time_s = np.arange(frames) / 30
    drive = 3 * np.sin(time_s / 7) * np.sin(time_s / 53) + random.normal(0, 0.2, frames)
    probabilities = 1 / (1 + np.exp(-5 * (drive[:, None] - np.arange(3) - 0.5)))
    probabilities[random.integers(0, frames - 9, (1000, 1)) + np.arange(9)] = np.nan
    weights = np.exp(3 * probabilities)
    return replace(
        curve,
        time_s=time_s,
        boxes=np.zeros((frames, 4)),
        probabilities=probabilities,
        intensity=probabilities.sum(axis=1),
        weights=weights / np.nansum(weights, axis=0),
    )


def pan(timeline):
    """Drag the curve at every zoom, from the whole hour down to a few seconds."""
    surface, left = timeline.intensity.viewport(), Qt.MouseButton.LeftButton
    timeline.set_time(1800)
    for _ in range(10):
        QTest.mousePress(surface, left, pos=QPoint(800, 30))
        for x in range(790, 600, -10):
            QTest.mouseMove(surface, QPoint(x, 30))
            spin(0.012)
        QTest.mouseRelease(surface, left, pos=QPoint(600, 30))
        timeline.zoom(2)


def use_the_window(folder, videos, labels, quick):
    app = create_app()
    with stalls("Loading the pages behind the welcome screen"):
        window = show_window(None, None)
        until(lambda: not window.session.jobs.running)
    window.resize(1366, 768)
    window.activateWindow()
    session = window.session

    if quick:
        RECIPES["default"] = replace(RECIPES["default"], steps=200)
    with stalls("Opening a study"):
        window.studies.open(Study.create(folder).folder)
        until(lambda: session.study and not session.jobs.running)
    with stalls("Importing and finding faces"):
        for add, source in ((importing.add_videos, [videos]), (importing.import_labels, labels)):
            add(session, window, source)
            until(lambda: (dialog := app.activeModalWidget()) and dialog.go.isEnabled())
            app.activeModalWidget().go.click()
            spin(0.5)
            until(lambda: not session.jobs.running)
    given = session.study.labels()
    turns = min(20, len(given) // 2 - 1)

    session.rater = "benchmark"
    with stalls("Rating"):
        window.show_page("Rate")
        next_clip = NextClipTimer(window.pages["Rate"])
        next_clip.run("Next clip", turns, given)
    with stalls("Training"):
        window.show_page("Train")
        train = window.pages["Train"]
        spin(0.1)
        train.train_button.click()
        until(lambda: train.curves.lines["loss"].getData()[0] is not None)
        window.show_page("Rate")
        next_clip.run("Next clip during training", turns, given)
        window.show_page("Train")
        until(lambda: not train.job.running)
    with stalls("Opening Review"):
        window.show_page("Review")
        reading = window.pages["Review"].reading
        until(lambda: reading.curves and not session.jobs.running)
    hour = an_hour_of(reading.curves[0])
    with stalls("Panning and zooming an hour's curve, with a second overlaid"):
        reading.timeline.show_curves([hour, hour])
        spin(0.05)
        pan(reading.timeline)
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--quick", action="store_true", help="few clips and a short training")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PAINSCOPE_SETTINGS"] = scratch
        window_s, torch_s = process_seconds(UNTIL_FIRST_PAINT), process_seconds("import torch")
        print(f"Window painted: {window_s:.2f} s; import torch: {torch_s:.2f} s", flush=True)
        videos, labels = arguments.videos, arguments.labels
        if videos is None:
            # In another process, so that this one still has its heavy imports to come.
            drawn, people = Path(scratch, "drawn"), "4" if arguments.quick else "12"
            subprocess.run([sys.executable, "-c", DRAW_CARTOONS, drawn, people], check=True)
            videos, labels = drawn / "videos", drawn / "labels.csv"
        use_the_window(Path(scratch, "study"), videos, labels, arguments.quick)


if __name__ == "__main__":
    main()
