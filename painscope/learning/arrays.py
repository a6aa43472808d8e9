"""Multiple-instance learning on any bags of arrays, by the loop that trains on video."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from painscope.errors import PainscopeError
from painscope.learning.array_checks import checked_labels, checked_rows, checked_truths
from painscope.learning.bags import Bag, spread_rows
from painscope.learning.calibration import threshold_lines
from painscope.learning.loop import bag_features, fit
from painscope.learning.losses import LOSS_TYPES
from painscope.learning.recipe import Recipe, choose_recipe
from painscope.learning.record import Record
from painscope.models.device import choose_device, to_device
from painscope.models.framewise import Framewise
from painscope.models.network import BranchNetwork
from painscope.models.table_encoder import table_encoder
from painscope.predictions.curve import levels_of, sigmoid
from painscope.progress import OnProgress, Reporter
from painscope.rows import Rows

ARRAYS = Recipe(
    name="arrays",
    rest=False,
    steps=300,
    epochs=10,
    bags_per_step=16,
    frames_per_bag=32,
    learning_rate=3e-3,
    weight_decay=0.1,
    peak_share=0.5,
    calibrate=False,
)


class BagModel(nn.Module):
    """What `fit_bags` returns. A level is the highest branch whose probability is over a half."""

    bag_lines: Tensor

    def __init__(self, network: BranchNetwork, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.network, self._shape = network, shape
        self.register_buffer("bag_lines", torch.stack([network.gain, network.shift]))
        #: By epoch: loss and, given instance labels, phi and gamma.
        self.history: dict[str, list[float]] = {}

    @torch.inference_mode()
    def instance_probabilities(self, instances: Rows) -> np.ndarray:
        """(instances, branches), each instance as a bag of one."""
        return self.network.frame_logits(self._features(instances)).sigmoid().cpu().numpy()

    def instance_levels(self, instances: Rows) -> np.ndarray:
        return levels_of(self.instance_probabilities(instances))

    @torch.inference_mode()
    def bag_logits(self, bags: Sequence[Rows]) -> np.ndarray:
        """(bags, branches), pooled over all of each bag's instances."""
        logits = torch.cat([self.network(self._features(bag)[None]).logits for bag in bags])
        return (logits * self.bag_lines[0] + self.bag_lines[1]).cpu().numpy()

    def bag_levels(self, bags: Sequence[Rows]) -> np.ndarray:
        return levels_of(sigmoid(self.bag_logits(bags)))

    @torch.inference_mode()
    def weights(self, bag: Rows) -> np.ndarray:
        """(instances, branches) pooling weights: the paper's RGP information table."""
        return self.network(self._features(bag)[None]).weights[0].cpu().numpy()

    def fit_thresholds(self, bags: Sequence[Rows], labels: np.ndarray, loss: str) -> None:
        """Calibrate once: bags by their pooled scores, instances by each bag's highest."""
        network, criterion = self.network, LOSS_TYPES[loss](self.network.branches)
        with torch.inference_mode():
            peaks = torch.stack([network.frame_logits(self._features(b)).amax(0) for b in bags])
        self.bag_lines.copy_(threshold_lines(self.bag_logits(bags), labels, criterion))
        gain, shift = threshold_lines(peaks.cpu().numpy(), labels, criterion)
        network.gain.copy_(gain)
        network.shift.copy_(shift)

    def _features(self, bag: Rows) -> Tensor:
        return bag_features(self.network, Bag(checked_rows(bag, self._shape, "The bag"), 0))


def fit_bags(
    bags: Sequence[Rows],
    labels: ArrayLike,
    *,
    encoder: nn.Module | None = None,
    recipe: str | Recipe = ARRAYS,
    pooling: str | None = None,
    loss: str | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str | None = None,
    instance_labels: Sequence[ArrayLike] | None = None,
    checkpoint: Path | str | None = None,
    on_epoch: Callable[[BagModel], None] | None = None,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> BagModel:
    """Learn to label instances from one label a bag.

    Each bag is an array of shape (instances, ...), or anything that loads such rows on demand.
    Its label, from 0, is the highest of its instances'. A copy of `encoder` learns to take float32
    (instances, ...) to (instances, features); the default suits rows of a table.
    `instance_labels`, -1 where unknown, add φ and γ to the history and change nothing else.
    A long fit keeps its state in the folder `checkpoint`, and the same call resumes from there.
    """
    recipe, reporter = choose_recipe(recipe, pooling, loss, steps), Reporter(progress, cancel)
    levels = checked_labels(labels, len(bags))
    shape = checked_rows(bags[0], None, "Bag 0")[:1].shape[1:]
    rows = [checked_rows(bag, shape, f"Bag {at}") for at, bag in enumerate(bags)]
    truths = checked_truths(instance_labels, rows)
    labelled = [
        Bag(own, level, truth=truth) for own, level, truth in zip(rows, levels, truths, strict=True)
    ]
    sample = np.concatenate(
        [rows[at][spread_rows(len(rows[at]), 16)] for at in spread_rows(len(rows), 256)]
    )
    torch.manual_seed(seed)
    target = choose_device(device)
    encoder = (table_encoder(sample) if encoder is None else copy.deepcopy(encoder)).to(target)
    with torch.no_grad():
        features = encoder.eval()(to_device(sample[:2], target)).shape[1:]
    if len(features) != 1:
        raise PainscopeError("The encoder must give (instances, features); end it with Flatten.")
    network = BranchNetwork(Framewise(encoder), features[0], int(levels.max()), recipe.pooling)
    model = BagModel(network, shape).to(target)
    path = None
    if checkpoint is not None:
        about = repr((recipe, seed, encoder, levels.tolist(), [len(own) for own in rows]))
        path = (
            Path(checkpoint)
            / f"{hashlib.sha256(about.encode() + sample.tobytes()).hexdigest()[:16]}.pt"
        )
    record = Record(recipe.epoch_steps, path)
    model.history = record.history

    def on_step(step: int, _: float) -> None:
        if record.epoch_is_over:
            reporter.update("Training", step, recipe.steps, **record.close_epoch())
            if on_epoch is not None:
                on_epoch(model)
        reporter.check()

    fit(network, labelled, replace(recipe, calibrate=False), seed, on_step, record)
    if recipe.calibrate:
        model.fit_thresholds(rows, levels, recipe.loss)
    record.discard_checkpoint()
    return model.eval()
