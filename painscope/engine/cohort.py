"""The people that a study can train on, with their clips' features and ratings."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from painscope import __version__
from painscope.engine.batches import Share, each
from painscope.engine.cluster import fill_cache
from painscope.engine.crop_bags import crop_bags
from painscope.engine.features import Features, marked_rows
from painscope.engine.scanning import scan_clip
from painscope.engine.tuning import fit_tuned
from painscope.errors import PainscopeError
from painscope.faces import TrackingResult
from painscope.learning.coverage import LevelCoverage
from painscope.learning.metrics import confusion, figures
from painscope.learning.people import OnStep, fit_people, list_augmentations
from painscope.learning.recipe import Recipe
from painscope.learning.record import Record
from painscope.learning.samples import ClipSample
from painscope.learning.verdict import judge
from painscope.models.backbones import BACKBONES
from painscope.models.card import ModelCard
from painscope.models.device import choose_device, device_name
from painscope.models.model import PainModel
from painscope.predictions.curve import levels_of
from painscope.predictions.rest import Rest, adapt_rest, estimate_rest
from painscope.predictions.scoring import frame_logits
from painscope.progress import Reporter
from painscope.study import Clip, Study
from painscope.study.codes import subject_code

_CHUNK = 256
_WINDOWS_NOTE = " It learned from windows labelled by frame truth, not from clip ratings alone."


@dataclass(frozen=True)
class Cohort:
    study: Study
    recipe: Recipe
    seed: int
    features: Features
    people: dict[str, dict[Clip, ClipSample]]  # Everyone who has a rated clip with a face in it.
    problems: list[str]  # Clips that could not be read.
    coverage: LevelCoverage  # Of every rated clip that could be read, even without a face.

    def can_fit(self, subjects: Collection[str]) -> bool:
        return len(set(self._labels(subjects))) > 1

    def fit(
        self, subjects: Collection[str], on_step: OnStep, record: Record | None = None
    ) -> PainModel:
        chosen = [self.people[subject] for subject in sorted(subjects)]
        backbone, branches = self.features.backbone, self.study.scale.branches
        how, threads = (self.recipe, self.seed, on_step, record), torch.get_num_threads()
        # The networks on top of cached features are too small to gain from a second thread.
        torch.set_num_threads(1)
        try:
            if self.recipe.backbone_share:
                return fit_tuned(self.study, backbone, chosen, *how)
            return fit_people(backbone, [list(own.values()) for own in chosen], branches, *how)
        finally:
            torch.set_num_threads(threads)

    def record(self, subjects: Collection[str]) -> Record:
        """For a fit on `subjects`. Its checkpoint is named after all that the fit depends on."""
        digest = hashlib.sha256(repr((__version__, self.recipe, self.seed)).encode())
        for subject in sorted(subjects):
            for clip, example in self.people[subject].items():
                labels = example.label, [bag.label for bag in example.crop_bags]
                about = subject, self.study.clip_cache(clip).name, clip.rest_span, labels
                digest.update(repr(about).encode())
        path = self.study.cache_dir / "checkpoints" / f"{digest.hexdigest()[:16]}.pt"
        return Record(self.recipe.epoch_steps, path)

    def discard_checkpoints(self, fits: Iterable[Collection[str]]) -> None:
        """For when what those fits were for is safely on disk."""
        for subjects in fits:
            self.record(subjects).discard_checkpoint()

    def embedded(self, model: PainModel, clip: ClipSample) -> np.ndarray:
        """A clip's sampled frames. Cached features are of no use to a backbone that has learned."""
        tuned = self.recipe.backbone_share
        embed, rows = (model.embed, clip.crops) if tuned else (model.embed_maps, clip.plain)
        return np.concatenate([embed(rows[at : at + _CHUNK]) for at in range(0, len(rows), _CHUNK)])

    def clip_table(self, model: PainModel, subject: str, *, settled: bool = True) -> np.ndarray:
        """Ratings against the model's clip levels, judged on sampled frames, for one person.

        The person's ratings play no part in their rest face. A model that is not yet `settled`
        is given their median face.
        """
        clips = list(self.people[subject].values())
        embedded = [self.embedded(model, clip) for clip in clips]
        marked = [e[clip.marked] for e, clip in zip(embedded, clips, strict=True)]
        rests = [Rest(np.median(np.concatenate(embedded), axis=0), "auto")] * len(clips)
        if settled:
            rest = estimate_rest(
                model, auto=lambda: np.concatenate(embedded), marked=lambda: np.concatenate(marked)
            )
            rests = [adapt_rest(model, rest, embeddings) for embeddings in embedded]
        fired = [
            (frame_logits(model, embeddings, rest.select_faces(model, embeddings)) > 0).any(axis=0)
            for embeddings, rest in zip(embedded, rests, strict=True)
        ]
        levels = levels_of(np.array(fired))
        labels = np.array([-1 if clip.label is None else clip.label for clip in clips])
        return confusion(labels, levels, self.study.scale.branches + 1)

    def card(self, subjects: Collection[str], tables: np.ndarray, **more: Any) -> ModelCard:
        """For a model fitted on `subjects`, given the clip tables of held-out people."""
        study, backbone = self.study, self.features.backbone
        verdict = judge(tables, study.synthetic, self.coverage)
        counts = {"people": len(tables), "clips": int(tables.sum())}
        videos = {clip.fingerprint for clip in study.clips() if clip.subject in subjects}
        code = partial(subject_code, study.uid)
        return ModelCard(
            scale=study.scale.name,
            level_names=list(study.scale.level_names),
            label_kind=study.label_kind,
            recipe=asdict(self.recipe),
            seed=self.seed,
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            versions={
                "painscope": __version__,
                **{n: version(n) for n in ("torch", "av", "numpy")},
            },
            device=device_name(backbone.device),
            synthetic=study.synthetic,
            clips=len(self._labels(subjects)),
            salt=study.uid,
            subject_codes=sorted(map(code, subjects)),
            video_codes=sorted(map(code, videos)),
            validation={**figures(tables.sum(0)), **counts} if len(tables) else {},
            verdict=verdict.sentence + (_WINDOWS_NOTE if self.recipe.windows else ""),
            trusted=verdict.trusted,
            preprocessing=asdict(backbone.style),
            **more,
        )

    def _labels(self, subjects: Collection[str]) -> list[int]:
        clips = (clip for subject in subjects for clip in self.people[subject].values())
        return [clip.label for clip in clips if clip.label is not None]


