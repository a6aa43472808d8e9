"""Tracking frames from memory, through the recorded or the live path."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from painscope.engine.demo.scene import draw_scene
from painscope.faces import GREY, DecodeOptions, GapReason, track_subject
from painscope.video.footage import Footage
from painscope.video.writing import write_video
from tests.scenes import RATE, track_live


def draw_frames(*actors, size=(480, 270)):
    return list(draw_scene(actors, size, RATE))


def track_file(path, selection=None):
    track, crops = track_subject(Footage(path), selection, list, GREY, DecodeOptions())
    assert len(crops) == track.face.sum()
    return track


def track_frames(frames, selection=None):
    with TemporaryDirectory() as directory:
        return track_file(write_video(Path(directory, "scene.mp4"), frames, RATE), selection)


def follow_subject(frames, is_live=False):
    """Return the x of the subject's face in each frame, NaN in a gap, and the gap reasons."""
    if not is_live:
        track = track_frames(frames)
        return track.transforms[:, 0].real, track.gap_reasons
    results = track_live(frames)
    x = [np.nan if isinstance(result, GapReason) else result.centre.real for result in results]
    return np.array(x), np.array([r if isinstance(r, GapReason) else "" for r in results])
