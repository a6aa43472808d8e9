"""Fitting with a backbone that learns too, so from a clip's crops and not its cached features."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from painscope.engine.batches import Share
from painscope.engine.features import Features
from painscope.engine.scanning import scan_clip
from painscope.learning.augmentation import Augmentation
from painscope.learning.bags import Bag
from painscope.learning.loop import fit
from painscope.learning.people import OnStep, fit_people
from painscope.learning.recipe import HEAD_STEPS, Recipe
from painscope.learning.record import Record
from painscope.learning.rest_faces import compute_typical_face, select_rest_frames
from painscope.learning.samples import ClipSample, SubjectSamples
from painscope.models.backbones import Backbone
from painscope.models.framewise import Framewise
from painscope.models.model import PainModel
from painscope.parallel import cores
from painscope.study import Clip, Study

_CANDIDATES = 64  # Of each clip's frames, for the one that stands for the rest face.


def fit_tuned(
    study: Study,
    pretrained: Backbone,
    people: Sequence[Mapping[Clip, ClipSample]],
    recipe: Recipe,
    seed: int,
    on_step: OnStep,
    record: Record | None,
) -> PainModel:
    """Only the backbone's own steps are counted and recorded; the others take moments.

    With rest faces, the heads are fitted before those steps, since a random head would undo the
    backbone, and again after them, since the unaided one has not followed it.
    """
    backbone, branches = copy.deepcopy(pretrained).requires_grad_(True), study.scale.branches
    frozen = replace(recipe, steps=HEAD_STEPS * recipe.steps, backbone_share=0.0)
    examples = [list(person.values()) for person in people]

    def fit_heads(people: Sequence[SubjectSamples], frozen: Recipe, at: int) -> PainModel:
        torch.set_num_threads(1)
        return fit_people(
            backbone, people, branches, frozen, seed, lambda own, _, loss: on_step(own, at, loss)
        )

    if recipe.rest:
        model = fit_heads(examples, replace(frozen, refit=False), 0)
    else:
        torch.manual_seed(seed)
        model = PainModel(backbone, branches, asdict(recipe))
        model.to(backbone.device)
    bags = [bag for person in examples for bag in _crop_bags(model, person)]
    torch.set_num_threads(cores())
    fit(
        model.network,
        bags,
        replace(recipe, calibrate=recipe.calibrate and not recipe.rest),
        seed,
        lambda step, loss: on_step(model, step, loss),
        record,
        Framewise(backbone, half=True),
    )
    if not recipe.rest:
        return model.eval()
    share = Share(1, lambda _: on_step(model, recipe.steps, math.nan))
    # In the study's cache, which a withdrawal sweeps, and apart, since no later run needs them.
    with TemporaryDirectory(prefix="tuned-", dir=study.cache_dir) as folder:
        scratch = copy.copy(study)
        scratch.cache_dir = Path(folder)
        features = Features(scratch, backbone)

        def described(clip: Clip, example: ClipSample) -> ClipSample:
            scan = scan_clip(study, clip, share, backbone.style)
            views = {a: features.sampled(clip, scan, share, a) for a in example.views}
            return replace(example, views=views)

        anew = [[described(*pair) for pair in person.items()] for person in people]
        return fit_heads(anew, frozen, recipe.steps)


def _crop_bags(model: PainModel, person: SubjectSamples) -> list[Bag]:
    rest = None
    if model.unaided is not None:
        frames = select_rest_frames(model.unaided, person, Augmentation.PLAIN)
        rest = _nearest_crop(person, compute_typical_face(frames))
    return [replace(bag, rest=rest) for clip in person for bag in clip.crop_bags]


def _nearest_crop(person: SubjectSamples, face: np.ndarray) -> np.ndarray:
    """A rest face is a mean of features. A mean of crops would be a blur, so take a real one."""
    distances: dict[tuple[int, int], float] = {}
    for at, clip in enumerate(person):
        rows = np.arange(0, len(clip.crops), math.ceil(len(clip.crops) / _CANDIDATES))
        apart = (clip.plain[rows].astype(np.float32) - face).reshape(len(rows), -1)
        distances |= dict(
            zip(((at, row) for row in rows.tolist()), np.square(apart).sum(1), strict=True)
        )
    at, row = min(distances, key=distances.__getitem__)
    return person[at].crops[np.array([row])][0]
