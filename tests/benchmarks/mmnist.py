"""Tables 2, 4 and 7 of the RGMIL paper: labelling single digits, from bags of them."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import nn

from painscope.learning.arrays import ARRAYS, fit_bags
from painscope.learning.bags import Subset
from painscope.learning.recipe import RECIPES
from painscope.models.device import mixed_precision
from tests.benchmarks.runs import Runs, heading, options, row, spread

BAGS = 4000
PUBLISHED_EPOCHS = {2: 30, 7: 100}
STEPS = {10: 12_000, 64: 4000, 512: 2000}  # Of one bag each, for every method.
BASELINES = ("rgp", "max", "attention", "gated-attention", "dual-stream")
ABLATIONS = ("rgp-baseline", "rgp-normalised")
METHODS = (*BASELINES, *ABLATIONS, "sampled")
SIZES = {2: (10, 64, 512), 7: (10, 64)}
# Table 2's 10,000 test images are those of test bags, in which low digits are the commonest: a
# bag labelled 1 is half 0s. Table 7's four classes have a quarter of the data each.
TEST_SHARES = {2: np.array([25, 13, 7, 3]) / 48, 7: np.full(4, 1 / 4)}
# Ours, chosen with --trial. A whole bag is satisfied by its clearest digits, and the hard ones are
# never learned. A small sample often holds just one of the label's digits, which must then fire.
SAMPLED = replace(ARRAYS, bags_per_step=8, learning_rate=0.01, fixed_regressor=0.1, remember=False)
SAMPLE = {2: 8, 7: 12}


class Digits(nn.Module):
    """The paper's network. Pooling before each ReLU gives the same numbers sooner."""

    def __init__(self):
        super().__init__()
        first, second = nn.Conv2d(1, 20, 3), nn.Conv2d(20, 32, 3)
        self.layers = nn.Sequential(
            first, nn.MaxPool2d(2), nn.ReLU(), second, nn.MaxPool2d(2), nn.ReLU()
        ).to(memory_format=torch.channels_last)

    def forward(self, digits):
        # The two poolings round down, so the last two rows and columns never reach the output.
        pixels = (digits[:, :26, :26, None].permute(0, 3, 1, 2) / 255 - 0.1307) / 0.3081
        with mixed_precision(digits.device):
            maps = self.layers(pixels)
        return nn.functional.avg_pool2d(maps.float(), 2, stride=1).flatten(1)  # 5 x 5 to 4 x 4


@cache
def digits(data, table, trial):
    """Training and test (images, levels). A `trial` scores 10,000 training digits instead."""
    with np.load(data / "mnist" / "mnist.npz") as file:
        sets = [(file[f"x_{part}"], file[f"y_{part}"].astype(int)) for part in ("train", "test")]
    if trial:
        sets = [(sets[0][0][part], sets[0][1][part]) for part in np.s_[:-10_000, -10_000:]]
    if table == 7:
        return [(images, np.maximum(digit - 6, 0)) for images, digit in sets]
    return [(images[digit <= 3], digit[digit <= 3]) for images, digit in sets]


def draw_bag(by_level, label, size, table, random):
    """Table 2 has all digits up to the label alike. Table 7 has a tenth of the label's digit."""
    levels = random.integers(label + 1, size=size)
    if table == 7:
        levels = label * (random.permutation(size) < round(size / 10))
    elif label not in levels:
        levels[random.integers(size)] = label
    return np.choose(levels, [random.choice(own, size) for own in by_level])


def recipe_for(method, table, size):
    loss = "unordered" if table == 7 else None
    if method == "sampled":
        return replace(SAMPLED, loss=loss or "cumulative", frames_per_bag=SAMPLE[table])
    return replace(RECIPES["paper"], pooling=method, loss=loss or "masked", frames_per_bag=size)


def measure(chosen):
    def mmnist(table, size, method, steps, trial, seed):
        (images, levels), (test_images, test_levels) = digits(chosen.data, table, trial)
        random = np.random.default_rng(seed)
        by_level = [np.flatnonzero(levels == level) for level in range(4)]
        drawn = [draw_bag(by_level, at % 4, size, table, random) for at in range(BAGS)]
        epochs = max(10, steps // BAGS)
        recalls = []

        # A constant rate on single bags is noisy, so no one moment stands for a run. Table 2
        # is the mean over all of its epochs, and a shorter run counts its last three tenths.
        uncounted = 0 if chosen.published and table == 2 else epochs - 3

        def score(model):
            if len(model.history["loss"]) <= uncounted:
                return
            right = model.instance_levels(test_images) == test_levels
            recalls.append([100 * right[test_levels == level].mean() for level in range(4)])

        torch.manual_seed(seed)
        model = fit_bags(
            [Subset(images, rows) for rows in drawn],
            [levels[rows].max() for rows in drawn],
            encoder=Digits(),
            recipe=replace(recipe_for(method, table, size), steps=steps, epochs=epochs),
            seed=seed,
            instance_labels=[levels[rows] for rows in drawn],  # For φ and γ alone.
            on_epoch=score,
        )
        by_class = np.mean(recalls, axis=0)
        return {
            "accuracy": float(by_class @ TEST_SHARES[table]),
            "balanced": float(by_class.mean()),
            "recalls": recalls,
            **model.history,
        }

    return mmnist


def main():
    parser = options(__doc__)
    parser.add_argument("--published", action="store_true", help="the paper's number of epochs")
    parser.add_argument("--trial", action="store_true", help="leave the test digits unseen")
    parser.add_argument("--longer", type=int, default=1, help="multiply the steps by this")
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    parser.add_argument("--tables", nargs="+", type=int, default=[2, 7], choices=[2, 7])
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES[2], choices=SIZES[2])
    chosen = parser.parse_args()
    runs, experiment = Runs(chosen), measure(chosen)

    def cell(table, size, method, figure):
        if size not in chosen.sizes or (method in ABLATIONS and (table, size) != (2, 64)):
            return ""
        steps = PUBLISHED_EPOCHS[table] * BAGS if chosen.published else STEPS[size] * chosen.longer
        if method == "sampled":  # As many digits in all as the others see with bags of 64.
            steps = STEPS[64] * 64 // (SAMPLED.bags_per_step * SAMPLE[table]) * chosen.longer
        settings = {"table": table, "size": size, "method": method, "trial": chosen.trial}
        return spread(runs.over_seeds(experiment, steps=runs.steps(steps), **settings), figure, 1)

    for table, figure in ((2, "accuracy"), (2, "balanced"), (7, "balanced")):
        if table in chosen.tables:
            heading(f"Table {table}, {figure}", *SIZES[table])
            for method in chosen.methods:
                row(method, *(cell(table, size, method, figure) for size in SIZES[table]))


if __name__ == "__main__":
    main()
