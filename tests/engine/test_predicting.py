import json
import shutil
import subprocess
import sys
from threading import Event

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import painscope
from painscope import Cancelled, PainscopeError
from painscope.engine.readings import predict_clip
from painscope.models.device import run_batched
from tests.support import face_video, faceless_video

WINCE = np.repeat([0, 1, 2, 3, 2, 1, 0], [14, 2, 2, 8, 2, 2, 14])


def read(model, video, **options):
    [curve] = painscope.predict(model.path, video, **options)
    return curve


@pytest.fixture(scope="module")
def wince(tmp_path_factory):
    return face_video(tmp_path_factory.mktemp("wince") / "wince.mp4", WINCE, person=9)


def test_a_new_persons_wince_is_read_where_it_is(cartoon_model, wince):
    curve = read(cartoon_model, wince)
    assert np.abs(curve.level - WINCE).mean() < 0.2
    assert curve.weights.sum(axis=0) == pytest.approx(1, abs=1e-5)
    assert WINCE[curve.weights[:, 2].argmax()] == 3
    assert (curve.rest, curve.trained_on) == ("auto", False)


@pytest.mark.parametrize("person", [9, 10, 11])
def test_unbroken_pain_and_unbroken_rest_need_no_rest_face(cartoon_model, tmp_path, person):
    pain = read(cartoon_model, face_video(tmp_path / "pain.mp4", [3] * 25, person))
    rest = read(cartoon_model, face_video(tmp_path / "rest.mp4", [0] * 25, person))
    assert pain.level.min() >= 2 and "without a rest face" in pain.notes[0]
    assert rest.level.max() == 0


def test_pain_for_most_of_a_clip_is_not_taken_for_rest(cartoon_model, tmp_path):
    levels = np.repeat([0, 1, 2, 3], [10, 1, 1, 50])
    curve = read(cartoon_model, face_video(tmp_path / "mostly.mp4", levels, person=10))
    assert curve.level[:10].max() == 0 and curve.level[12:].min() >= 2


def test_a_rest_video_and_a_subjects_other_clips_give_the_rest_face(cartoon_model, tmp_path):
    pain = face_video(tmp_path / "pain.mp4", [2] * 15, person=9)
    rest = face_video(tmp_path / "rest.mp4", [0] * 40, person=9)
    table = tmp_path / "subjects.csv"
    table.write_text("video,subject,visit\npain.mp4,P9,2\nrest.mp4,P9,1\n")
    given = read(cartoon_model, pain, rest=rest)
    pooled, _ = painscope.predict(cartoon_model.path, [pain, rest], subjects=table)
    assert given.rest == "marked" and pooled.notes == given.notes == []
    assert given.level.min() >= 1 and pooled.level.min() >= 1
    assert (pooled.subject, pooled.attributes) == ("P9", {"visit": "2"})
    with pytest.raises(PainscopeError, match="No face was found"):
        read(cartoon_model, pain, rest=faceless_video(tmp_path / "empty.mp4"))


def test_a_gap_is_empty_and_not_level_0(cartoon_model, tmp_path):
    levels = np.repeat([0, np.nan, 0], [15, 6, 15])
    curve = read(cartoon_model, face_video(tmp_path / "gap.mp4", levels, person=9))
    assert np.array_equal(curve.face, ~np.isnan(levels))
    assert np.isnan(curve.weights[15:21]).all() and (curve.level[15:21] == -1).all()
    empty = read(cartoon_model, faceless_video(tmp_path / "empty.mp4"))
    assert len(empty.time_s) == 20 and empty.clip_level is None


def test_a_training_video_is_known_under_another_name(cartoon_study, cartoon_model, tmp_path):
    renamed = shutil.copy(cartoon_study.clips()[0].footage.path, tmp_path / "stranger.mp4")
    assert read(cartoon_model, renamed).trained_on


def test_a_bad_file_is_named_and_the_rest_are_read(cartoon_model, wince, tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    problems, sources = [], [tmp_path / "bad.mp4", tmp_path / "gone.mp4", wince]
    curves = list(painscope.predict(cartoon_model.path, sources, problems=problems))
    assert [curve.video for curve in curves] == ["wince.mp4"]
    assert "bad.mp4" in problems[0] and "gone.mp4" in problems[1]
    with pytest.raises(PainscopeError, match=r"bad\.mp4"):
        list(painscope.predict(cartoon_model.path, sources))


def test_a_second_run_does_not_decode_finished_videos(cartoon_model, wince, tmp_path, monkeypatch):
    first = read(cartoon_model, wince, work=tmp_path)
    monkeypatch.setattr("painscope.faces.recorded.open_recording", None)
    assert np.array_equal(read(cartoon_model, wince, work=tmp_path).intensity, first.intensity)


def test_cancelling_stops_a_prediction(cartoon_model, wince):
    cancel = Event()
    with pytest.raises(Cancelled):
        read(cartoon_model, wince, cancel=cancel, progress=lambda p: p.done > 0 and cancel.set())


@pytest.mark.parametrize("damage", [lambda old: old[: len(old) // 2], lambda old: bytes(len(old))])
def test_a_damaged_cache_is_rebuilt(trained_study, cartoon_model, damage):
    clip = trained_study.clips()[0]
    before = predict_clip(trained_study, clip, cartoon_model)
    for path in trained_study.cache_dir.glob("clips/*/*"):
        path.write_bytes(damage(path.read_bytes()))
    after = predict_clip(trained_study, clip, cartoon_model)
    assert np.array_equal(after.probabilities, before.probabilities)


def test_damaged_foreign_and_newer_models_get_a_sentence(cartoon_model, wince, tmp_path):
    whole, tensors = cartoon_model.path.read_bytes(), load_file(cartoon_model.path)
    with safe_open(cartoon_model.path, "numpy") as file:
        metadata = file.metadata()
    newer = json.dumps(json.loads(metadata["painscope"]) | {"format": 99})
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "zeroed").write_bytes(whole[:-5000] + bytes(5000))
    torch.save({"weights": torch.zeros(1)}, tmp_path / "pickle")
    save_file({"weights": torch.zeros(1)}, tmp_path / "foreign")
    save_file(tensors, tmp_path / "newer", {"painscope": newer})
    for name in ("cut", "zeroed", "pickle", "foreign", "newer"):
        with pytest.raises(
            PainscopeError, match="newer Painscope" if name == "newer" else "damaged"
        ):
            list(painscope.predict(tmp_path / name, wince))


def test_running_out_of_memory_shrinks_the_batch():
    def network(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError
        return batch * 2

    assert run_batched(network, np.arange(10), torch.device("cpu"), 16).tolist() == [
        *range(0, 20, 2)
    ]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cpu_and_gpu_agree(cartoon_study, cartoon_model):
    videos = cartoon_study.folder / "videos"
    cpu, gpu = (
        np.concatenate([c.level for c in painscope.predict(cartoon_model.path, videos, device=d)])
        for d in ("cpu", "cuda")
    )
    assert (cpu == gpu).mean() >= 0.995


def test_a_loaded_model_survives_the_truncation_of_its_file(cartoon_model, tmp_path):
    # In a subprocess, since reading a mapped file after its truncation raises SIGBUS.
    script = """
import sys
from pathlib import Path
from painscope.models.model import digest, load_model
model = load_model(sys.argv[1], "cpu")
Path(sys.argv[1]).write_bytes(b"")
print(digest(model.state_dict()))
"""
    model_path = shutil.copy(cartoon_model.path, tmp_path)
    result = subprocess.run(
        [sys.executable, "-c", script, model_path], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout.strip()) == (0, cartoon_model.weights_sha256)
