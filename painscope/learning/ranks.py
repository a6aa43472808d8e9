"""Sharing one fit among the processes that torchrun started."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

_alone = ContextVar("alone", default=False)


@contextmanager
def alone() -> Iterator[None]:
    """Fits inside this are the process's own, as when each rank takes different folds."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def place() -> tuple[int, int]:
    """This process's rank, and how many share the fit."""
    if _alone.get() or not (distributed.is_available() and distributed.is_initialized()):
        return 0, 1
    return distributed.get_rank(), distributed.get_world_size()


def averaging_gradients(module: nn.Module) -> nn.Module:
    if place()[1] == 1:
        return module
    return DistributedDataParallel(module)


def gathered(own: Tensor) -> Tensor:
    """Every rank's rows, in rank order. Each rank must bring as many."""
    count = place()[1]
    if count == 1:
        return own
    parts = [torch.empty_like(own) for _ in range(count)]
    distributed.all_gather(parts, own.contiguous())
    return torch.cat(parts)


def agree_on_buffers(module: nn.Module) -> None:
    """Batch norm's statistics follow each rank's own bags; all take the first rank's."""
    if place()[1] > 1:
        for buffer in module.buffers():
            distributed.broadcast(buffer, 0)


def by_first[T](work: Callable[[], T]) -> T:
    """`work` is done by the first rank alone, and every rank gets its result."""
    rank, count = place()
    result: list[Any] = [None if rank else work()]
    if count > 1:
        distributed.broadcast_object_list(result, 0)
    return result[0]
