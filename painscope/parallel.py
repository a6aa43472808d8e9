"""Using every core from threads. Decoding, OpenCV and torch all release the interpreter lock."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

_MOST_WORKERS = 8  # Past this, threads mostly wait for the interpreter; use torchrun instead.
_MOST_PROCESSES = 2  # Each takes half a gigabyte, and a laptop has other work.


def cores() -> int:
    """The cores that this process may use, shared evenly with other ranks on the machine."""
    return max(1, (os.process_cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def workers_for(jobs: int) -> int:
    return max(1, min(jobs, cores(), _MOST_WORKERS))


def processes_for_fits() -> int:
    return min(cores(), _MOST_PROCESSES)


def in_parallel[T, R](
    work: Callable[[T], R], items: Iterable[T], workers: int, stop: Event | None = None
) -> Generator[R]:
    """`map`, in order, running only a little ahead of whoever takes the results.

    However it ends, Ctrl+C included, it sets `stop` before it waits for the work in hand.
    """
    pool = ThreadPoolExecutor(workers, "painscope worker")
    try:
        yield from pool.map(work, items, buffersize=4 * workers)
    finally:
        if stop is not None:
            stop.set()
        pool.shutdown(cancel_futures=True)


def read_ahead[T](items: Iterable[T]) -> Generator[T]:
    """The same items, each made on another thread while the ones before it are in use."""
    source = iter(items)
    results = in_parallel(lambda _: next(source, None), iter(int, 1), workers=1)
    try:
        for item in results:
            if item is None:
                return
            yield item
    finally:
        results.close()
