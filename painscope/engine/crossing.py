"""Cross-validation by person: which fits it takes, and sharing them among the ranks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from painscope.engine.cluster import from_every_rank, own_share
from painscope.engine.cohort import Cohort
from painscope.engine.fitting import History, People, fit_groups
from painscope.errors import PainscopeError
from painscope.learning.folds import folds_of
from painscope.learning.metrics import figures
from painscope.learning.ranks import alone
from painscope.models.model import PainModel
from painscope.progress import Reporter

FOLDS = 5
_CURVE_SHARES, _CURVE_FOLDS = (0.25, 0.5, 1.0), 2


@dataclass(frozen=True)
class Crossed:
    final: PainModel  # Fitted on everyone.
    folds: dict[People, PainModel]  # By the people each left out.
    learning_curve: list[dict[str, Any]]
    history: History
    fitted: list[People]  # Whom each fit learned from, those of the learning curve too.


def cross_validate(
    cohort: Cohort, count: int, learning_curve: bool, processes: int, reporter: Reporter
) -> Crossed:
    everyone = frozenset(cohort.people)
    folds = _usable(cohort, count)
    if not folds:
        raise PainscopeError(
            "Too few people to tell: cross-validation needs rated clips of at least two subjects, "
            "with two levels left when one is held out; rate more, or check the subjects."
        )
    curve_folds = _usable(cohort, FOLDS)[:_CURVE_FOLDS] if learning_curve else []
    points = [
        [(_some(everyone - fold, share, cohort.seed), fold) for fold in curve_folds]
        for share in _CURVE_SHARES
    ]
    points = [point for point in points if point and all(cohort.can_fit(p) for p, _ in point)]
    wanted = [*(everyone - fold for fold in folds), everyone]
    wanted += [people for point in points for people, _ in point]
    own = own_share(list(dict.fromkeys(wanted)))
    with alone():
        fitted = fit_groups("Cross-validating", cohort, own, processes, reporter)
    models = dict(from_every_rank(list(fitted.models.items())))
    for model in models.values():
        model.to(cohort.features.backbone.device)
    curve = {len(point[0][0]): _point(cohort, models, point) for point in points}
    by_fold = {fold: models[everyone - fold] for fold in folds}
    return Crossed(models[everyone], by_fold, list(curve.values()), fitted.history, list(models))


def _usable(cohort: Cohort, count: int) -> list[People]:
    folds = map(frozenset, folds_of(cohort.people, count, cohort.seed))
    return [fold for fold in folds if cohort.can_fit(set(cohort.people) - fold)]


def _some(people: People, share: float, seed: int) -> People:
    [shuffled] = folds_of(people, 1, seed)
    return frozenset(shuffled[: max(1, round(share * len(people)))])


def _point(
    cohort: Cohort, models: dict[People, PainModel], fits: list[tuple[People, People]]
) -> dict[str, Any]:
    tables = [cohort.clip_table(models[people], s) for people, fold in fits for s in sorted(fold)]
    clips = [sum(len(cohort.people[subject]) for subject in people) for people, _ in fits]
    return {
        "people": len(fits[0][0]),
        "clips": round(float(np.mean(clips))),
        "scored_people": len(tables),
        **figures(np.sum(tables, axis=0)),
    }
