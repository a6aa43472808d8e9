import json
import os
import socket
import subprocess
import sys
import time

import pandas as pd
import pytest

from painscope import Study
from painscope.engine.models import study_models

COLUMNS = (
    "video subject frame time_s face level level_name intensity p_1 p_2 p_3 "
    "weight_1 weight_2 weight_3 rest model trained_on gap_reason"
)


def words(*arguments, ranks=1):
    launcher = []
    if ranks > 1:
        launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
        launcher += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    return [sys.executable, *launcher, "-m", "painscope", *map(str, arguments)]


def run(*arguments, ranks=1, **environment):
    command, environment = words(*arguments, ranks=ranks), os.environ | environment
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=400)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kill_when(ready, *arguments):
    with subprocess.Popen(words(*arguments), stderr=subprocess.DEVNULL) as process:
        while not ready() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode != 0


def test_predict_survives_a_kill_and_a_bad_file_and_two_ranks_agree(
    cartoon_study, cartoon_model, tmp_path
):
    videos, bad = cartoon_study.folder / "videos", tmp_path / "bad.mp4"
    alone, shared = tmp_path / "alone.csv", tmp_path / "shared.csv"
    bad.touch()
    arguments = "predict", cartoon_model.path, videos, bad, "--out", alone
    kill_when(lambda: any(tmp_path.glob(".alone.csv.unfinished/*/*.npz")), *arguments)
    assert not alone.exists()
    result = run(*arguments)
    assert (
        result.returncode == 1 and "bad.mp4" in result.stderr and "Traceback" not in result.stderr
    )
    assert not any(tmp_path.glob(".*unfinished"))
    frames = pd.read_csv(alone)
    assert list(frames) == COLUMNS.split() and len(frames) == 32 * 30
    assert run("predict", cartoon_model.path, videos, "--out", shared, ranks=2).returncode == 0
    pd.testing.assert_frame_equal(pd.read_csv(shared), frames)


def test_train_survives_a_kill_and_two_ranks_learn_as_well(trained_study, cartoon_model, tmp_path):
    features = sorted(trained_study.cache_dir.glob("clips/*/features-*-plain-*.json"))[:12]
    for path in features:
        path.unlink()
    arguments = "train", trained_study.folder, "--steps", 200, "--out", tmp_path / "model"
    kill_when(lambda: any(path.exists() for path in features), *arguments)
    assert len(study_models(Study.open(trained_study.folder))) == 1
    result = run(*arguments, ranks=2)
    assert result.stdout.count("Synthetic") == 1, result.stderr
    newest, _ = study_models(trained_study)
    assert newest.path.read_bytes() == (tmp_path / "model").read_bytes()
    assert newest.validation["icc"] > cartoon_model.validation["icc"] - 0.1


def test_evaluate_on_two_ranks_equals_one(trained_study, tmp_path):
    options = "--folds", 2, "--steps", 60, "--no-learning-curve"
    for ranks in (1, 2):
        result = run(
            "evaluate", trained_study.folder, "--out", tmp_path / str(ranks), *options, ranks=ranks
        )
        assert result.stdout.count("report.html") == 1, result.stderr
    one, two = (json.loads((tmp_path / n / "metrics.json").read_text()) for n in "12")
    assert (one["clip"], one["frame"]) == (two["clip"], two["frame"])


@pytest.mark.parametrize("option", ["--pooling", "--device"])
def test_a_mistake_gets_one_sentence(trained_study, option):
    result = run("train", trained_study.folder, option, "nonsense")
    assert result.returncode == 1 and result.stderr.strip().startswith("There is no")


def test_a_failed_download_says_what_to_do(trained_study, tmp_path):
    nowhere = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1", "PAINSCOPE_WEIGHTS": ""}
    result = run("train", trained_study.folder, **nowhere)
    assert "could not be downloaded" in result.stderr and "Traceback" not in result.stderr
