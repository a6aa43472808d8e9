"""Finding a face, and saying why a frame has none."""

import cv2
import numpy as np
import pytest

from painscope.engine.demo.scene import Actor
from tests import scenes
from tests.faces.support import draw_frames, follow_subject, track_file, track_frames


def test_a_face_that_returns_elsewhere_is_read_from_its_first_frame():
    levels = np.repeat([0, np.nan, 0], [15, 32, 20])
    track = track_frames(draw_frames(Actor(0, levels, x=np.repeat([0.3, 0.7], [30, 37]))))
    assert track.gap_reasons.tolist() == np.where(np.isnan(levels), "no_face", "").tolist()


def test_an_empty_room_and_noise_have_no_face():
    noise = np.random.default_rng(0).integers(0, 255, (12, 120, 160, 3), np.uint8)
    for frames in (draw_frames(Actor(0, np.full(30, np.nan))), list(noise)):
        track = track_frames(frames)
        assert set(track.gap_reasons) == {"no_face"} and track.person_count == 0


def test_a_black_frame_is_a_dark_gap():
    frames = draw_frames(Actor(0, np.zeros(30)))
    frames[10:20] = [np.zeros_like(frames[0])] * 10
    assert track_frames(frames).gap_reasons.tolist() == [""] * 10 + ["dark"] * 10 + [""] * 10


@pytest.mark.parametrize("frame_count", [1, 2, 5])
def test_a_very_short_clip_is_read(frame_count):
    assert track_frames(draw_frames(Actor(0, np.zeros(frame_count)))).face.all()


@pytest.mark.parametrize("degrees", [40, -90, 135, 180])
def test_a_rotated_face_is_found_with_its_orientation(degrees):
    matrix = cv2.getRotationMatrix2D((200, 200), degrees, 1)
    frames = draw_frames(Actor(2, np.zeros(12), height=0.5), size=(400, 400))
    track = track_frames([cv2.warpAffine(frame, matrix, (400, 400)) for frame in frames])
    errors = np.angle(track.transforms[:, 1] * np.exp(1j * np.radians(degrees)), deg=True)
    assert np.abs(errors).max() < 15


@pytest.mark.parametrize("name", ["upside_down.mp4", "upside_down_other.mp4"])
def test_a_real_face_upside_down_is_not_taken_for_an_upright_one(shared, name):
    axes = track_file(shared / "lab-files/videos" / name).transforms[:, 1]
    assert (np.abs(np.angle(axes, deg=True)) > 160).all()


@pytest.mark.parametrize(
    ("damage", "reasons"),
    [("eyes", {"covered", "no_face"}), ("mouth", {"covered", "no_face"}), ("blur", {"blurred"})],
)
def test_a_covered_or_blurred_face_is_a_gap(damage, reasons):
    frames = draw_frames(Actor(1, np.zeros(45)))
    for frame in frames[15:25]:
        if damage == "blur":
            frame[:] = cv2.GaussianBlur(frame, (0, 0), 8)
        else:
            frame[slice(110, 165) if damage == "eyes" else slice(175, 260), 150:330] = 150
    track = track_frames(frames)
    assert np.flatnonzero(~track.face).tolist() == list(range(15, 25))
    assert set(track.gap_reasons[15:25]) <= reasons


@pytest.mark.parametrize("name", ["pain_sunglasses.mp4", "pain_glare.mp4"])
def test_hidden_eyes_are_a_covered_gap(shared, name):
    assert set(track_file(shared / "lab-files/accessories" / name).gap_reasons) == {"covered"}


@pytest.mark.parametrize("subject", ["f1", "f7", "m9"])
def test_a_profile_is_mostly_a_gap(shared, subject):
    frames = scenes.read_acted(shared, subject, "neutral")[:20] + scenes.read_profile(
        shared, subject
    )
    _, reasons = follow_subject(frames)
    assert set(reasons[:20]) == {""} and np.isin(reasons[20:], ["turned", "no_face"]).mean() > 0.7


def test_every_shared_face_is_found_in_every_frame(shared):
    for path in sorted((shared / "faces").glob("*/*")):
        assert track_file(path).face.all(), path.name
