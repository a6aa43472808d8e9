from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from PIL import ImageColor

from painscope.errors import PainscopeError
from painscope.export.overlay import write_overlay
from painscope.export.timeline import write_timeline
from painscope.palette import GAP_COLOUR, level_colour
from painscope.video.footage import Footage
from painscope.video.sources import open_recording
from tests.support import drawn_curve, tiny_video

LEVELS = [0, 0, None, 3, 3]


def test_a_timeline_names_the_clip_and_carries_the_verdict(tmp_path):
    curve = drawn_curve(LEVELS, subject=r"$\x$ <b>", trained_on=True)
    write_timeline(tmp_path / "t.svg", curve)
    text = " ".join(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())
    for part in (
        curve.subject,
        curve.model.verdict,
        "trained on this subject",
        "not read: no face",
    ):
        assert part in text

    write_timeline(tmp_path / "t.png", curve)
    pixels = cv2.imread(str(tmp_path / "t.png"))[..., ::-1]
    share = [(pixels == ImageColor.getrgb(level_colour(n))).all(axis=2).mean() for n in (2, 3)]
    assert share[1] > 10 * share[0]  # Level 2 is only in the legend.


def test_the_video_shows_each_frames_own_reading(tmp_path):
    source = tiny_video(tmp_path / "a.mp4", 7)
    write_overlay(tmp_path / "out.mp4", Footage(source, 0.08), drawn_curve(LEVELS))
    with open_recording(tmp_path / "out.mp4") as recording:
        frames = [(frame.time_s, frame.rgb[740, 20]) for frame in recording.frames()]
    assert [time_s for time_s, _ in frames] == pytest.approx([0, 0.04, 0.08, 0.12, 0.16])
    banners = [GAP_COLOUR if level is None else level_colour(level) for level in LEVELS]
    assert np.allclose([c for _, c in frames], [ImageColor.getrgb(b) for b in banners], atol=12)


def test_a_video_shorter_than_its_curve_writes_nothing(tmp_path):
    source = tiny_video(tmp_path / "a.mp4", 2)
    with pytest.raises(PainscopeError, match="lost frames"):
        write_overlay(tmp_path / "out.mp4", Footage(source), drawn_curve(LEVELS))
    assert list(tmp_path.iterdir()) == [source]
