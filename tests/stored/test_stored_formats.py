"""Files that release 0.1.0 wrote still open, and give the values that it recorded.

A failure here means that a user's stored study or model changed meaning. Fix the code or add a
migration; do not regenerate the archive.
"""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import painscope
from painscope.engine.evaluations import last_evaluation
from painscope.engine.withdrawing import withdraw
from tests.stored import outputs
from tests.stored.comparison import (
    assert_json_matches,
    assert_output_matches,
    read_json,
    read_table,
)

ARCHIVE_PATH = Path(__file__).with_name("0.1.0.tar.xz")


@pytest.fixture(scope="module")
def extracted_root(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stored")
    with tarfile.open(ARCHIVE_PATH) as archive:
        archive.extractall(directory)
    return directory


@pytest.fixture
def root(extracted_root, tmp_path):
    """A copy for one test, since opening a study may migrate it."""
    return shutil.copytree(extracted_root, tmp_path / "stored")


def test_exports_match(root, subtests):
    for file_name in outputs.EXPORTS:
        with subtests.test(file_name):
            assert not outputs.write_export(root, file_name, root / "actual").problems
            assert_output_matches(root / "actual" / file_name, root / "expected" / file_name)


def test_the_redcap_dictionary_keeps_its_fields(root):
    outputs.write_export(root, "redcap.csv", root / "actual")
    columns = ["Variable / Field Name", "Form Name", "Field Type", "Identifier?"]
    actual, expected = (
        set(read_table(root / name / "redcap_dictionary.csv")[columns].itertuples(index=False))
        for name in ("actual", "expected")
    )
    assert expected <= actual


@pytest.mark.parametrize("file_name", outputs.PREDICTIONS)
def test_predictions_match(root, file_name):
    outputs.write_prediction(root, file_name, root / "actual")
    assert_output_matches(root / "actual" / file_name, root / "expected" / file_name)


def test_agreement_matches(root):
    actual = painscope.agreement(painscope.Study.open(root / "study")).to_dict()
    assert_json_matches(actual, read_json(root / "expected/agreement.json"))


def test_frame_labels_match(root):
    study = painscope.Study.open(root / "study")
    [clip] = [clip for clip in study.clips() if clip.name == "subject-4_3.mp4"]
    assert study.frame_truth(clip).tolist() == [0] * 7 + [3] * 5 + [0, 0, 0, -1]


def test_the_evaluation_is_found(root):
    [metrics_path] = root.glob("study/evaluations/*/metrics.json")
    expected = read_json(metrics_path)
    evaluation = last_evaluation(painscope.Study.open(root / "study"))
    assert_json_matches(evaluation.metrics, expected)
    assert evaluation.report.is_file()


def test_the_backup_opens_with_its_earlier_ratings(root):
    shutil.copy(min(root.glob("study/backups/*.sqlite")), root / "study/study.sqlite")
    actual_path = root / "actual/backup-ratings.csv"
    painscope.export_study(root / "study", "ratings", actual_path)
    assert_output_matches(actual_path, root / "expected/backup-ratings.csv")


def test_the_withdrawn_subject_is_not_imported_again(root):
    clip_count = len(painscope.Study.open(root / "study").clips())
    video_path = root / "videos" / f"{outputs.WITHDRAWN_SUBJECT}_0.mp4"
    result = painscope.import_study(root / "study", [video_path])
    assert len(result.study.clips()) == clip_count
    assert "withdr" in " ".join([*result.notes, *result.problems])


def test_the_monitor_reproduces_the_session(root):
    actual_directory, expected_directory = root / "actual", root / "study/monitoring"
    outputs.write_monitor_session(root, actual_directory)
    assert_output_matches(
        actual_directory / "session.csv", expected_directory / "session.csv", gaps_may_be_read=True
    )
    actual, expected = (
        read_table(directory / "session.events.csv")
        for directory in (actual_directory, expected_directory)
    )
    assert set(expected.columns) <= set(actual.columns)
    # Other events are timed by the wall clock, so only pain alerts have reproducible times.
    for condition, columns in (
        ("kind == 'pain'", ["event", "time_s"]),
        ("event == 'marker'", "text"),
    ):
        expected_rows = expected.query(condition)[columns].to_numpy().tolist()
        assert (
            expected_rows and actual.query(condition)[columns].to_numpy().tolist() == expected_rows
        )


def test_a_withdrawal_finds_the_session(root):
    session_paths = list(root.glob("study/monitoring/*"))
    withdraw(painscope.Study.open(root / "study"), outputs.MONITORED_SUBJECT)
    assert len(session_paths) == 3 and not any(path.exists() for path in session_paths)


@pytest.mark.parametrize("recipe_name", ["finetune", "paper"])
def test_a_model_with_the_recorded_card_and_tensor_shapes_predicts(root, recipe_name):
    outline = read_json(root / f"{recipe_name}.json")
    generator = np.random.default_rng(0)
    tensors = {
        name: generator.uniform(0.001, 0.002, shape).astype(dtype)
        for name, (dtype, shape) in sorted(outline["tensors"].items())
    }
    for name, tensor in tensors.items():
        if name.endswith("running_var"):
            tensor.fill(1)  # Small variances would overflow half precision.
    stored_card = json.loads(outline["metadata"]["painscope"])
    content = b"".join(tensor.tobytes() for tensor in tensors.values())
    stored_card["weights_sha256"] = hashlib.sha256(content).hexdigest()
    model_path = root / f"{recipe_name}.safetensors"
    save_file(tensors, model_path, {"painscope": json.dumps(stored_card)})

    [curve] = painscope.predict(model_path, root / "new-videos/rest.mp4")
    assert curve.face.all() and np.isfinite(curve.probabilities).all()
    for key in ("recipe", "verdict", "validation", "history"):
        assert_json_matches(getattr(curve.model, key), stored_card[key], key)
