"""Training a study's model: validate on held-out people, then fit on everyone."""

from pathlib import Path
from threading import Event

import numpy as np

from painscope.engine.cluster import open_study
from painscope.engine.cohort import Cohort, gather
from painscope.engine.fitting import fit_groups
from painscope.errors import PainscopeError
from painscope.files import copy_file
from painscope.learning import ranks
from painscope.learning.folds import folds_of
from painscope.learning.recipe import Recipe, choose_recipe
from painscope.models.card import ModelCard, read_card
from painscope.models.model import PainModel, save_model
from painscope.progress import OnProgress, Reporter
from painscope.study import Study

_ENOUGH_HELD_OUT = 8


def train(
    study: Study | Path | str,
    *,
    out: Path | str | None = None,
    recipe: str | Recipe = "default",
    pooling: str | None = None,
    loss: str | None = None,
    steps: int | None = None,
    background: bool = True,
    seed: int = 0,
    device: str | None = None,
    processes: int = 1,
    problems: list[str] | None = None,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> ModelCard:
    """Train on the rated clips, keep the model in the study, and copy it to `out` if given.

    Clips that cannot be read are left out and named in `problems`. A run that was stopped
    after a minute or more resumes when it is started again with the same choices and ratings.
    Several `processes` share the fits, and need the calling script's own work to be under
    `if __name__ == "__main__"`.
    """
    study = open_study(study)
    if out is not None:
        _check_destination(Path(out))
    reporter = Reporter(progress, cancel)
    cohort = gather(
        study, choose_recipe(recipe, pooling, loss, steps, background), seed, device, reporter
    )
    if problems is not None:
        problems += cohort.problems
    everyone = frozenset(cohort.people)
    groups = [*(everyone.difference(fold) for fold in _validation_folds(cohort)), everyone]
    models, history = fit_groups("Training", cohort, groups, processes, reporter)
    tables = [cohort.clip_table(models[g], s) for g in groups for s in sorted(everyone - g)]

    def keep() -> ModelCard:
        card = cohort.card(everyone, np.array(tables), history=history)
        card = keep_model(cohort, models[everyone], card)
        cohort.discard_checkpoints(groups)
        if out is None:
            return card
        copy_file(card.path, Path(out))
        return read_card(Path(out))

    return ranks.by_first(keep)


def keep_model(cohort: Cohort, model: PainModel, card: ModelCard) -> ModelCard:
    stamp = "".join(filter(str.isdigit, card.created))
    name = f"{stamp[:8]}-{stamp[8:17]}-{cohort.recipe.name}.safetensors"
    return save_model(model, card, cohort.study.models_dir / name)


def _validation_folds(cohort: Cohort) -> list[list[str]]:
    """Folds of a large study hold out enough people each; a small one needs several."""
    everyone = set(cohort.people)
    chosen: list[list[str]] = []
    for fold in folds_of(everyone, 5 if len(everyone) >= 40 else 3, cohort.seed):
        if sum(map(len, chosen)) < _ENOUGH_HELD_OUT and cohort.can_fit(everyone - set(fold)):
            chosen.append(fold)
    return chosen


def _check_destination(out: Path) -> None:
    """Refuse now what would fail, or destroy something, after the training is done."""
    if out.is_dir():
        raise PainscopeError(f"{out} is a folder; name a file, such as model.safetensors.")
    if out.suffix.lower() in (".csv", ".xlsx", ".json", ".html"):
        raise PainscopeError(f"A model is not a {out.suffix} file; name it model.safetensors.")
    if out.exists() and out.stat().st_size and out.suffix != ".safetensors":
        try:
            read_card(out)
        except PainscopeError as error:
            raise PainscopeError(
                f"{out} exists and is not a model; choose another name."
            ) from error
