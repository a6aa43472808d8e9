"""Each pooling and loss on the expression clips, then AUC against cross-entropy on a rare level.

Each seed holds out a third of the people. They are scored on their sampled frames, about eight a
second, with no rest face given.
"""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from painscope.engine.batches import Share
from painscope.engine.cohort import gather
from painscope.engine.importing import import_study
from painscope.engine.scanning import scan_clip
from painscope.learning.folds import folds_of
from painscope.learning.metrics import confusion, figures
from painscope.learning.people import fit_people
from painscope.learning.recipe import LOSSES, POOLINGS, RECIPES, choose_recipe
from painscope.predictions.rest import estimate_rest
from painscope.predictions.scoring import frame_logits
from painscope.progress import SILENT
from painscope.study import Study
from tests.benchmarks.auc_sets import POOLINGS as STOCHASTIC
from tests.benchmarks.runs import Runs, heading, options, row, spread

RARE_STEPS = 300
PARTS = ("variants", "rare", "finetune")


def ignore(*_):
    pass


def isolate_pooling(recipe):
    """The ridge head and the background would hide the differences that are being measured."""
    return replace(recipe, background=False, refit=False)


class Experiments:
    def __init__(self, study, clips):
        self._study = study
        self._cohort = cache(lambda name: gather(study, RECIPES[name], 0, None, SILENT))
        frames = pd.read_csv(clips / "grimace_frames.csv").sort_values("frame")
        self._levels = {name: own.level.to_numpy() for name, own in frames.groupby("video")}
        self._truth = cache(self._sampled_levels)

    def _sampled_levels(self, clip):
        sampled = scan_clip(self._study, clip, Share(1, ignore)).frame_indices
        return self._levels[clip.footage.path.name][sampled]

    def variant(self, recipe, pooling, loss, steps, seed):
        chosen = isolate_pooling(choose_recipe(recipe, pooling, loss, steps))
        cohort = replace(self._cohort(recipe), recipe=chosen, seed=seed)
        held_out = folds_of(cohort.people, 3, seed)[0]
        model, table = cohort.fit(set(cohort.people) - set(held_out), ignore), 0
        for person in map(cohort.people.get, held_out):
            embedded = np.concatenate([cohort.embedded(model, own) for own in person.values()])
            fired = frame_logits(model, embedded, estimate_rest(model, auto=embedded.copy).face) > 0
            truth = np.concatenate([self._truth(clip) for clip in person])
            table += confusion(truth, (fired * [1, 2, 3]).max(1), 4)
        return {"icc": figures(table)["icc"] or 0.0}

    def rare(self, pooling, loss, steps, seed):
        """Severe against all else, with severe clips thinned to a tenth of the training clips."""
        cohort = self._cohort("default")
        held_out = folds_of(cohort.people, 3, seed)[0]
        people = [own for name, own in sorted(cohort.people.items()) if name not in held_out]
        severe = [clip for own in people for clip in own if own[clip].label == 3]
        kept = round((sum(map(len, people)) - len(severe)) / 9)
        dropped = {severe[at] for at in np.random.default_rng(seed).permutation(len(severe))[kept:]}
        people = [
            [replace(own[c], label=own[c].label // 3) for c in own if c not in dropped]
            for own in people
        ]
        recipe = isolate_pooling(choose_recipe("default", pooling, loss, steps))
        model = fit_people(
            cohort.features.backbone, [*filter(None, people)], 1, recipe, seed, ignore
        )
        clips, frames = [], []
        for person in map(cohort.people.get, held_out):
            embedded = {clip: cohort.embedded(model, own) for clip, own in person.items()}
            rest = np.median(np.concatenate(list(embedded.values())), axis=0)
            for clip, own in embedded.items():
                logits = frame_logits(model, own, rest)[:, 0]
                clips.append((person[clip].label == 3, logits.max()))
                frames += zip(self._truth(clip) == 3, logits, strict=True)
        return {
            name: float(roc_auc_score(*zip(*pairs, strict=True)))
            for name, pairs in (("clip_auc", clips), ("frame_auc", frames))
        }


def main(scratch):
    parser = options(__doc__)
    parser.add_argument("--study", type=Path, help="those clips, imported with grimace labels")
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    chosen = parser.parse_args()
    runs, clips = Runs(chosen), chosen.data / "expression-clips"
    if chosen.study is None:
        import_study(scratch, [clips / "videos"], clips / "grimace_labels.csv")
    experiments = Experiments(Study.open(chosen.study or scratch), clips)

    variants = [("finetune", "rgp", "cumulative")] if "finetune" in chosen.parts else []
    if "variants" in chosen.parts:
        variants += [("default", pooling, "cumulative") for pooling in POOLINGS]
        variants += [("default", "rgp", loss) for loss in LOSSES if loss != "cumulative"]
        variants += [("default", pooling, "auc") for pooling in STOCHASTIC[1:]]
    heading("Recipe", "Pooling", "Loss", "Frame ICC")
    for recipe, pooling, loss in variants:
        settings = {"recipe": recipe, "pooling": pooling, "loss": loss}
        steps = runs.steps(RECIPES[recipe].steps)
        results = runs.over_seeds(experiments.variant, steps=steps, **settings)
        row(*settings.values(), spread(results, "icc"))

    heading("Pooling", "Loss", "Clip AUC", "Frame AUC")
    for pooling in STOCHASTIC if "rare" in chosen.parts else ():
        for loss in ("cumulative", "auc"):
            settings = {"pooling": pooling, "loss": loss, "steps": runs.steps(RARE_STEPS)}
            results = runs.over_seeds(experiments.rare, **settings)
            row(pooling, loss, spread(results, "clip_auc"), spread(results, "frame_auc"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "study")
