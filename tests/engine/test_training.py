from threading import Event

import pytest
import torch
from safetensors.torch import load_file

from painscope import Cancelled, PainscopeError, Recipe, Study, train
from painscope.engine.models import study_models
from painscope.models.weights import backbone_weights
from painscope.study.cache import clear_cache
from painscope.study.ratings import Rating, import_ratings
from tests.support import add_files, face_video, faceless_video

QUICK = Recipe(steps=20)


def rated_study(folder, videos, labels):
    study = Study.create(folder / "study")
    clips = add_files(study, {video: video.stem for video in videos}).clips
    ratings = [Rating(clip.id, "A", label) for clip, label in zip(clips, labels, strict=False)]
    import_ratings(study, ratings, "a test")
    return study


def test_a_model_is_validated_on_held_out_people_and_marked_synthetic(cartoon_model):
    assert cartoon_model.validation["people"] == 8 and cartoon_model.validation["icc"] > 0.7
    assert cartoon_model.synthetic and cartoon_model.verdict.startswith("Synthetic")
    assert cartoon_model.history["loss"][-1] < cartoon_model.history["loss"][0] / 2
    assert cartoon_model.trained_on("cartoon01") and not cartoon_model.trained_on("cartoon09")
    assert b"cartoon01" not in cartoon_model.path.read_bytes()


def test_the_seed_decides_the_weights(trained_study):
    first, same, other = (
        load_file(train(trained_study, recipe=QUICK, seed=seed).path) for seed in (1, 1, 2)
    )
    assert all(torch.equal(first[name], same[name]) for name in first)
    assert not torch.equal(first["network.offset"], other["network.offset"])


def test_cancelling_leaves_no_model(trained_study):
    cancel = Event()
    with pytest.raises(Cancelled):
        train(trained_study, cancel=cancel, progress=lambda p: "loss" in p.figures and cancel.set())
    assert len(study_models(trained_study)) == 1


@pytest.mark.parametrize(
    ("videos", "labels", "missing"),
    [
        (0, [], "no clips"),
        (2, [], "No clip has a rating"),
        (2, [2, 2], r"one level \(moderate\)"),
        (2, [0, 3], "No face was found"),
    ],
)
def test_too_little_to_train_on_says_what_is_missing(tmp_path, videos, labels, missing):
    files = [faceless_video(tmp_path / f"{at}.mp4", frames=3 + at) for at in range(videos)]
    with pytest.raises(PainscopeError, match=missing):
        train(rated_study(tmp_path, files, labels))


def test_two_people_train_with_a_warning_and_a_lost_video_is_named(tmp_path):
    videos = [face_video(tmp_path / f"{at}.mp4", [0, 0, at] * 4, person=at) for at in range(3)]
    study, problems = rated_study(tmp_path, videos, [0, 1, 2]), []
    videos[1].unlink()
    card = train(study, recipe=QUICK, problems=problems)
    assert card.verdict.startswith("Too few people") and not card.trusted
    assert card.clips == 2 and "1.mp4" in problems[0]


def test_a_model_never_replaces_another_kind_of_file(trained_study):
    with pytest.raises(PainscopeError, match="is not a model"):
        train(trained_study, out=trained_study.clips()[0].footage.path)


def test_weights_come_from_a_folder_or_say_how(trained_study, tmp_path, monkeypatch):
    weights = backbone_weights().read_bytes()
    monkeypatch.setenv("PAINSCOPE_WEIGHTS", str(tmp_path))
    with pytest.raises(PainscopeError, match="holds no backbone weights"):
        train(trained_study)
    (tmp_path / "model.safetensors").write_bytes(weights[:1000])
    with pytest.raises(PainscopeError, match="not ResNet18's weights"):
        train(trained_study)
    (tmp_path / "model.safetensors").write_bytes(weights)
    assert train(trained_study, recipe=QUICK).clips == 32


def test_two_processes_train_the_model_of_one(trained_study):
    one, two = (train(trained_study, steps=40, processes=count) for count in (1, 2))
    assert one.weights_sha256 == two.weights_sha256 and one.validation == two.validation
    assert one.history == two.history and "validation_mae" in two.history


def test_without_background_no_synthetic_face_is_drawn(trained_study, monkeypatch):
    monkeypatch.setattr("painscope.learning.people.load_background", None)
    clear_cache(trained_study)
    card = train(trained_study, recipe=QUICK, background=False)
    assert not card.recipe["background"]
    assert not list(trained_study.cache_dir.glob("clips/*/*obstructed*"))
