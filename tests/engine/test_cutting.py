from fractions import Fraction

import numpy as np
import pytest

from painscope.engine.cutting import cut_clip, even_spans
from painscope.errors import PainscopeError
from painscope.faces.selection import FaceSelection
from painscope.study import Study, editing
from painscope.study.ratings import rate
from painscope.study.withdrawal import withdraw_subject
from painscope.video.sources import open_recording
from painscope.video.writing import write_video
from tests.support import add_files

FRAMES = 80


@pytest.fixture
def study(tmp_path):
    """One recording at 29.97 frames a second, whose brightness counts its frames."""
    pictures = (np.full((48, 64, 3), 3 * at, np.uint8) for at in range(FRAMES))
    write_video(tmp_path / "ward.mp4", pictures, Fraction(30000, 1001))
    study = Study.create(tmp_path / "study")
    add_files(study, {tmp_path / "ward.mp4": "P1"})
    return study


def pictures(clip):
    with open_recording(clip.footage.path) as recording:
        frames = recording.frames(clip.footage.start_s, clip.footage.end_s)
        return [frame.gray.mean() for frame in frames]


def test_fixed_lengths_hold_every_frame_once_and_copy_nothing(study, tmp_path):
    whole = study.clip(1)
    editing.set_frame_truth(study, 1, np.arange(FRAMES) // 20)
    pieces = cut_clip(study, whole, length_s=1)
    assert study.clips() == pieces
    assert [piece.name for piece in pieces[:2]] == ["ward.mp4@0-1s", "ward.mp4@1-2s"]
    assert [value for piece in pieces for value in pictures(piece)] == pictures(whole)
    assert study.frame_truth(pieces[1]).tolist() == [1] * 10 + [2] * 20
    assert list(tmp_path.rglob("*.mp4")) == [whole.footage.path]

    halves = cut_clip(study, pieces[1], length_s=0.5)
    assert pictures(halves[0]) + pictures(halves[1]) == pictures(pieces[1])
    assert add_files(study, {whole.footage.path: None}).new == 0


def test_marks_pass_to_the_piece_that_holds_them_and_ratings_to_none(study):
    rate(study, 1, "A", 3)
    editing.set_attributes(study, 1, {"visit": "2"})
    editing.set_pick(study, 1, FaceSelection(0.2, 0.3, 0.4))
    editing.set_rest_span(study, 1, (1.5, 1.8))
    early, late = cut_clip(study, study.clip(1), spans=[(0.1, 0.5), (1, 2)], keep=True)
    assert pictures(early) == pictures(study.clip(1))[3:15]
    assert (early.pick.time_s, early.rest_span) == (pytest.approx(0.2 - 0.1001), None)
    assert (late.pick, late.rest_span) == (None, pytest.approx((0.499, 0.799)))
    assert (late.subject, late.attributes, study.labels()) == ("P1", {"visit": "2"}, {1: 3})


def test_a_very_short_remainder_joins_the_last_clip():
    assert even_spans(20.1, 10) == [(0, 10), (10, np.inf)]
    assert len(even_spans(25, 10)) == 3


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"spans": [(0, 1), (5, 6)]}, "no frame from 5 to 6"),
        ({"spans": [(2, 1)]}, "no frame"),
        ({"length_s": 60}, "whole"),
        ({"length_s": 0}, "more than 0"),
        ({"length_s": 1e-9}, "10,000"),
    ],
)
def test_a_bad_cut_changes_nothing(study, how, cause):
    with pytest.raises(PainscopeError, match=cause):
        cut_clip(study, study.clip(1), **how)
    assert [clip.id for clip in study.clips()] == [1]


def test_withdrawal_takes_the_recording_that_was_cut_for_them(study):
    pieces = cut_clip(study, study.clip(1), length_s=1)
    editing.set_subjects(study, {piece.id: "P7" for piece in pieces})
    withdraw_subject(study, "P7")
    assert b"ward.mp4" not in study.db.path.read_bytes()
