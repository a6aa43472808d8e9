"""Evaluating a study by cross-validation, into a report, metrics and out-of-fold predictions."""

import json
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from painscope.engine.batches import Share, each
from painscope.engine.cluster import from_every_rank, leads, open_study, own_share
from painscope.engine.cohort import Cohort, gather
from painscope.engine.crossing import FOLDS, Crossed, cross_validate
from painscope.engine.evaluations import METRICS, PREDICTIONS, REPORT, Evaluation, evaluation_dir
from painscope.engine.fitting import People
from painscope.engine.readings import Reader
from painscope.engine.scanning import thumbnail_path
from painscope.engine.training import keep_model
from painscope.errors import PainscopeError
from painscope.export.destination import check_destinations
from painscope.export.frames import write_frames
from painscope.export.report import write_report
from painscope.files import copy_file, replacing
from painscope.learning.assessment import Case, assess, by_person
from painscope.learning.recipe import Recipe, choose_recipe
from painscope.models.card import ModelCard
from painscope.models.model import save_model
from painscope.predictions.curve import Curve, count_gaps
from painscope.progress import OnProgress, Reporter
from painscope.study import Clip, Study
from painscope.study.agreement import agreement
from painscope.study.tables import VideoIndex, read_frame_truth

_DISAGREEMENTS = 30


def evaluate(
    study: Study | Path | str,
    out: Path | str | None = None,
    *,
    frame_truth: Path | str | None = None,
    folds: int = FOLDS,
    leave_one_out: bool = False,
    learning_curve: bool = True,
    faces: bool = False,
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
) -> Evaluation | None:
    """Cross-validate by person, and keep a model fitted on everyone with those figures.

    The results are kept in the study and copied to the folder `out`. `faces` puts thumbnails in
    the report. `processes` is as for `train`. Under torchrun, ranks other than the first
    return None.
    """
    study = open_study(study)
    if folds < 2:
        raise PainscopeError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if out is not None:
        if Path(out).is_file():
            raise PainscopeError(f"{out} is a file; name a folder for the report.")
        check_destinations(study, [Path(out) / REPORT])
    notes: list[str] = []
    truths = _truths(study, frame_truth, notes)
    reporter = Reporter(progress, cancel)
    chosen = choose_recipe(recipe, pooling, loss, steps, background)
    cohort = gather(study, chosen, seed, device, reporter, truths)
    count = len(cohort.people) if leave_one_out else folds
    crossed = cross_validate(cohort, count, learning_curve, processes, reporter)
    unread = list(cohort.problems)
    curves = _out_of_fold(cohort, crossed, device, reporter, unread)
    if problems is not None:
        problems += dict.fromkeys(unread)
    if not leads():
        return None
    labels = study.labels()
    cases = [
        Case(clip.id, curve, labels.get(clip.id), _aligned(truths.get(clip.id), curve))
        for clip, curve in curves
    ]
    card, cases = _keep_models(cohort, crossed, cases)
    cohort.discard_checkpoints(crossed.fitted)
    metrics = _metrics(cohort, card, crossed, cases, [*notes, *dict.fromkeys(unread)])
    folder = evaluation_dir(study, card)
    write_frames((case.curve for case in cases), folder / PREDICTIONS, _attributes(cases))
    stills = {clip.id: thumbnail_path(study, clip) for clip, _ in curves} if faces else {}
    write_report(folder / REPORT, study.folder.name, card, metrics, cases, stills)
    with replacing(folder / METRICS) as partial:
        partial.write_text(json.dumps(metrics, indent=1, ensure_ascii=False), "utf-8")
    if out is None:
        return Evaluation(folder, metrics)
    for path in filter(Path.is_file, folder.iterdir()):
        copy_file(path, Path(out) / path.name)
    return Evaluation(Path(out), metrics)


def _truths(study: Study, table: Path | str | None, notes: list[str]) -> dict[int, np.ndarray]:
    clips = study.clips()
    if table is None:
        return {c.id: truth for c in clips if (truth := study.frame_truth(c)) is not None}
    videos = VideoIndex((clip.id, clip.name, clip.footage.path) for clip in clips)
    truths = read_frame_truth(Path(table), videos, study.scale.level_names, notes)
    for clip in clips:
        if clip.frames is not None and len(truths.get(clip.id, ())) > clip.frames:
            raise PainscopeError(
                f"{Path(table).name} names frame {len(truths[clip.id]) - 1} of {clip.name}, whose "
                f"last is {clip.frames - 1}; count frames from 0, and check the video."
            )
    return truths


