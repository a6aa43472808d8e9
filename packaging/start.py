"""Install Painscope into .venv if need be, then use it. Needs only Python 3.15 or later.

python packaging/start.py               open the window on a trained demonstration study
python packaging/start.py test [ARGS]   run the tests; ARGS go to pytest
python packaging/start.py run [ARGS]    run `painscope ARGS`
python packaging/start.py pack FOLDER   fill FOLDER with all that a machine without internet needs
"""

# An older Python must reach the version check in `main`, so use no newer syntax in this file.
from __future__ import annotations

import hashlib
import importlib.util
import os
import re
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "constraints.txt"
MIN_PYTHON_VERSION = (3, 15)
WHEELS, WEIGHTS = "wheels", "weights"  # Folders that `pack` adds.


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: object, **options: Any) -> bool:
    try:
        return subprocess.run([str(part) for part in command], **options).returncode == 0
    except OSError:
        return False


def install_qt_libraries() -> bool:
    """Whether Qt has its system libraries, after installing them if that needs no password."""
    qt = runpy.run_path(str(ROOT / "painscope" / "qt_libraries.py"))
    missing = qt["missing_packages"]()
    if missing and shutil.which("apt-get"):
        sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
        if not sudo or succeeds(*sudo, "true", stderr=subprocess.DEVNULL):
            say("Installing the system libraries that the window needs.")
            apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]
            succeeds(*apt, "update")  # One unreachable source fails this, and may not matter.
            succeeds(*apt, "install", "--no-install-recommends", *missing)
            missing = qt["missing_packages"]()
    if missing:
        say("The window needs system libraries that this script could not install.")
        say("Run this line (or install your distribution's equivalents), then start again:\n")
        say(f"  {qt['install_line'](missing)}\n")
    return not missing


def create_environment() -> None:
    say(f"Creating {VENV}.")
    # Debian's Python leaves ensurepip to another package; its own pip can stand in.
    has_ensurepip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=has_ensurepip)
    outer_pip = (sys.executable, "-m", "pip", "--python", PYTHON)
    if not has_ensurepip and not succeeds(*outer_pip, "install", *pip_sources(), "pip"):
        sys.exit("Could not put pip into .venv; install python3-venv, then start again.")


def pip_sources() -> list[object]:
    return ["--no-index", "--find-links", ROOT / WHEELS] if (ROOT / WHEELS).is_dir() else []


def get_constraint_options() -> list[object]:
    return ["--constraint", CONSTRAINTS, "--build-constraint", CONSTRAINTS]


def is_environment_usable() -> bool:
    """Whether .venv has pip and a supported Python."""
    check = f"import pip, sys; sys.exit(sys.version_info < {MIN_PYTHON_VERSION})"
    return succeeds(PYTHON, "-c", check, stderr=subprocess.DEVNULL)


def install_cpu_torch() -> None:
    """On Linux without an NVIDIA driver, install torch's CPU build if pip's index has it.

    PyPI has only the CUDA build for Linux, which the main installation then takes.
    """
    if sys.platform != "linux" or shutil.which("nvidia-smi"):
        return
    pins = re.findall(r"^(?:torch|torchvision)==[\d.]+", CONSTRAINTS.read_text(), re.MULTILINE)
    pip = (PYTHON, "-m", "pip", "install", *pip_sources(), "--no-deps")
    if succeeds(*pip, *(f"{pin}+cpu" for pin in pins), capture_output=True):
        say("No NVIDIA driver was found, so PyTorch was installed without CUDA.")


def install(extras: str = "") -> None:
    """Install the project, unless this folder already has it with today's dependencies."""
    if not extras and pip_sources():
        extras = "[lsl]"  # It is in the folder, and cannot be fetched later.
    requirements = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    digest = hashlib.sha256(os.fsencode(ROOT) + requirements).hexdigest()
    stamp = VENV / f"installed-{digest[:16]}"
    if PYTHON.exists() and stamp.exists() and extras in stamp.read_text():
        return
    if not is_environment_usable():
        create_environment()
    say("Installing Painscope and PyTorch. The first time takes some minutes and up to 7 GB.")
    install_cpu_torch()
    pip = (PYTHON, "-m", "pip", "install", *pip_sources(), *get_constraint_options())
    if not succeeds(*pip, "--editable", f".{extras}", cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed for the reason above; fix that, then start again.")
    for old in VENV.glob("installed-*"):
        old.unlink()
    stamp.write_text(extras)


def pack(folder: Path) -> int:
    if folder.resolve().is_relative_to(ROOT) or (folder.exists() and any(folder.iterdir())):
        sys.exit(f"Name a new or empty folder outside {ROOT}.")
    install()
    leave_out = shutil.ignore_patterns("__pycache__")
    for name in ("painscope", "packaging", "docs"):
        shutil.copytree(ROOT / name, folder / name, ignore=leave_out)
    for file in (ROOT / "pyproject.toml", CONSTRAINTS, ROOT / "README.md", *ROOT.glob("LICENSE*")):
        shutil.copy(file, folder)
    # Wheels are built here, so that the other machine needs no compiler.
    build = (PYTHON, "-m", "pip", "wheel", "--wheel-dir", folder.resolve() / WHEELS)
    if not succeeds(*build, *get_constraint_options(), ".[lsl]", "pip", "setuptools", cwd=folder):
        return 1
    for leftover in ("build", "painscope.egg-info"):
        shutil.rmtree(folder / leftover, ignore_errors=True)
    if not succeeds(PYTHON, "-m", "painscope", "doctor", "--copy-weights", folder / WEIGHTS):
        return 1
    say(f"Copy {folder} to the other machine, and there run packaging/start.py from inside it.")
    return 0


def python(*arguments: str, cwd: Path | None = None) -> int:
    weights = {"PAINSCOPE_WEIGHTS": str(ROOT / WEIGHTS)} if (ROOT / WEIGHTS).is_dir() else {}
    return subprocess.run([PYTHON, *arguments], cwd=cwd, env=weights | os.environ).returncode


def main(arguments: list[str]) -> int:
    if sys.version_info < MIN_PYTHON_VERSION:
        sys.exit("Painscope needs Python 3.15 or later; run this script with a newer Python.")
    action, rest = (arguments[0], arguments[1:]) if arguments else ("", [])
    if action == "pack" and len(rest) == 1:
        return pack(Path(rest[0]))
    if action == "run":
        install()
        return python("-m", "painscope", *rest)
    if action not in ("", "test"):
        say(__doc__)
        return 0 if action in ("-h", "--help") else 2
    has_qt = install_qt_libraries()
    install("[dev,lsl]" if action == "test" else "")
    if not has_qt:
        sys.exit("Painscope is installed, but the window still needs the libraries named above.")
    if action == "test":
        return python("-m", "pytest", *rest, cwd=ROOT)
    return python("-m", "painscope", "demo")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
