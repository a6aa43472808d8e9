"""The AUC paper's experiment: its loss against cross-entropy, beside LibAUC's MIDAM if installed.

Five folds. Every method samples 4 instances from each of 8 positive and 8 negative bags a step.
"""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import nn
lazy from libauc.losses import MIDAMLoss
lazy from libauc.optimizers import MIDAM

from painscope.learning.arrays import ARRAYS, fit_bags
from painscope.learning.averages import RATE
from painscope.learning.bags import Bag, Sampler
from painscope.learning.losses.auc import MARGIN
from painscope.learning.recipe import choose_recipe
from painscope.models.framewise import Framewise
from painscope.models.network import BranchNetwork
from painscope.models.poolings.smoothmax import TAU
from painscope.models.table_encoder import Standardise
from tests.benchmarks.feature_bags import folds
from tests.benchmarks.runs import Runs, heading, options, row, spread

SETS = ("musk1", "musk2", "ucsb_breast")
POOLINGS = ("mean", "max", "smoothmax", "attention")
STEPS = 200
HIDDEN = 166  # The paper's width on MUSK, kept for the breast cancer features too.
AUC = replace(choose_recipe(ARRAYS, loss="auc"), frames_per_bag=4, calibrate=False)
RECIPES = {"cross-entropy": replace(AUC, loss="cumulative", averages=False), "auc": AUC}


def midam(encoder, bags, labels, recipe, seed):
    """LibAUC's loss, moving averages and optimiser, on our network and batches."""
    network = BranchNetwork(Framewise(encoder), HIDDEN, 1, recipe.pooling)
    smooth = recipe.pooling == "smoothmax"
    mode = {"mode": "softmax", "tau": TAU} if smooth else {"mode": "attention"}
    loss = MIDAMLoss(data_len=len(bags), margin=MARGIN, gamma=RATE, device="cpu", **mode)
    optimiser = MIDAM(
        network.parameters(), loss, recipe.learning_rate, weight_decay=recipe.weight_decay
    )
    stages = [recipe.steps // 2, recipe.steps * 3 // 4]
    schedule = torch.optim.lr_scheduler.MultiStepLR(optimiser, stages, 0.1)
    sampler = Sampler([Bag(*pair) for pair in zip(bags, labels, strict=True)], recipe, seed)
    for _ in range(recipe.steps):
        index, _, frames, mask, targets = map(torch.from_numpy, sampler.draw())
        first, second = network(network.encoder(frames), mask).means.unbind(-1)
        optimiser.zero_grad()
        loss(
            y_pred=first + 1 if smooth else (first, second), y_true=targets, index=index
        ).backward()
        optimiser.step()
        schedule.step()
    return lambda bags: [
        network(network.encoder(torch.from_numpy(bag)[None])).logits.item() for bag in bags
    ]


def main():
    chosen = options(__doc__).parse_args()
    runs = Runs(chosen)

    def auc_sets(name, pooling, method, steps, seed):
        recipe, aucs = replace(RECIPES.get(method, AUC), pooling=pooling, steps=steps), []
        for bags, labels, test_bags, test_labels in folds(chosen.data, name, 5, seed):
            torch.manual_seed(seed)
            rows = np.concatenate(bags)
            encoder = nn.Sequential(Standardise(rows), nn.Linear(rows.shape[1], HIDDEN), nn.Tanh())
            if method == "midam":
                logits = midam(encoder, bags, labels, recipe, seed)
            else:
                logits = fit_bags(
                    bags, labels, encoder=encoder, recipe=recipe, seed=seed
                ).bag_logits
            aucs.append(roc_auc_score(test_labels, np.ravel(logits(test_bags))))
        return {"auc": float(np.mean(aucs))}

    heading("Pooling", "Loss", *SETS)
    for pooling in POOLINGS:
        rival = ["midam"] if pooling in ("smoothmax", "attention") and find_spec("libauc") else []
        for method in (*RECIPES, *rival):
            settings = {"pooling": pooling, "method": method, "steps": runs.steps(STEPS)}
            by_set = [runs.over_seeds(auc_sets, name=name, **settings) for name in SETS]
            row(pooling, method, *(spread(own, "auc") for own in by_set))


if __name__ == "__main__":
    main()
