"""Checking the bags and labels that someone passes to `fit_bags`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from painscope.errors import PainscopeError
from painscope.rows import Rows

MOST_LEVELS = 100


class _Floats:
    """Rows as float32, refusing any that are not numbers when they are read."""

    def __init__(self, source: Rows, name: str) -> None:
        self._source, self._name = source, name

    def __len__(self) -> int:
        return len(self._source)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        values = np.array(self._source[rows], np.float32)
        if not np.isfinite(values).all():
            raise PainscopeError(f"{self._name} holds NaN or infinity; fill in or drop those rows.")
        return values


def checked_rows(bag: Rows, shape: tuple[int, ...] | None, name: str) -> Rows:
    if len(bag) == 0:
        raise PainscopeError(f"{name} is empty; leave it out.")
    # A data frame's brackets take columns, not rows. A mapped file stays on disk.
    if isinstance(bag, list | tuple) or hasattr(bag, "__array__"):
        try:
            bag = np.asarray(bag)
            bag[:1].astype(np.float32)
        except (ValueError, TypeError) as error:
            raise PainscopeError(
                f"{name} is not an array of numbers; convert it to one."
            ) from error
    if (own := np.shape(bag[:1])[1:]) != shape and shape is not None:
        raise PainscopeError(f"{name} has instances of shape {own}; all must be {shape}.")
    return _Floats(bag, name)


def checked_labels(labels: ArrayLike, bags: int) -> np.ndarray:
    given = np.asarray(labels)
    if given.shape != (bags,):
        raise PainscopeError(
            f"There are {bags} bags and {given.size} labels; give one label a bag."
        )
    if not np.isin(given, np.arange(MOST_LEVELS)).all():
        raise PainscopeError(f"Labels must be whole numbers from 0 to {MOST_LEVELS - 1}.")
    if len(np.unique(given)) < 2:
        raise PainscopeError("Training needs bags with at least two different labels.")
    return given.astype(np.int64)


def checked_truths(
    given: Sequence[ArrayLike] | None, bags: Sequence[Rows]
) -> list[np.ndarray | None]:
    if given is None:
        return [None] * len(bags)
    if [np.shape(own) for own in given] != [(len(bag),) for bag in bags]:
        raise PainscopeError("Instance labels must give one level for each instance of each bag.")
    return [np.asarray(own) for own in given]
