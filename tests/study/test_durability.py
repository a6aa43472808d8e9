"""Real processes, killed, starved of disk or racing each other."""

import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from painscope.study import Study
from painscope.study.audit import audit_trail
from painscope.study.ratings import current_ratings, rate
from tests.support import stand_in_study

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and permissions")

PRELUDE = """
import os, sys
from painscope.errors import PainscopeError
from painscope.study import Study
from painscope.study.ratings import rate
folder, rater = sys.argv[1:]
def keep_rating(study, count, padding=""):
    try:
        for at in range(count):
            rate(study, at % 4 + 1, rater, at % 4, note=f"{rater} {at}.{padding}")
            print(f"{rater} {at}.", flush=True)
    except PainscopeError as error:
        sys.exit(str(error))
"""


def start(study, rater, code):
    command = [sys.executable, "-c", PRELUDE + code, str(study.folder), rater]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def saved(study):
    trail = audit_trail(Study.open(study.folder))
    return {e.detail.partition("note: ")[2].strip("x") for e in trail if e.action == "rated"}


def test_a_kill_at_any_moment_keeps_every_accepted_rating(study):
    chance, accepted = random.Random(0), set()
    for turn in range(6):
        with start(study, f"R{turn}", "keep_rating(Study.open(folder), 10**6)") as child:
            first = child.stdout.readline()
            time.sleep(chance.uniform(0, 0.05))
            child.kill()
            accepted |= {first.strip(), *child.stdout.read().splitlines()}
        assert accepted <= saved(study)


def test_a_kill_inside_a_large_change_leaves_none_of_it(study):
    code = """
study = Study.open(folder)
with study.transaction():
    keep_rating(study, 100, "x" * 100_000)
    os.kill(os.getpid(), 9)
"""
    size = study.db.path.stat().st_size
    start(study, "A", code).communicate()
    assert study.db.path.stat().st_size > size  # The change had reached the file.
    assert saved(study) == set()


def test_processes_and_threads_rating_at_once_lose_nothing(study):
    code = "study = Study.open(folder); print(flush=True); keep_rating(study, 60)"
    children = [start(study, rater, code) for rater in "AB"]
    for child in children:
        child.stdout.readline()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: rate(study, 1, "C", 1, f"C {at}."), range(60)))
    assert [child.communicate()[1] for child in children] == ["", ""]
    assert saved(study) == {f"{rater} {at}." for rater in "ABC" for at in range(60)}


@posix_only
def test_a_full_disk_says_so_and_keeps_what_was_accepted(study):
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, [{study.db.path.stat().st_size + 50_000}] * 2)
keep_rating(Study.open(folder), 100, "x" * 4000)
"""
    accepted, error = start(study, "A", code).communicate()
    assert error.startswith("Nothing was saved.") and "full" in error
    assert saved(study) == set(accepted.splitlines()) != set()


@pytest.fixture
def public_study():
    """A study that another user can reach, unlike one under pytest's private folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield stand_in_study(Path(folder), ["P1"])


@posix_only
@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_folder_opens_for_reading_and_refuses_ratings(public_study, file_mode):
    code = """
if os.getuid() == 0:
    import glob  # pathlib imports it lazily, and the other user may be unable to read Python.
    os.setuid(65534)  # Permissions do not bind root.
study = Study.open(folder)
print(study.labels())
keep_rating(study, 1)
"""
    rate(public_study, 1, "B", 2)
    public_study.db.path.chmod(file_mode)
    public_study.folder.chmod(0o555)
    output, error = start(public_study, "A", code).communicate()
    assert output == "{1: 2}\n", error
    assert error.startswith("Nothing was saved.") and "read-only" in error
    assert len(current_ratings(public_study)) == 1
