"""Table 1 of the RGMIL paper: bag accuracy on five classic sets, beside torchmil if installed.

Every method has the same encoder, batches, optimiser and steps, and is scored after its last step.
"""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import torch
lazy from torchmil import models

from painscope.learning.arrays import ARRAYS, fit_bags
from painscope.learning.bags import Bag, Sampler
from painscope.models.framewise import Framewise
from painscope.models.table_encoder import table_encoder
from tests.benchmarks.feature_bags import folds
from tests.benchmarks.runs import Runs, heading, options, row, spread

SETS = ("musk1", "musk2", "fox", "tiger", "elephant")
STEPS = 150


def ours(encoder, bags, labels, recipe, seed):
    return fit_bags(bags, labels, encoder=encoder, recipe=recipe, seed=seed).bag_levels


def theirs(name, encoder, bags, labels, recipe, seed):
    model = getattr(models, name)(in_shape=bags[0].shape, feat_ext=Framewise(encoder))
    sampler = Sampler([Bag(*pair) for pair in zip(bags, labels, strict=True)], recipe, seed)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=recipe.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, recipe.steps)
    model.train()
    for _ in range(recipe.steps):
        # Padding repeats a bag's own instances, so it is harmless where DSMIL ignores the mask.
        frames, mask, targets = map(torch.from_numpy, sampler.draw()[2:])
        optimiser.zero_grad()
        sum(model.compute_loss(targets, frames, mask)[1].values()).backward()
        optimiser.step()
        schedule.step()
    model.eval()

    def levels(bags):
        logits = [model.predict(torch.from_numpy(b)[None], return_inst_pred=False) for b in bags]
        return (torch.cat(logits) > 0).numpy()

    return levels


def main():
    chosen = options(__doc__).parse_args()
    runs = Runs(chosen)

    def mil_sets(name, method, steps, seed):
        recipe, right = replace(ARRAYS, steps=steps), []
        for bags, labels, test_bags, test_labels in folds(chosen.data, name, 10, seed):
            torch.manual_seed(seed)
            given = table_encoder(np.concatenate(bags)), bags, labels, recipe, seed
            levels = ours(*given) if method == "rgp" else theirs(method, *given)
            right += list(levels(test_bags) == test_labels)
        return {"accuracy": float(np.mean(right))}

    heading("Bag accuracy", *SETS, "mean")
    for method in ("rgp", "ABMIL", "DSMIL"):
        if method != "rgp" and not find_spec("torchmil"):
            row(method, "torchmil is not installed")
            continue
        settings = {"method": method, "steps": runs.steps(STEPS)}
        by_set = [runs.over_seeds(mil_sets, name=name, **settings) for name in SETS]
        means = np.mean([[run["accuracy"] for run in own] for own in by_set], axis=0)
        by_set.append([{"accuracy": mean} for mean in means])
        row(method, *(spread(own, "accuracy") for own in by_set))


if __name__ == "__main__":
    main()
