"""The demonstration study: its clips, their labels, a model, and a video for the monitor."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
from platformdirs import user_data_path

from painscope.engine.demo.scene import TOP_LEVEL, Actor, draw_scene
from painscope.errors import PainscopeError
from painscope.files import replacing
from painscope.learning.recipe import RECIPES
from painscope.progress import SILENT, OnProgress, Reporter
from painscope.study import Study, is_study
from painscope.study.adding import NewClip, add_clips
from painscope.study.ratings import Rating, import_ratings
from painscope.video.footage import Footage
from painscope.video.sources import fingerprint
from painscope.video.writing import write_video
lazy from painscope.engine.models import study_models
lazy from painscope.engine.training import train

PEOPLE = 14
STEPS = 300  # Cartoons are learnt in far fewer steps than faces, and a newcomer is waiting.
MONITOR_VIDEO = "try the monitor.mp4"
_RATER = "synthetic"
_RATE = 15
MONITOR_RATE = 20
_NOTICE_FILE = "SYNTHETIC.txt"
_NOTICE = """\
This is Painscope's demonstration study. Its faces are cartoons, and its labels come from the
program that drew them. A model trained on it says nothing about real people.
"""


def make_demo(
    folder: Path | str | None = None,
    *,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Study:
    """Draw and train the demonstration study, or as much of it as `folder` still lacks."""
    reporter = Reporter(progress, cancel)
    study = _claim(Path(folder or user_data_path("painscope", appauthor=False) / "demo"))
    if not study.clips():
        add_cartoon_clips(study, PEOPLE, reporter=reporter)
    if not (study.folder / MONITOR_VIDEO).exists():
        _draw_monitor_video(study.folder / MONITOR_VIDEO, reporter)
    if not study_models(study):
        train(
            study, recipe=replace(RECIPES["default"], steps=STEPS), progress=progress, cancel=cancel
        )
    return study


def _claim(folder: Path) -> Study:
    """The demonstration's own study. A folder with anything else in it is left alone."""
    if not (folder / _NOTICE_FILE).is_file():
        if folder.is_file() or any(not entry.name.startswith(".") for entry in folder.glob("*")):
            raise PainscopeError(
                f"{folder} holds other files than the demonstration; name a new or empty folder."
            )
        with replacing(folder / _NOTICE_FILE) as partial:
            partial.write_text(_NOTICE)
    study = Study.open(folder) if is_study(folder) else Study.create(folder, synthetic=True)
    if not study.synthetic:
        raise PainscopeError(f"{folder} holds a real study; name a new or empty folder.")
    return study


def add_cartoon_clips(
    study: Study, people: int, frames: int = 3 * _RATE, reporter: Reporter = SILENT
) -> None:
    """One rated clip of each level for each person, with every frame's true level."""
    entries: list[NewClip] = []
    peaks = []
    for person in range(people):
        random = np.random.default_rng(person)
        # In a shuffled order, so that a clip's name does not give its level away to a rater.
        for take, peak in enumerate(random.permutation(TOP_LEVEL + 1).tolist(), start=1):
            reporter.update("Drawing cartoon clips", len(entries), people * (TOP_LEVEL + 1))
            subject = f"cartoon{person + 1:02}"
            path = study.folder / "videos" / f"{subject}_take{take}.mp4"
            levels = _wince(peak, frames, random)
            if not path.exists():
                write_video(
                    path, draw_scene([Actor(person, levels)], (400, 300), _RATE, take), _RATE
                )
            truth = levels.round().astype(int)
            entries.append(NewClip(Footage(path), fingerprint(path), subject, frame_truth=truth))
            peaks.append(peak)
    reporter.update("Drawing cartoon clips", 1, 1)
    with study.transaction():
        clips = add_clips(study, entries).clips
        ratings = [Rating(c.id, _RATER, peak) for c, peak in zip(clips, peaks, strict=True) if c]
        import_ratings(study, ratings, "the demonstration")


def _wince(peak: int, frames: int, random: np.random.Generator) -> np.ndarray:
    """Levels that rise from rest to about `peak`, hold, and fall again."""
    shares = random.uniform(0.1, 0.3) + np.cumsum([0, *random.uniform(0.15, 0.25, 3)])
    height = max(0.0, peak + random.uniform(-0.15, 0.15))
    return np.interp(np.linspace(0, 1, frames), shares, [0, height, height, 0])


def _draw_monitor_video(path: Path, reporter: Reporter) -> None:
    """Someone outside the study rests, winces, is in lasting pain, and is hidden by a visitor."""
    time_s = np.arange(36 * MONITOR_RATE) / MONITOR_RATE
    levels = np.interp(time_s, [6, 7, 8, 9, 11, 13, 18, 21], [0, 1.2, 1.2, 0, 0, 3, 2.8, 0])
    passing = (time_s > 24) & (time_s < 33)
    visitor_x = np.interp(time_s, [24, 26.5, 30.5, 33], [1.3, 0.52, 0.48, -0.3])
    visitor = Actor(PEOPLE + 3, np.where(passing, 0, np.nan), x=visitor_x, y=0.52, height=0.85)
    pictures = draw_scene([Actor(PEOPLE, levels), visitor], (640, 360), MONITOR_RATE)

    def reported() -> Iterator[np.ndarray]:
        for done, picture in enumerate(pictures, start=1):
            reporter.update("Drawing a video for the monitor", done, len(time_s))
            yield picture

    write_video(path, reported(), MONITOR_RATE)
