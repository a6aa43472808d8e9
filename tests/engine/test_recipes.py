"""The recipes, poolings and losses other than the default, on video."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import torch

from painscope.engine.crop_bags import windows_of
from painscope.engine.demo.study import add_cartoon_clips
from painscope.engine.readings import predict_clip
from painscope.engine.training import train
from painscope.errors import Cancelled
from painscope.learning import record
from painscope.learning.recipe import RECIPES
from painscope.models.model import load_model
from painscope.study import Study


def changed_layers(card):
    backbone = load_model(card.path, "cpu").backbone
    before = dict(type(backbone).pretrained().named_parameters())
    return [not torch.equal(now, before[name]) for name, now in backbone.named_parameters()]


def follows_the_truth(study, card):
    clip = next(clip for clip in study.clips() if study.labels()[clip.id] == 3)
    curve = predict_clip(study, clip, card)
    assert curve.weights.sum(0) == pytest.approx(1, abs=1e-4)
    return np.corrcoef(curve.intensity, study.frame_truth(clip))[0, 1] > 0.8


@pytest.fixture
def one_person(tmp_path):
    study = Study.create(tmp_path / "study", synthetic=True)
    add_cartoon_clips(study, people=1, frames=12)
    return study


def test_another_pooling_and_loss_train_save_and_read(trained_study):
    card = train(trained_study, pooling="gated-attention", loss="auc", steps=60)
    assert (card.recipe["pooling"], card.recipe["optimiser"]) == ("gated-attention", "pesg")
    assert len(card.history["phi"]) == len(card.history["gamma"]) == len(card.history["loss"])
    assert follows_the_truth(trained_study, card)


def test_finetuning_changes_the_backbone_and_resumes_where_it_stopped(one_person, monkeypatch):
    recipe = replace(RECIPES["finetune"], steps=20, bags_per_step=4)
    straight, cancel, epochs = train(one_person, recipe=recipe), Event(), []
    assert all(changed_layers(straight))
    # On four clips the correlation with the frame labels varies from 0.74 to 0.93 with the seed,
    # so compare only the extreme levels.
    clip = next(clip for clip in one_person.clips() if one_person.labels()[clip.id] == 3)
    intensity = predict_clip(one_person, clip, straight).intensity
    frame_labels = one_person.frame_truth(clip)
    assert intensity[frame_labels == 3].min() > intensity[frame_labels == 0].max() + 0.5

    def progress(update):
        if "epoch" in update.figures:
            epochs.append(update.figures["epoch"])
        if update.figures.get("epoch") == 5:
            cancel.set()

    monkeypatch.setattr(record, "SAVE_EVERY_S", 0)
    with pytest.raises(Cancelled):
        train(one_person, recipe=recipe, progress=progress, cancel=cancel)
    resumed = train(one_person, recipe=recipe, progress=progress)
    assert epochs == list(range(1, 21)) and resumed.history == straight.history
    torch.testing.assert_close(*(load_model(c.path).state_dict() for c in (resumed, straight)))
    left = {path.name for path in one_person.cache_dir.glob("*/*") if path.parent.name != "clips"}
    assert not left


def test_the_paper_recipe_trains_all_of_resnet_and_says_that_it_used_frame_truth(one_person):
    card = train(one_person, recipe=replace(RECIPES["paper"], frames_per_bag=4), steps=2)
    assert all(changed_layers(card)) and card.preprocessing["size"] == 224
    assert card.recipe["windows"] and "labelled by frame truth" in card.verdict
    curve = predict_clip(one_person, one_person.clips()[0], card)
    assert curve.face.all() and np.isfinite(curve.intensity).all() and not curve.notes


def test_without_frame_truth_the_paper_recipe_learns_from_ratings(one_person, monkeypatch):
    monkeypatch.setattr(Study, "frame_truth", lambda study, clip: None)
    card = train(one_person, recipe=replace(RECIPES["paper"], frames_per_bag=2), steps=1)
    assert not card.recipe["windows"] and "frame truth" not in card.verdict
    assert set(card.history) == {"loss"}


def test_windows_take_their_highest_level_and_skip_gaps_and_unknown_frames():
    truth, numbers = np.zeros(150, int), np.delete(np.arange(150), [3, 4])
    truth[[3, 70, 140]] = 3, 2, -1
    windows = windows_of(numbers, numbers, truth, 64)
    assert [window.label for window in windows] == [0] + [2] * 8 + [0]
    assert len(windows[0].frames) == 62
    assert windows[1].frames[:].tolist() == list(range(8, 72))
