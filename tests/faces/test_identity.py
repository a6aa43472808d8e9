"""Staying on the subject through grimaces and occlusions, and never scoring anyone else."""

import cv2
import numpy as np
import pytest

from painscope.engine.demo.scene import Actor
from painscope.errors import PainscopeError
from painscope.faces import FaceSelection
from tests import scenes
from tests.faces.support import draw_frames, follow_subject, track_file, track_frames

both_modes = pytest.mark.parametrize("is_live", [False, True], ids=["recorded", "live"])


def read_portrait(shared, name, frame_count):
    return scenes.read_frames(shared / "expression-clips/videos" / f"{name}.mp4", frame_count)


def test_the_largest_face_is_the_subject_unless_one_is_selected():
    frames = draw_frames(
        Actor(0, np.zeros(20), x=0.27, height=0.6), Actor(3, np.zeros(20), x=0.75, height=0.45)
    )
    largest, selected = track_frames(frames), track_frames(frames, FaceSelection(0.5, 0.75, 0.55))
    assert largest.person_count == 2 and (largest.boxes[:, 2] < 240).all()
    assert (selected.boxes[:, 0] > 240).all()
    with pytest.raises(PainscopeError, match="No face is where"):
        track_frames(frames, FaceSelection(0, 0.99, 0.01))


def test_a_visitor_who_comes_in_later_is_counted_and_not_followed():
    visitor = Actor(3, np.repeat([np.nan, 0], [25, 45]), x=0.75, height=0.7)
    track = track_frames(draw_frames(Actor(0, np.zeros(70), x=0.25, height=0.5), visitor))
    assert track.person_count == 2 and (track.boxes[:, 2] < 240).all()


def test_the_person_in_view_most_is_the_subject_even_if_that_shows_late():
    """The visitor leads for longer than the frame buffer, so the crops are extracted again."""
    visitor = Actor(3, np.repeat([0, np.nan], [80, 120]), x=0.75)
    track = track_frames(draw_frames(Actor(0, np.repeat([np.nan, 0], [80, 120]), x=0.25), visitor))
    assert track.gap_reasons.tolist() == ["other_person"] * 80 + [""] * 120


@both_modes
def test_a_drawn_print_is_not_followed_beside_a_living_face(is_live):
    frames = draw_frames(Actor(0, np.zeros(90), x=0.75, height=0.45))
    [poster] = draw_frames(Actor(3, [0], x=0.25, height=0.7))
    for frame in frames:
        frame[:, :240] = poster[:, :240]
    x, _ = follow_subject(frames, is_live)
    assert (x[60 if is_live else 0 :] > 240).all()


@pytest.mark.parametrize(
    ("name", "first_frame", "x_range"),
    [
        ("poster", 0, (432, 864)),
        ("wall_photo_first", 25, (0, 400)),
        ("host_speaks_first", 15, (0, 480)),
    ],
)
def test_the_living_face_that_is_there_most_is_followed(shared, name, first_frame, x_range):
    track = track_file(shared / "lab-files/videos" / f"{name}.mp4")
    x = track.transforms[first_frame:, 0].real
    assert not track.face[:first_frame].any() and ((x_range[0] < x) & (x < x_range[1])).all()


@both_modes
def test_a_drawn_grimace_after_an_occlusion_is_read(is_live):
    levels = np.repeat([0, np.nan, 3], [30, 10, 20])
    x, _ = follow_subject(draw_frames(Actor(1, levels)), is_live)
    assert np.array_equal(np.isnan(x), np.isnan(levels))


@pytest.mark.parametrize("subject", ["f1", "f2", "f5", "f10", "m3", "m4", "m6", "m9"])
def test_a_real_grimace_after_an_occlusion_is_read_live(shared, subject):
    calm, pain = (scenes.read_acted(shared, subject, shows) for shows in ("neutral", "pain"))
    _, reasons = follow_subject(calm[:30] + scenes.hide_face(calm[0], 10) + pain, is_live=True)
    assert reasons.tolist() == [""] * 30 + ["no_face"] * 10 + [""] * 20


