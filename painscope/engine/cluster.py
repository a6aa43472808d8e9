"""Splitting a job among the processes that torchrun started. Alone, each of these does nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from painscope.engine.batches import Share, each
from painscope.learning.ranks import place
from painscope.progress import Reporter
from painscope.study import Study


@contextmanager
def joined() -> Iterator[None]:
    if int(os.environ.get("WORLD_SIZE", 1)) < 2 or distributed.is_initialized():
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    # A rank may wait for as long as another's videos take to read.
    distributed.init_process_group(timeout=timedelta(days=7))
    try:
        yield
    finally:
        distributed.destroy_process_group()


def leads() -> bool:
    """Whether this is the one process that writes the study and the results."""
    return place()[0] == 0


def open_study(study: Study | Path | str) -> Study:
    """Opening a study backs it up and may migrate it, which only the first rank does."""
    if isinstance(study, Study):
        return study
    return Study.open(study) if leads() else Study(Path(study))


def own_share[T](items: Sequence[T]) -> Sequence[T]:
    rank, count = place()
    return items[rank::count]


def from_every_rank[T](own: list[T]) -> list[T]:
    """All ranks' lists joined, once every rank has got this far."""
    if place()[1] == 1:
        return own
    lists: list[Any] = [None] * place()[1]
    distributed.all_gather_object(lists, own)
    return [item for items in lists for item in items]


def fill_cache[T](
    stage: str, work: Callable[[T, Share], object], items: Sequence[T], reporter: Reporter
) -> None:
    """Each rank does its share of work that keeps its results on disk, and waits for the others.

    Doing all of it afterwards only reads those back, and is what reports any failure.
    """
    if place()[1] > 1:
        for _ in each(stage, work, own_share(items), reporter, []):
            pass
        from_every_rank([])
