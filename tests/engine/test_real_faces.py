"""Default training on shared clips, judged on people outside the training set.

Each study is trained in one test, since parallel workers would each train a fixture again.
"""

import numpy as np
import pandas as pd
import pytest

import painscope
from painscope.video.writing import write_video
from tests import scenes
from tests.lockstep import monitor_in_lockstep

HELD_OUT = ["f11", "f5", "m6", "m9"]


def train_on_rows(directory, labels, videos_directory, scale):
    labels.to_csv(directory / "labels.csv", index=False)
    videos = [videos_directory / name for name in labels.video]
    study = painscope.import_study(
        directory / "study", videos, directory / "labels.csv", scale
    ).study
    return painscope.train(study).path


@pytest.fixture
def predict_frames(tmp_path):
    def predict(model_path, frames):
        [curve] = painscope.predict(model_path, write_video(tmp_path / "scene.mp4", frames, 25))
        return curve

    return predict


def test_a_calm_study_finds_acted_pain_and_nothing_else(shared, tmp_path, subtests, predict_frames):
    directory = shared / "acted-pain"
    labels = pd.read_csv(directory / "labels.csv")
    is_held_out = labels.subject.isin(HELD_OUT)
    training = labels[~is_held_out & (labels.kind != "other")]
    model_path = train_on_rows(tmp_path, training, directory / "videos", "none,pain")
    labels[is_held_out].to_csv(tmp_path / "subjects.csv", index=False)
    videos = [directory / "videos" / name for name in labels.video[is_held_out]]
    curves = list(painscope.predict(model_path, videos, subjects=tmp_path / "subjects.csv"))
    table = scenes.read_acted_frames(shared).set_index("video")
    shows = np.concatenate([table.shows[curve.video] for curve in curves])
    is_pain = np.concatenate([curve.level > 0 for curve in curves])
    with subtests.test("pain"):
        assert is_pain[shows == "pain"].mean() >= 0.85
    for expression, limit in (("neutral", 0.02), ("happy", 0.25), ("turn", 0.05)):
        with subtests.test(expression):
            assert is_pain[shows == expression].mean() <= limit
    with subtests.test("talking"):
        talking = np.concatenate(
            [c.level for c in painscope.predict(model_path, shared / "faces/talking")]
        )
        assert (talking > 0).mean() <= 0.05 and (talking >= 0).mean() >= 0.85
    with subtests.test("turned for most of the clip"):
        frontal, turned = (scenes.read_acted(shared, "m9", name) for name in ("neutral", "turn"))
        assert predict_frames(model_path, frontal[:15] + turned * 2).clip_level == 0
    for subject in HELD_OUT[1:3]:
        calm, pain = (scenes.read_acted(shared, subject, name) for name in ("neutral", "pain"))
        for name, frames in {
            "profile": calm[:40] + scenes.read_profile(shared, subject),
            "glasses": scenes.add_accessory(calm[:60], "glasses", 40),
            "mask": scenes.add_accessory(calm[:60], "mask", 40),
        }.items():
            with subtests.test(name, subject=subject):
                assert predict_frames(model_path, frames).clip_level == 0
        with subtests.test("upside down", subject=subject):
            curve = predict_frames(model_path, [f[::-1, ::-1].copy() for f in calm[:40] + pain])
            assert curve.level[:40].max() == 0 and np.median(curve.level[40:]) == 1


def test_a_four_level_study_reads_the_lab_files(shared, tmp_path, subtests):
    directory = shared / "expression-clips"
    labels = pd.read_csv(directory / "grimace_labels.csv")
    # The lab files are made from people with numbers under 100.
    subjects = sorted(labels.subject[labels.subject > "s100"].unique())[:20]
    model_path = train_on_rows(
        tmp_path, labels[labels.subject.isin(subjects)], directory / "videos", None
    )

    def predict(name):
        [curve] = painscope.predict(model_path, shared / name)
        return curve

    for name in ("glasses_on", "glare_on", "sunglasses_on", "mask_on", "second_visit"):
        with subtests.test(name):
            assert predict(f"lab-files/accessories/calm_{name}.mp4").clip_level == 0
    with subtests.test("second visit among the subject's other clips"):
        videos = [
            shared / "lab-files/accessories/calm_second_visit.mp4",
            *directory.glob("videos/s001_*"),
        ]
        subjects_path = tmp_path / "subjects.csv"
        pd.DataFrame({"video": [v.name for v in videos], "subject": "s001"}).to_csv(
            subjects_path, index=False
        )
        assert next(painscope.predict(model_path, videos, subjects=subjects_path)).clip_level == 0
    for name, start, stop in (
        ("upside_down", 34, 60),
        ("poster", 34, 60),
        ("upside_down_other", 5, 27),
    ):
        with subtests.test(name):
            assert predict(f"lab-files/videos/{name}.mp4").level[start:stop].max() >= 2
    with subtests.test("grimace behind glasses"):
        assert predict("lab-files/accessories/pain_glasses.mp4").clip_level >= 2
    with subtests.test("severe pain throughout"):
        table = pd.read_csv(directory / "grimace_frames.csv").query(
            "video == 's002_2.mp4' and level == 3"
        )
        frames = scenes.read_frames(directory / "videos/s002_2.mp4")
        video_path = write_video(tmp_path / "held.mp4", [frames[n] for n in table.frame], 25)
        [curve] = painscope.predict(model_path, video_path)
        assert curve.needs_rest_face and curve.level.min() >= 1
    with subtests.test("old face"):
        curve = predict("faces/synpain/1101347180_Pain_man_Old.mp4")
        assert curve.level[:30].max() == 0 and curve.clip_level >= 1
    with subtests.test("the monitor alerts on a grimace after an occlusion"):
        frames = scenes.read_frames(shared / "lab-files/videos/hidden_then_pain.mp4")
        summary = monitor_in_lockstep(model_path, frames, 12, tmp_path / "live.csv").run()
        assert "pain" in set(pd.read_csv(summary.events).kind)
        assert pd.read_csv(summary.out).level[-100:].median() >= 2
