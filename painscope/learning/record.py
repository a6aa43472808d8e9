"""What is kept of a fit while it runs: its curves by epoch, and a checkpoint to resume from."""

import pickle
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import torch

from painscope.files import replacing
from painscope.learning import ranks

SAVE_EVERY_S = 60.0  # So a fit that takes less than this never touches the disk.


class Stateful(Protocol):
    def state_dict(self) -> Mapping[str, Any]: ...

    def load_state_dict(self, state: Any, /) -> Any: ...


class Record:
    """`checkpoint` must be named after everything that decides the fit."""

    def __init__(self, epoch_steps: int, checkpoint: Path | None = None) -> None:
        self.history: dict[str, list[float]] = {}
        self._epoch: dict[str, list[float]] = {}
        self._epoch_steps, self._checkpoint = epoch_steps, checkpoint
        self._saved_at, self._long = time.monotonic(), False

    def note(self, figures: Mapping[str, float]) -> None:
        for name, value in figures.items():
            self._epoch.setdefault(name, []).append(value)

    @property
    def epoch_is_over(self) -> bool:
        return len(self._epoch.get("loss", ())) >= self._epoch_steps

    def close_epoch(self, **more: float) -> dict[str, float]:
        """Add the epoch's means to the history, and return them with its number."""
        means = {name: fmean(values) for name, values in self._epoch.items()} | more
        self._epoch = {}
        for name, value in means.items():
            self.history.setdefault(name, []).append(value)
        return {**means, "epoch": len(self.history["loss"])}

    def resume(self, parts: Mapping[str, Stateful]) -> int:
        """Load the checkpoint into `parts`, and return its step; 0 without a whole one."""
        self._saved_at = time.monotonic()
        if self._checkpoint is None:
            return 0
        try:
            saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        except OSError, RuntimeError, EOFError, pickle.UnpicklingError:
            return 0
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        torch.set_rng_state(saved["random"])
        self.history.update(saved["history"])
        self._epoch, self._long = saved["epoch"], True
        return int(saved["step"])

    def save(self, parts: Mapping[str, Stateful], step: int, *, stopping: bool = False) -> None:
        """Write a checkpoint if one is due, or if a long fit is `stopping`."""
        due = time.monotonic() - self._saved_at >= SAVE_EVERY_S or (stopping and self._long)
        if self._checkpoint is None or not due or ranks.place()[0] > 0:
            return
        state: dict[str, Any] = {name: part.state_dict() for name, part in parts.items()}
        state |= {"history": self.history, "epoch": self._epoch, "random": torch.get_rng_state()}
        with replacing(self._checkpoint) as partial, partial.open("wb") as file:
            torch.save({**state, "step": step}, file)
        self._saved_at, self._long = time.monotonic(), True

    def discard_checkpoint(self) -> None:
        if self._checkpoint is not None and ranks.place()[0] == 0:
            self._checkpoint.unlink(missing_ok=True)
