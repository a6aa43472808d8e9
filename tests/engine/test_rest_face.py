"""The rest-face policy, on drawn faces."""

import numpy as np
import pandas as pd
import pytest

import painscope
from painscope.engine.demo.scene import Actor, draw_scene
from painscope.engine.readings import predict_clip
from painscope.study.editing import set_rest_span
from painscope.study.ratings import Rating, import_ratings
from painscope.video.writing import write_video
from tests import scenes
from tests.lockstep import monitor_in_lockstep
from tests.support import face_video


def predict_video(card, path):
    [curve] = painscope.predict(card.path, path)
    return curve


def test_ratings_do_not_reach_a_prediction(trained_study, cartoon_model):
    clip = trained_study.clips()[0]
    before = predict_clip(trained_study, clip, cartoon_model)
    inverted = [
        Rating(clip_id, "synthetic", 3 - n) for clip_id, n in trained_study.labels().items()
    ]
    import_ratings(trained_study, inverted, "a test")
    assert trained_study.labels() == {rating.clip_id: rating.value for rating in inverted}
    after = predict_clip(trained_study, clip, cartoon_model)
    assert after.rest == "auto" and np.array_equal(after.probabilities, before.probabilities)


def test_a_span_marked_in_another_clip_gives_the_rest_face(trained_study, cartoon_model):
    first, second = trained_study.clips()[:2]
    set_rest_span(trained_study, second.id, (0.0, 0.2))
    assert predict_clip(trained_study, first, cartoon_model).rest == "marked"


@pytest.mark.parametrize("person", [9, 10, 11])
def test_mild_pain_throughout_asks_for_a_rest_face(cartoon_model, tmp_path, person):
    mild = predict_video(cartoon_model, face_video(tmp_path / "mild.mp4", [1] * 25, person))
    calm = predict_video(cartoon_model, face_video(tmp_path / "calm.mp4", [0] * 25, person))
    assert mild.needs_rest_face and "rest face" in mild.notes[0]
    assert not calm.needs_rest_face and calm.notes == []


@pytest.fixture(scope="module")
def glasses_frames():
    """Calm; calm in glasses from frame 60; then a grimace in them from frame 100."""
    frames = draw_scene([Actor(9, np.repeat([0, 3], [100, 15]))], (320, 240), 15)
    return scenes.add_accessory(list(frames), "glasses", 60)


def test_glasses_are_not_pain_and_do_not_hide_it(cartoon_model, glasses_frames, tmp_path):
    curve = predict_video(cartoon_model, write_video(tmp_path / "glasses.mp4", glasses_frames, 15))
    assert curve.face.all() and curve.level[:100].max() == 0 and curve.level[100:].min() >= 2


def test_the_monitor_takes_a_second_rest_face_for_glasses(cartoon_model, glasses_frames, tmp_path):
    summary = monitor_in_lockstep(
        cartoon_model.path, glasses_frames, 15, tmp_path / "live.csv"
    ).run()
    levels, events = pd.read_csv(summary.out).level, pd.read_csv(summary.events)
    assert levels[76:100].max() == 0 and levels[100:].min() >= 2
    assert levels[:76].max() < 2  # Not even the second before the new rest face may alert.
    assert events.text.str.contains("second rest face").sum() == 1
