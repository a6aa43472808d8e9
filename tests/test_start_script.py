"""The start script's decisions. CI runs the script itself, to install and to run these tests."""

import ast
import importlib.util
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def start(tmp_path):
    """The script in a copy of the project, with its commands recorded rather than run."""
    for name in (
        "packaging/start.py",
        "painscope/qt_libraries.py",
        "pyproject.toml",
        "constraints.txt",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "packaging" / "start.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.PYTHON.parent.mkdir(parents=True)
    script.PYTHON.touch()
    script.ran, script.failing = [], "nothing fails"

    def succeeds(*command, **_):
        script.ran.append(" ".join(map(str, command)))
        return script.failing not in script.ran[-1]

    script.succeeds = succeeds
    return script


def installs(start):
    return [line.split()[-1] for line in start.ran if "--editable" in line]


def test_it_installs_again_only_for_new_extras_or_new_dependencies(start):
    for extras in ("", "", "[dev,lsl]", "", "[dev,lsl]"):
        start.install(extras)
    assert installs(start) == [".", ".[dev,lsl]"]
    (start.ROOT / "pyproject.toml").write_text("# other dependencies")
    start.install()
    assert len(installs(start)) == 3
    start.CONSTRAINTS.write_text("# other versions")
    start.install()
    assert len(installs(start)) == 4
    assert f"--constraint {start.CONSTRAINTS}" in start.ran[-1]


def test_an_older_python_can_parse_the_script_and_is_told_the_version(start, monkeypatch):
    ast.parse(Path(start.__file__).read_text("utf-8"), feature_version=(3, 8))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"needs Python 3\.15"):
        patch.setattr(sys, "version_info", (3, 14, 0))
        start.main([])


def test_an_environment_of_an_older_python_is_created_again(start):
    start.failing = "sys.version_info < (3, 15)"
    start.create_environment = lambda: start.ran.append("create")
    start.install()
    assert "create" in start.ran


@pytest.mark.skipif(sys.platform != "linux", reason="only PyPI's Linux build has CUDA")
@pytest.mark.parametrize("driver_path", [None, "/usr/bin/nvidia-smi"])
def test_cpu_torch_is_tried_without_a_driver_and_may_be_absent(start, driver_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: driver_path)
    start.failing = "+cpu"
    start.install()
    assert " ".join(start.ran).count("+cpu") == (0 if driver_path else 2)
    assert installs(start) == ["."]


def test_the_constraints_pin_every_requirement_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = [line.split()[0].split("==") for line in lines if not line.startswith("#")]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            name = canonicalize_name(requirement.name)
            versions = [version for pinned_name, version in pins if pinned_name == name]
            assert list(requirement.specifier.filter(versions)), requirement


def test_a_failed_installation_is_tried_again(start):
    start.failing = "pip install"
    for _ in range(2):
        with pytest.raises(SystemExit, match="installation failed"):
            start.install()
    assert len(installs(start)) == 2


def test_a_packed_folder_installs_without_an_index(start):
    (start.ROOT / "wheels").mkdir()
    start.install()
    assert "--no-index" in start.ran[-1]


@pytest.mark.skipif(os.name != "posix", reason="apt is Debian's")
@pytest.mark.parametrize("user", [0, 1000])
def test_missing_libraries_are_installed_by_root_and_named_to_others(
    start, user, monkeypatch, capsys
):
    with (start.ROOT / "painscope" / "qt_libraries.py").open("a") as libraries:
        libraries.write("\ndef missing_packages():\n    return ['libabsent1']\n")
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    start.failing = "sudo"
    assert not start.install_qt_libraries()
    assert any(line.endswith("libabsent1") for line in start.ran) == (user == 0)
    assert "sudo apt-get install -y libabsent1" in capsys.readouterr().err