def _aligned(truth: np.ndarray | None, curve: Curve) -> np.ndarray | None:
    return None if truth is None else truth[: len(curve.time_s)]


def _out_of_fold(
    cohort: Cohort, crossed: Crossed, device: str | None, reporter: Reporter, problems: list[str]
) -> list[tuple[Clip, Curve]]:
    """Each held-out clip, read as an export would read it: through a model file."""
    study, everyone = cohort.study, frozenset(cohort.people)
    with tempfile.TemporaryDirectory() as scratch:
        readers = {}
        for at, (fold, model) in enumerate(crossed.folds.items()):
            card = save_model(
                model, cohort.card(everyone - fold, np.empty(0)), Path(scratch, str(at))
            )
            readers.update(dict.fromkeys(fold, Reader(study, card, device)))

        def read(clip: Clip, share: Share) -> Curve:
            return readers[clip.subject].curve(clip, share)

        subjects = set(own_share(sorted(readers)))
        clips = [clip for clip in study.clips() if clip.subject in subjects]
        results = each("Reading held-out people", read, clips, reporter, problems)
        curves = [(clip, curve) for clip, curve in results if curve is not None]
    return sorted(from_every_rank(curves), key=lambda pair: pair[0].id)


def _keep_models(
    cohort: Cohort, crossed: Crossed, cases: list[Case]
) -> tuple[ModelCard, list[Case]]:
    """Save the final model and the folds', all with the pooled verdict, and name them in curves."""
    everyone = frozenset(cohort.people)
    tables = np.array(list(by_person(cases, Case.clip_table).values()))
    card = keep_model(cohort, crossed.final, cohort.card(everyone, tables, history=crossed.history))

    def keep_fold(number: int, fold: People) -> ModelCard:
        path = evaluation_dir(cohort.study, card) / "folds" / f"{number}.safetensors"
        return save_model(crossed.folds[fold], cohort.card(everyone - fold, tables), path)

    kept = {fold: keep_fold(number, fold) for number, fold in enumerate(crossed.folds, 1)}
    cards = {subject: kept[fold] for fold in kept for subject in fold}
    return card, [replace(c, curve=replace(c.curve, model=cards[c.curve.subject])) for c in cases]


def _metrics(
    cohort: Cohort, card: ModelCard, crossed: Crossed, cases: list[Case], notes: list[str]
) -> dict[str, Any]:
    worst = sorted((case for case in cases if case.miss), key=lambda case: -case.miss)
    faces = np.concatenate([case.curve.face for case in cases])
    metrics = {
        "verdict": card.verdict,
        "trusted": card.trusted,
        "clip": assess(cases, Case.clip_table),
        "frame": assess(cases, Case.frame_table),
        "coverage": float(faces.mean()),
        "coverage_by_level": [
            {"level": level, "clips": clip_count, "coverage": coverage}
            for level, clip_count, coverage in cohort.coverage.list_levels()
        ],
        "gap_reasons": count_gaps(case.curve for case in cases),
        "frames": len(faces),
        "raters": None,
        "learning_curve": crossed.learning_curve,
        "disagreements": [
            {
                "clip": case.clip_id,
                "video": case.curve.video,
                "subject": case.curve.subject,
                "rated": case.label,
                "predicted": case.curve.clip_level,
            }
            for case in worst[:_DISAGREEMENTS]
        ],
        "folds": [sorted(fold) for fold in crossed.folds],
        "model": card.hash,
        "recipe": card.recipe,
        "seed": card.seed,
        "versions": card.versions,
        "notes": notes,
    }
    with suppress(PainscopeError):  # There is no agreement without two raters.
        metrics["raters"] = agreement(cohort.study).to_dict()
    return {name: value for name, value in metrics.items() if value is not None}


def _attributes(cases: list[Case]) -> list[str]:
    return list(dict.fromkeys(name for case in cases for name in case.curve.attributes))
