"""Fitting a model for each of several groups of people, behind one progress bar."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np

from painscope.engine.cohort import Cohort
from painscope.helper_process import helping
from painscope.learning.metrics import figures
from painscope.learning.people import total_steps
from painscope.learning.ranks import place
from painscope.models.model import PainModel
from painscope.progress import Reporter

People = frozenset[str]
History = dict[str, list[float]]

_WATCHED = 8
_REPORT_EVERY_S = 0.5


class Fitted(NamedTuple):
    models: dict[People, PainModel]
    history: History  # Of the first group's fit.


def fit_groups(
    stage: str, cohort: Cohort, groups: Sequence[People], processes: int, reporter: Reporter
) -> Fitted:
    """This process takes the first group, whose curves are shown, and reports for all."""
    # One fit fills a GPU, a backbone that learns fills every core, and ranks share each fit.
    on_cpu = cohort.features.backbone.device.type == "cpu"
    if not on_cpu or cohort.recipe.backbone_share or place()[1] > 1:
        processes = 1
    count = max(1, min(processes, len(groups)))
    own, *others = (groups[at::count] for at in range(count))
    held_out = sorted(cohort.people.keys() - own[0])[:_WATCHED] if own else []
    with ExitStack() as helpers:
        results = [
            helpers.enter_context(helping(partial(_in_turn, stage, cohort, share, [])))
            for share in others
        ]
        models, history = _in_turn(stage, cohort, own, held_out, reporter)
        for result in results:
            models |= result(reporter).models
    return Fitted(models, history)


def _in_turn(
    stage: str, cohort: Cohort, groups: Sequence[People], watched: list[str], reporter: Reporter
) -> Fitted:
    """The first fit's error on the `watched` people joins its curves."""
    steps, records = total_steps(cohort.recipe), [cohort.record(group) for group in groups]

    def fit(finished: int, group: People) -> PainModel:
        record, reported_at = records[finished], 0.0

        def on_step(model: PainModel, step: int, loss: float) -> None:
            nonlocal reported_at
            shown = {}
            if over := record.epoch_is_over:
                shown = record.close_epoch(**_watch(cohort, model, [] if finished else watched))
            if over or time.monotonic() > reported_at + _REPORT_EVERY_S:
                reported_at = time.monotonic()
                done, total = finished * steps + step, len(groups) * steps
                reporter.update(stage, done, total, **({} if finished else shown))
            reporter.check()

        return cohort.fit(group, on_step, record)

    models = {group: fit(at, group) for at, group in enumerate(groups)}
    return Fitted(models, records[0].history if records else {})


def _watch(cohort: Cohort, model: PainModel, held_out: Sequence[str]) -> dict[str, float]:
    """For the eye alone: nothing is chosen by this curve."""
    if not held_out:
        return {}
    model.eval()
    table = np.sum([cohort.clip_table(model, subject, settled=False) for subject in held_out], 0)
    return {"validation_mae": figures(table)["mae"] or 0.0}
