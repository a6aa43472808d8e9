"""Helpers that tests share."""

import os
import time

import numpy as np

from painscope.engine.demo.scene import Actor, draw_scene
from painscope.errors import PainscopeError
from painscope.video.writing import write_video
lazy from painscope.models.card import ModelCard
lazy from painscope.predictions.curve import Curve
lazy from painscope.study import Study
lazy from painscope.study.adding import NewClip, add_clips
lazy from painscope.video.footage import Footage
lazy from painscope.video.sources import fingerprint


def face_video(path, levels, person=0, size=(320, 240), rate=25, seed=0, **place):
    """One cartoon person at `levels` (0 to 3 for each frame, NaN while absent), as .mp4 or .mkv.

    `place` is an Actor's x, y and height.
    """
    return scene_video(path, [Actor(person, levels, **place)], size, rate, seed)


def scene_video(path, actors, size=(480, 270), rate=25, seed=0):
    """Several Actors in one picture, the later ones in front."""
    return write_video(path, draw_scene(actors, size, rate, seed), rate)


def faceless_video(path, frames=20, size=(320, 240), rate=25):
    return face_video(path, np.full(frames, np.nan), size=size, rate=rate)


def stand_in_study(folder, subjects, scale="pain4"):
    """A study with a clip for each of `subjects`, whose files hold a few bytes and no video."""
    study = Study.create(folder / "study", scale)
    add_stand_ins(study, {f"videos/{who}-{at}.mp4": who for at, who in enumerate(subjects)})
    return study


def add_stand_ins(study, subjects):
    """Add files, by path from the study's parent folder, making those that do not exist."""
    for name in subjects:
        path = study.folder.parent / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(name)
    return add_files(study, {study.folder.parent / name: who for name, who in subjects.items()})


def add_files(study, subjects):
    """Add videos, given as subject by path, without scanning them."""
    return add_clips(study, [NewClip(Footage(p), fingerprint(p), s) for p, s in subjects.items()])


def tiny_video(path, frames=3):
    """A few frames of noise that differ from file to file, where no face is needed."""
    random = np.random.default_rng(list(str(path).encode()))
    return write_video(path, random.integers(0, 255, (frames, 32, 32, 3), np.uint8), 25)


def drawn_curve(levels, time_s=None, **fields):
    """A curve that reads `levels` (0 to 3, None for a gap), at 10 frames a second by default."""
    level = np.array(levels, float)[:, None]
    probabilities = (np.where(level >= [1, 2, 3], 0.9, 0.1) + 0 * level).astype(np.float32)
    card = ModelCard(
        scale="pain4",
        level_names=["none", "mild", "moderate", "severe"],
        label_kind="observer",
        recipe={},
        seed=0,
        created="2027-01-01T00:00:00+00:00",
        versions={"torch": "2"},
        device="cpu",
        synthetic=True,
        clips=0,
        salt="",
        subject_codes=[],
        video_codes=[],
        validation={},
        verdict="Trained on synthetic faces.",
        trusted=False,
        hash="0123abcd",
    )
    drawn = {
        "video": "a.mp4",
        "subject": "P1",
        "time_s": np.arange(len(level)) / 10 if time_s is None else np.array(time_s, float),
        "boxes": np.array([8, 8, 24, 24]) + 0 * level,
        "gap_reason": np.where(np.isnan(level[:, 0]), "no_face", ""),
        "probabilities": probabilities,
        "intensity": probabilities.sum(axis=1),
        "weights": probabilities / np.nansum(probabilities, axis=0, dtype=np.float64),
        "rest": "auto",
        "model": card,
        "trained_on": False,
    }
    return Curve(**drawn | fields)


def busy_until_stopped(reporter):
    while True:
        reporter.update("Waiting", 0, None)
        time.sleep(0.01)


def refuse(reporter):
    raise PainscopeError("No good.")


def crash(reporter):
    os._exit(1)