def gather(
    study: Study,
    recipe: Recipe,
    seed: int,
    device: str | None,
    reporter: Reporter,
    truths: Mapping[int, np.ndarray] | None = None,
) -> Cohort:
    """Scan and describe the rated clips, or say what a study lacks for training.

    `truths`, by clip id, give φ and γ where the study has no frame truth. They label no window.
    """
    if not 0 <= seed < 2**32:
        raise PainscopeError(f"The seed {seed} is out of range; use 0 to {2**32 - 1}.")
    clips, labels = study.clips(), study.labels()
    rated = [clip for clip in clips if clip.id in labels]
    if not clips:
        raise PainscopeError("The study has no clips; add videos and rate them first.")
    if not rated:
        raise PainscopeError("No clip has a rating yet; rate some, or import a labels table.")
    _need_two_levels(study, {labels[clip.id] for clip in rated}, "Every rated clip")
    target = choose_device(device)
    features = Features(study, BACKBONES[recipe.backbone].pretrained().to(target).eval())

    def describe(clip: Clip, share: Share) -> ClipSample:
        scan = scan_clip(study, clip, share, features.backbone.style)
        label, stored = labels.get(clip.id), study.frame_truth(clip)
        truth = _per_frame((truths or {}).get(clip.id) if stored is None else stored, scan)
        bags = []
        if recipe.backbone_share and label is not None and len(scan.rows):
            own = replace(recipe, windows=recipe.windows and stored is not None)
            bags = crop_bags(study, clip, scan, features.backbone.style, label, truth, own, share)
        # A backbone that learns without rest faces starts from the crops alone.
        augmentations = list_augmentations(recipe, label) * (
            recipe.rest or not recipe.backbone_share
        )
        views = {a: features.sampled(clip, scan, share, a) for a in augmentations}
        sampled = None if truth is None else truth[scan.frame_indices]
        return ClipSample(
            views, label, marked_rows(clip, scan), sampled, scan.rows, bags, scan.track.face.mean()
        )

    subjects = {clip.subject for clip in rated}
    wanted = [c for c in clips if c.id in labels or (c.rest_span and c.subject in subjects)]
    found: dict[str, dict[Clip, ClipSample]] = defaultdict(dict)
    problems: list[str] = []
    coverage = []
    fill_cache("Describing faces", describe, wanted, reporter)
    for clip, example in each("Describing faces", describe, wanted, reporter, problems):
        if example is not None and example.label is not None:
            coverage.append((example.label, example.coverage))
        if example is not None and len(example.crops):
            found[clip.subject][clip] = example
    people = {name: own for name, own in found.items() if any(c.id in labels for c in own)}
    if not people:
        raise PainscopeError(
            problems[0]
            if problems
            else "No face was found in any rated clip; add clips that show one."
        )
    usable = {labels[c.id] for own in people.values() for c in own if c.id in labels}
    _need_two_levels(study, usable, "Every rated clip with a readable face")
    if recipe.windows and all(study.frame_truth(c) is None for own in people.values() for c in own):
        recipe = replace(recipe, windows=False)  # So that the card says what was really done.
    return Cohort(
        study, recipe, seed, features, people, problems, LevelCoverage.from_pairs(coverage)
    )


def _per_frame(truth: np.ndarray | None, scan: TrackingResult) -> np.ndarray | None:
    """A table of frame truth may end before its clip does."""
    frames = len(scan.track.face)
    return None if truth is None else np.pad(truth, (0, frames), constant_values=-1)[:frames]


def _need_two_levels(study: Study, levels: set[int], which: str) -> None:
    if len(levels) == 1:
        raise PainscopeError(
            f"{which} has one level ({study.scale.level_names[min(levels)]}); "
            "training needs at least two levels, so rate clips with and without pain."
        )
