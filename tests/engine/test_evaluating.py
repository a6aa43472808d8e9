import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import painscope
from painscope import PainscopeError, Recipe, Study
from painscope.engine.evaluations import last_evaluation
from painscope.study.editing import set_attributes
from painscope.study.ratings import Rating, current_ratings, import_ratings

OPTIONS = {"folds": 2, "recipe": Recipe(steps=150)}
HOSTILE = "<script>alert(1)</script>"


def rerate(study, labels):
    [rater] = {rating.rater for rating in current_ratings(study)}
    import_ratings(study, [Rating(clip, rater, int(label)) for clip, label in labels], "a test")


@pytest.fixture(scope="module")
def evaluated(cartoon_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluated")
    study = Study(shutil.copytree(cartoon_study.folder, folder / "study"))
    for clip in study.clips():
        set_attributes(study, clip.id, {"age": "young" if clip.subject < "cartoon05" else HOSTILE})
    return study, painscope.evaluate(study, folder / "out", **OPTIONS)


@pytest.fixture
def again(evaluated, tmp_path):
    return Study(shutil.copytree(evaluated[0].folder, tmp_path / "again"))


def predictions(evaluation):
    return pd.read_csv(evaluation.folder / "predictions.csv")


def test_the_metrics_are_those_of_the_predictions(evaluated):
    study, evaluation = evaluated
    metrics = json.loads((evaluation.folder / "metrics.json").read_text())
    frames = predictions(evaluation)
    truth = np.concatenate([study.frame_truth(clip) for clip in study.clips()])
    assert metrics["frame"]["mae"] == pytest.approx(np.abs(frames["level"] - truth).mean())
    assert metrics["frame"]["icc"] > 0.7 and metrics["frame"]["always_zero"]["mae"] > 0
    assert {"mae", "balanced_mae", "mse", "pcc", "icc"} <= set(metrics["clip"])
    assert metrics["clip"]["attributes"]["age"]["young"]["people"] == 4
    assert len(metrics["learning_curve"]) > 1 and not frames["trained_on"].any()
    assert last_evaluation(study).disagreements == evaluation.disagreements


def test_the_report_stands_alone_without_faces_and_keeps_text_as_text(evaluated):
    page = evaluated[1].report.read_text("utf-8")
    assert evaluated[1].verdict in page and "not a medical device" in page
    assert "&lt;script&gt;" in page and "<script" not in page
    assert set(re.findall(r'(?:src|href)="(.{14})', page)) == {"data:image/png"}


def test_an_export_gives_the_out_of_fold_predictions(evaluated, tmp_path):
    painscope.export_study(evaluated[0], "frames", tmp_path / "frames.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "frames.csv"), predictions(evaluated[1]))


def test_a_held_out_persons_ratings_do_not_reach_their_predictions(evaluated, again):
    labels, own = again.labels(), [c.id for c in again.clips() if c.subject == "cartoon03"]
    rerate(again, [(clip, 3 - labels[clip]) for clip in own])
    before = predictions(evaluated[1])
    after = predictions(painscope.evaluate(again, learning_curve=False, **OPTIONS))
    theirs, columns = before["subject"] == "cartoon03", ["p_1", "p_2", "p_3", "rest"]
    pd.testing.assert_frame_equal(before.loc[theirs, columns], after.loc[theirs, columns])
    assert not before.loc[~theirs, columns].equals(after.loc[~theirs, columns])


def test_shuffled_labels_give_chance(again):
    labels = again.labels()
    rerate(
        again, zip(labels, np.random.default_rng(0).permutation([*labels.values()]), strict=True)
    )
    evaluation = painscope.evaluate(again, learning_curve=False, faces=True, **OPTIONS)
    assert "No better than guessing" in evaluation.verdict
    assert evaluation.metrics["clip"]["icc"] < 0.35
    assert "data:image/jpeg" in evaluation.report.read_text("utf-8")


def test_frame_truth_past_a_clips_end_is_refused(again, tmp_path):
    table = tmp_path / "truth.csv"
    table.write_text(f"video,frame,level\n{again.clips()[0].name},30,1\n")
    with pytest.raises(PainscopeError, match="whose last is 29"):
        painscope.evaluate(again, frame_truth=table)


def test_several_processes_give_the_results_of_one(evaluated, again):
    shared = painscope.evaluate(again, processes=3, **OPTIONS)
    before, after = (predictions(own).drop(columns="model") for own in (evaluated[1], shared))
    pd.testing.assert_frame_equal(before, after)
    assert shared.metrics["learning_curve"] == evaluated[1].metrics["learning_curve"]
