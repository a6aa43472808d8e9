"""Bags of frames, and drawing a few frames from a few bags for each training step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from painscope.learning.recipe import Recipe
from painscope.rows import Rows

_REMEMBERED = 4


@dataclass(frozen=True)
class Subset:
    """Some of another's rows, so that bags which overlap hold no copies."""

    source: Rows
    chosen: np.ndarray

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.source[self.chosen[rows]]


@dataclass(frozen=True)
class Bag:
    frames: Rows
    label: int  # The highest level of any frame.
    rest: np.ndarray | None = None  # One more frame, whose encoding is subtracted from the others'.
    truth: np.ndarray | None = None  # Each frame's level, -1 where unknown. For φ and γ alone.
    altered: bool = False  # A copy made for training, on which no threshold is set.


class Batch(NamedTuple):
    bags: np.ndarray  # (bags,): which were drawn.
    rows: np.ndarray  # (bags, frames): which of their frames.
    frames: np.ndarray  # (bags, frames, ...), followed by the rest face where bags have one.
    mask: np.ndarray  # (bags, frames): False on padding.
    labels: np.ndarray  # (bags,)


def spread_rows(length: int, count: int, within: np.ndarray | float = 0.5) -> np.ndarray:
    """One row from each of `count` equal stretches, at a position `within` it; all, if fewer."""
    if length <= count:
        return np.arange(length)
    return np.minimum((np.arange(count) + within) * length / count, length - 1).astype(np.int64)


class Sampler:
    """Goes through the bags in shuffled order. A step's memory does not depend on their length.

    Ranks that share a fit choose the same bags for a step, and each loads its part of them.
    """

    def __init__(
        self, bags: Sequence[Bag], recipe: Recipe, seed: int, rank: int = 0, ranks: int = 1
    ) -> None:
        self._bags, self._frames = bags, recipe.frames_per_bag
        self._own = slice(rank, None, ranks)
        self._random = np.random.default_rng(seed)
        labels = np.array([bag.label for bag in bags])
        # Steps take turns at the splits, and draw equally from each group of theirs.
        self._splits = [[np.arange(len(bags))]]
        if recipe.balanced and len(set(labels)) > 1:
            cuts = np.unique(labels)[1:]
            self._splits = [[np.flatnonzero(labels >= k), np.flatnonzero(labels < k)] for k in cuts]
        groups = len(self._splits[0])
        self._size = math.ceil(recipe.bags_per_step / groups / ranks) * ranks
        self._queues: list[list[list[int]]] = [[[] for _ in split] for split in self._splits]
        self._peaks: dict[int, list[int]] = {}
        self._turn = 0

    def draw(self) -> Batch:
        everyone = self._choose()
        chosen, within = everyone[self._own], self._random.random((len(everyone), self._frames))
        drawn = list(map(self._rows, chosen, within[self._own], strict=False))
        longest = max(map(len, drawn))
        mask = np.arange(longest) < np.array([len(rows) for rows in drawn])[:, None]
        padded = np.array([np.resize(rows, longest) for rows in drawn])
        bags = [self._bags[at] for at in chosen]
        frames = [with_rest(bag, rows) for bag, rows in zip(bags, padded, strict=True)]
        labels = np.array([bag.label for bag in bags])
        return Batch(np.array(chosen), padded, np.stack(frames), mask, labels)

    def remember(self, batch: Batch, scores: np.ndarray) -> None:
        """Keep each long bag's highest frames for its next draw, which might else miss its peak."""
        for at, rows, row_scores in zip(batch.bags.tolist(), batch.rows, scores, strict=True):
            if len(self._bags[at].frames) > 3 * self._frames:
                self._peaks[at] = rows[np.argsort(row_scores)[-_REMEMBERED:]].tolist()

    def state_dict(self) -> dict[str, Any]:
        random = self._random.bit_generator.state
        return {"random": random, "queues": self._queues, "peaks": self._peaks, "turn": self._turn}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._random.bit_generator.state = state["random"]
        self._queues, self._peaks, self._turn = state["queues"], state["peaks"], state["turn"]

    def _choose(self) -> list[int]:
        chosen = []
        for group, queue in zip(self._splits[self._turn], self._queues[self._turn], strict=True):
            while len(queue) < self._size:
                queue += self._random.permutation(group).tolist()
            chosen += queue[: self._size]
            del queue[: self._size]
        self._turn = (self._turn + 1) % len(self._splits)
        return chosen

    def _rows(self, at: int, within: np.ndarray) -> np.ndarray:
        rows = spread_rows(len(self._bags[at].frames), self._frames, within)
        if at in self._peaks:
            rows = np.union1d(rows, self._peaks[at])
        return rows


def with_rest(bag: Bag, rows: np.ndarray | slice) -> np.ndarray:
    frames = bag.frames[rows]
    return frames if bag.rest is None else np.concatenate([frames, bag.rest[None]])
