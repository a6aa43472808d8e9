"""Gap reasons and coverage, from the tracker to exports, reports and verdicts."""

import numpy as np
import pandas as pd

import painscope
from painscope.engine.demo.scene import Actor
from painscope.engine.readings import predict_clip
from painscope.engine.scanning import lacks_scan, scan_study
from painscope.study.ratings import Rating, import_ratings
from tests.support import add_files, face_video, scene_video


def test_the_frames_file_gives_each_gap_its_reason(cartoon_model, tmp_path):
    subject = Actor(9, np.repeat([0, np.nan, 0], [30, 20, 10]), x=0.25)
    visitor = Actor(14, np.repeat([np.nan, 0, np.nan], [40, 10, 10]), x=0.75)
    video_path = scene_video(tmp_path / "ward.mp4", [subject, visitor])
    painscope.write_frames(painscope.predict(cartoon_model.path, video_path), tmp_path / "out.csv")
    frames = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    expected = np.repeat(["", "no_face", "other_person", ""], [30, 10, 10, 10])
    assert frames.gap_reason.tolist() == expected.tolist()
    assert frames.face.tolist() == (expected == "").tolist()


def test_a_clips_coverage_equals_that_of_its_prediction(trained_study, cartoon_model, tmp_path):
    """The gaps are shorter than the interval at which training samples frames."""
    levels = np.where(np.arange(40) % 10 == 4, np.nan, 0)
    [clip] = add_files(
        trained_study, {face_video(tmp_path / "a.mp4", levels, person=9): "P9"}
    ).clips
    scan_study(trained_study)
    curve = predict_clip(trained_study, clip, cartoon_model)
    assert trained_study.clip(clip.id).coverage == curve.face.mean() == 0.9


def test_a_cache_of_an_earlier_version_is_replaced(trained_study):
    clip = trained_study.clips()[0]
    directory = trained_study.clip_cache(clip)
    for path in directory.glob("*-v2.*"):
        path.rename(path.with_name(path.name.replace("-v2.", "-v1.")))
    trained_study.record_scan(clip, clip.frames, clip.duration_s, 0.5, 1)
    assert lacks_scan(trained_study, clip)
    scan_study(trained_study)
    assert trained_study.clip(clip.id).coverage == 1 and not list(directory.glob("*-v1.*"))


def test_the_verdict_drops_when_painful_clips_lose_frames(tmp_path):
    study, ratings = painscope.Study.create(tmp_path / "study"), []
    for person in range(5):
        for label, levels in ((0, [0] * 12), (3, np.repeat([0, 3, np.nan], [6, 3, 3]))):
            video_path = face_video(tmp_path / f"{person}-{label}.mp4", levels, person)
            [clip] = add_files(study, {video_path: f"P{person}"}).clips
            ratings.append(Rating(clip.id, "A", label))
    import_ratings(study, ratings, "a test")
    evaluation = painscope.evaluate(study, folds=2, learning_curve=False, steps=20)
    assert not evaluation.metrics["trusted"]
    assert "75% of the frames of painful clips and 100% of calm" in evaluation.verdict
    assert evaluation.metrics["coverage_by_level"] == [
        {"level": 0, "clips": 5, "coverage": 1},
        {"level": 3, "clips": 5, "coverage": 0.75},
    ]
    assert "no face, 15." in evaluation.report.read_text("utf-8")
