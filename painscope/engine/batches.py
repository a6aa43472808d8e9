"""Running one piece of work on many clips, across the cores, finishing the good ones."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

lazy import torch

from painscope.errors import Cancelled, PainscopeError
from painscope.parallel import cores, in_parallel, workers_for
from painscope.progress import Reporter


@dataclass(frozen=True)
class Share:
    """What one piece of work may use, and how it says how far it is (0 to 1) or is stopped."""

    threads: int
    advance: Callable[[float], None]


def each[T, R](
    stage: str,
    work: Callable[[T, Share], R],
    items: Sequence[T],
    reporter: Reporter,
    problems: list[str] | None,
) -> Iterator[tuple[T, R | None]]:
    """Each item and its result, in order. One that fails is named in `problems` and gets None.

    Without a list of `problems`, the first failure is raised.
    """
    workers = workers_for(len(items))
    shares, abandoned, lock = [0.0] * len(items), threading.Event(), threading.Lock()
    done = 0.0

    def run(at: int) -> R | PainscopeError:
        def advance(share: float) -> None:
            nonlocal done
            if abandoned.is_set():
                raise Cancelled
            reporter.check()
            if share - shares[at] >= min(0.5, len(items) / 200) or share == 1 > shares[at]:
                with lock:
                    done, shares[at] = done + share - shares[at], share
                    reporter.update(stage, round(done, 3), len(items))

        try:
            advance(0)
            torch.set_num_threads(1)
            return work(items[at], Share(max(1, cores() // workers), advance))
        except PainscopeError as error:
            return error
        finally:
            advance(1)

    if items:
        reporter.update(stage, 0, len(items))
    with closing(in_parallel(run, range(len(items)), workers, abandoned)) as results:
        for item, result in zip(items, results, strict=True):
            if not isinstance(result, PainscopeError):
                yield item, result
            elif problems is None or isinstance(result, Cancelled):
                raise result
            else:
                problems.append(str(result))
                yield item, None