def test_expressions_that_change_at_a_cut_are_not_gaps(shared):
    for path in sorted(shared.glob("acted-pain/videos/*_[45].mp4")):
        table = scenes.read_acted_frames(shared)
        is_frontal = (table.shows[table.video == path.name] != "turn").to_numpy()
        assert track_file(path).face[is_frontal].all(), path.name


@both_modes
@pytest.mark.parametrize("stranger", ["s002_1", "s004_1", "s030_1"])
def test_a_stranger_in_the_subjects_position_is_a_gap(shared, stranger, is_live):
    frames = [f for name in ("s001_2", stranger, "s001_3") for f in read_portrait(shared, name, 40)]
    _, reasons = follow_subject(frames, is_live)
    assert reasons.tolist() == [""] * 40 + ["other_person"] * 40 + [""] * 40


def test_a_stranger_who_stays_longer_does_not_take_over_live(shared):
    frames = read_portrait(shared, "s001_2", 40) + read_portrait(shared, "s004_1", 120)
    assert set(follow_subject(frames, is_live=True)[1][40:]) == {"other_person"}


@both_modes
@pytest.mark.parametrize("visitor", ["s004_1", "s001_2"], ids=["stranger", "look-alike"])
def test_the_subject_is_kept_when_two_people_cross(shared, visitor, is_live):
    frames, lefts = [], np.linspace(0, 480, 90).astype(int)
    portraits = read_portrait(shared, visitor, 90), read_portrait(shared, "s001_2", 90)
    for front, subject, left in zip(*portraits, lefts, strict=True):
        frame = np.full((360, 720, 3), 200, np.uint8)
        frame[:, 480 - left : 720 - left] = subject[:, 120:360]
        frame[30:330, left : left + 200] = cv2.resize(front[:, 120:360], (200, 300))
        frames.append(frame)
    x, _ = follow_subject(frames, is_live)
    is_read = ~np.isnan(x)
    assert is_read[:25].all() and is_read[-20 if is_live else -25 :].all()  # Live cannot go back.
    assert np.abs(x - (600 - lefts))[is_read].max() < 45


@both_modes
@pytest.mark.parametrize("is_in_front", [False, True])
def test_identical_drawn_faces_that_cross_do_not_swap(is_live, is_in_front):
    path = np.linspace(0.15, 0.85, 100)
    actors = [
        Actor(0, np.zeros(100), x=path, height=0.55),
        Actor(0, np.zeros(100), x=1 - path, height=0.5),
    ]
    x, _ = follow_subject(
        draw_frames(*actors[:: -1 if is_in_front else 1], size=(640, 270)), is_live
    )
    is_read = ~np.isnan(x)
    assert is_read[:30].all() and is_read[-25:].all()
    assert np.abs(x - 640 * path)[is_read].max() < 30


def test_a_face_half_hidden_by_a_visitor_is_a_gap():
    leaning = np.interp(range(60), [0, 25, 35, 60], [0, 0.33, 0.33, 0])
    visitor = Actor(3, np.zeros(60), x=leaning, height=0.6)
    x, _ = follow_subject(draw_frames(Actor(0, np.zeros(60)), visitor))
    assert np.isnan(x[25:35]).all()
    assert not np.isnan(x[np.r_[:15, 58:60]]).any() and np.nanmax(np.abs(x - 240)) < 20


@both_modes
def test_a_face_first_seen_blurred_is_not_replaced_when_it_becomes_sharp(is_live):
    frames = draw_frames(Actor(1, np.zeros(60)))
    frames[:40] = [cv2.GaussianBlur(frame, (0, 0), 8) for frame in frames[:40]]
    assert follow_subject(frames, is_live)[1].tolist() == ["blurred"] * 40 + [""] * 20
