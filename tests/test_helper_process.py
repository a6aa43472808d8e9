import multiprocessing
import subprocess
import sys
from threading import Event

import pytest

from painscope.errors import Cancelled, PainscopeError
from painscope.helper_process import helping
from painscope.progress import SILENT, Reporter
from tests.support import busy_until_stopped, crash, refuse


def test_a_helpers_refusal_and_its_death_each_become_a_sentence():
    for work, sentence in ((refuse, "No good"), (crash, "ended early")):
        with helping(work) as result, pytest.raises(PainscopeError, match=sentence):
            result(SILENT)


def test_cancelling_stops_a_helper_in_the_middle_of_its_work():
    cancel = Event()
    cancel.set()
    with pytest.raises(Cancelled), helping(busy_until_stopped) as result:
        result(Reporter(cancel=cancel))
    assert not multiprocessing.active_children()


def test_a_helper_ends_quietly_when_its_owner_is_killed():
    script = (
        "import os; from painscope.helper_process import helping\n"
        "from tests.support import busy_until_stopped\n"
        "with helping(busy_until_stopped): os._exit(0)"
    )
    # The helper inherits the pipe, so this returns only once it has gone.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert ended.stderr == b""
