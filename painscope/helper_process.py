"""Work in another process, for what holds the interpreter lock too often to gain from a thread."""

import multiprocessing
import pickle
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection

from painscope.errors import Cancelled, PainscopeError
from painscope.process import tune_process
from painscope.progress import Reporter


@contextmanager
def helping[R](work: Callable[[Reporter], R]) -> Iterator[Callable[[Reporter], R]]:
    """Start `work`, and yield a function that waits for its result. Leaving the block stops it.

    A pool could neither be stopped in mid-task nor notice that its owner had been killed.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    # Pickled by hand, or torch would pass every tensor through shared memory.
    process = context.Process(target=_serve, args=(pickle.dumps(work), theirs), daemon=True)

    def result(reporter: Reporter) -> R:
        while not ours.poll(0.1):
            reporter.check()
        try:
            outcome = pickle.loads(ours.recv_bytes())
        except (EOFError, OSError) as error:
            raise PainscopeError(
                "A helper process ended early; free some memory and try again."
            ) from error
        if isinstance(outcome, PainscopeError):
            raise outcome
        return outcome

    with closing(ours):
        with closing(theirs):
            process.start()
        try:
            yield result
        finally:
            process.kill()
            process.join()


def _serve(work: bytes, answer: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the owner to answer.
    tune_process()
    try:
        outcome = pickle.loads(work)(Reporter(_stop_if_orphaned))
    except PainscopeError as error:
        outcome = error
    with suppress(BrokenPipeError):
        answer.send_bytes(pickle.dumps(outcome))


def _stop_if_orphaned(_: object) -> None:
    if (owner := multiprocessing.parent_process()) and not owner.is_alive():
        raise Cancelled
