"""A successful run prints no warning, ours or a library's, up to the interpreter's exit."""

import re
import subprocess
import sys

from painscope.engine.monitoring.status import NOT_A_DEVICE
from tests.support import face_video

PROGRESS_LINE = re.compile(r".* 100% \d+:\d\d:\d\d")


def collect_messages(*arguments):
    """Run Python with every warning enabled, and return the stderr lines other than progress."""
    result = subprocess.run(
        [sys.executable, "-W", "default", "-X", "utf8", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return [line for line in result.stderr.splitlines() if not PROGRESS_LINE.fullmatch(line)]


def run_command(*arguments):
    return collect_messages("-m", "painscope", *arguments)


def test_commands_print_only_their_own_messages(trained_study, tmp_path):
    video_path = face_video(tmp_path / "new.mp4", [0] * 12, person=9)
    model_path = tmp_path / "model.safetensors"
    assert run_command("import", tmp_path / "study", video_path, "--subject-from", "prefix") == []
    # With more than one core, this also starts a worker process.
    [summary] = run_command("train", trained_study.folder, "--steps", 20, "--out", model_path)
    assert summary.startswith("Trained on 32 clips")
    [verdict] = run_command("predict", model_path, video_path, "--out", tmp_path / "frames.csv")
    assert verdict.startswith("Synthetic")
    disclaimer, _key_help = run_command(
        "monitor", model_path, "--source", video_path, "--out", tmp_path / "live.csv"
    )
    assert disclaimer == NOT_A_DEVICE


def test_the_python_api_prints_nothing(trained_study):
    script = "import painscope, sys; painscope.train(sys.argv[1], steps=20)"
    assert collect_messages("-c", script, trained_study.folder) == []


def test_the_window_prints_no_leak_report():
    script = """
from PySide6.QtCore import QTimer
from painscope.gui.app import create_app
app = create_app()
import torchvision
QTimer.singleShot(1000, app.quit)  # Long enough for the collector to freeze torch's objects.
app.exec()
"""
    assert collect_messages("-c", script) == []
