"""Fitting a pain model to subjects' rated clips: first without rest faces, then with them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch

from painscope.learning.augmentation import Augmentation
from painscope.learning.background import Background, load_background
from painscope.learning.bags import Bag, Subset, spread_rows
from painscope.learning.calibration import calibrate
from painscope.learning.loop import fit
from painscope.learning.losses import LOSS_TYPES
from painscope.learning.recipe import Recipe
from painscope.learning.record import Record
from painscope.learning.refit import MAX_CLIP_COUNT, fit_ridge_head, score_frames
from painscope.learning.rest_faces import compute_typical_face, select_rest_frames
from painscope.learning.samples import ClipSample, RatedClip, SubjectSamples
from painscope.models.backbones import Backbone
from painscope.models.head import MapHead
from painscope.models.model import PainModel
from painscope.models.network import BranchNetwork
from painscope.predictions.scoring import compute_raw_logits
from painscope.rows import Rows

# Fewer than this cannot teach each level its own look, so the branches share more of theirs.
_MANY_PEOPLE = 30
_RECORDED = (Augmentation.PLAIN, Augmentation.MIRRORED)
_BACKGROUND_FRACTION = 0.2  # Background bags for each of the study's own.
OnStep = Callable[[PainModel, int, float], None]


@dataclass(frozen=True)
class _ReflectedFeatures:
    """Frames that differ from the rest face in just the opposite way.

    Any frame of a painless clip could be taken for the rest face, so a smile must not score far
    below it: the plain face would then read as pain.
    """

    frames: Rows
    rest: np.ndarray

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return (2 * torch.from_numpy(self.rest) - torch.from_numpy(self.frames[rows])).numpy()


def total_steps(recipe: Recipe) -> int:
    counted = recipe.rest and not recipe.backbone_share
    return recipe.steps + (_make_absolute_recipe(recipe).steps if counted else 0)


def list_augmentations(recipe: Recipe, label: int | None) -> list[Augmentation]:
    """Return those under which `fit_people` needs the features of a clip with `label`."""
    if not recipe.rest:
        return list(_RECORDED)
    augmentations = [*_RECORDED, Augmentation.AGED]
    if recipe.background:
        augmentations += [Augmentation.GLASSES, Augmentation.PERTURBED, Augmentation.OBSTRUCTED]
        augmentations += [Augmentation.INTENSIFIED] if label else []
    return augmentations


def fit_people(
    backbone: Backbone,
    people: Sequence[SubjectSamples],
    branches: int,
    recipe: Recipe,
    seed: int,
    on_step: OnStep,
    record: Record | None = None,
) -> PainModel:
    """`on_step` gets the model so far, the steps done of `total_steps`, and the last loss."""
    torch.manual_seed(seed)
    model = PainModel(backbone, branches, asdict(recipe)).to(backbone.device)
    background = load_background() if recipe.background and recipe.rest else None
    done = 0

    def train(network: BranchNetwork, bags: list[Bag], recipe: Recipe) -> None:
        nonlocal done
        if isinstance(network.encoder, MapHead):
            _standardise(network.encoder, bags)
        if recipe.loss == "cumulative":
            network.regressor.relate_branches(max(0, 1 - (len(people) / _MANY_PEOPLE) ** 2))
        kept = record if network is model.network else None
        recipe = replace(recipe, calibrate=recipe.calibrate and model.ridge is None)
        fit(network, bags, recipe, seed, lambda step, loss: on_step(model, done + step, loss), kept)
        done += recipe.steps

    samples = [clip for subject in people for clip in subject]
    if model.unaided is None:
        train(model.network, _make_absolute_bags(samples, _RECORDED), recipe)
        return model.eval()
    bags = _make_absolute_bags(samples, (Augmentation.PLAIN, Augmentation.AGED))
    train(model.unaided, bags, _make_absolute_recipe(recipe))
    clips, rest_bags = _find_rest_faces(model.unaided, people)
    bags = [bag for clip in clips for bag in _iter_relative_bags(clip)]
    if all(clip.label for clip in clips):  # Otherwise nothing would keep the first branch quiet.
        bags += rest_bags
    if background is not None:
        bags += _make_background_bags(background, round(_BACKGROUND_FRACTION * len(bags)) + 1, seed)
    train(model.network, bags, recipe)
    if model.ridge is not None:
        _refit(model, clips, background, recipe)
    return model.eval()


def _refit(
    model: PainModel, clips: Sequence[RatedClip], background: Background | None, recipe: Recipe
) -> None:
    assert model.unaided and model.ridge and model.absolute_ridge
    # Sorted first, so that even a rare label is among the clips that are kept.
    clips = sorted(clips, key=lambda clip: -clip.label)
    clips = [clips[index] for index in spread_rows(len(clips), MAX_CLIP_COUNT, 0)]
    scores = [score_frames(model.network, clip) for clip in clips]
    fit_ridge_head(model.network, model.ridge, clips, scores, background, is_relative=True)
    fit_ridge_head(
        model.unaided, model.absolute_ridge, clips, scores, background, is_relative=False
    )
    if not recipe.calibrate:
        return
    relative, absolute = [], []
    for clip in clips:
        embeddings = model.embed_maps(clip.sample.plain)
        [rest] = model.embed_maps(clip.rest_faces[Augmentation.PLAIN][None])
        embeddings = np.concatenate([rest[None], embeddings])
        relative.append((compute_raw_logits(model, embeddings, rest), clip.label))
        absolute.append((compute_raw_logits(model, embeddings, None), clip.label))
    loss = LOSS_TYPES[recipe.loss](model.network.branches)
    for network, labelled in ((model.network, relative), (model.unaided, absolute)):
        rest_logits = np.median([logits[0] for logits, _ in labelled], axis=0)
        labelled = [(logits[1:], label) for logits, label in labelled]
        calibrate(network, labelled, loss, rest_logits)


def _make_absolute_recipe(recipe: Recipe) -> Recipe:
    return Recipe(steps=max(2, recipe.steps // 2))


def _make_bag(clip: ClipSample, augmentation: Augmentation, rest: np.ndarray | None) -> Bag:
    assert clip.label is not None
    is_altered = augmentation is not Augmentation.PLAIN
    truth = None if is_altered else clip.truth
    return Bag(clip.views[augmentation], clip.label, rest, truth, is_altered)


def _make_absolute_bags(
    samples: Sequence[ClipSample], augmentations: Sequence[Augmentation]
) -> list[Bag]:
    rated = [clip for clip in samples if clip.label is not None]
    return [_make_bag(clip, augmentation, None) for clip in rated for augmentation in augmentations]


def _find_rest_faces(
    absolute_network: BranchNetwork, people: Sequence[SubjectSamples]
) -> tuple[list[RatedClip], list[Bag]]:
    """Return the rated clips with their rest faces, and each subject's rest frames as bags."""
    clips, rest_bags = [], []
    for subject in people:
        faces = {}
        for augmentation in _RECORDED:
            frames = select_rest_frames(absolute_network, subject, augmentation)
            faces[augmentation] = compute_typical_face(frames)
            rest_bags.append(Bag(frames, 0, faces[augmentation]))
        for clip in subject:
            if clip.label is not None:
                glasses = _put_glasses_on(faces[Augmentation.PLAIN], clip)
                clips.append(RatedClip(clip, clip.label, faces | glasses))
    return clips, rest_bags


def _put_glasses_on(face: np.ndarray, clip: ClipSample) -> dict[Augmentation, np.ndarray]:
    """Return `face` shifted by the mean effect of the glasses drawn on `clip`, if there are any."""
    if (view := clip.views.get(Augmentation.GLASSES)) is None:
        return {}
    rows = spread_rows(len(view), 16)
    source_rows = Augmentation.GLASSES.select_rows(len(clip.plain))[rows]
    shift = (torch.from_numpy(view[rows]) - torch.from_numpy(clip.plain[source_rows])).mean(0)
    return {Augmentation.GLASSES: face + shift.numpy()}


def _iter_relative_bags(clip: RatedClip) -> Iterator[Bag]:
    for augmentation in _RECORDED:
        yield _make_bag(clip.sample, augmentation, clip.rest_faces[augmentation])
    if clip.label == 0:
        rest = clip.rest_faces[Augmentation.PLAIN]
        yield Bag(_ReflectedFeatures(clip.sample.plain, rest), 0, rest, altered=True)


def _make_background_bags(background: Background, bag_count: int, seed: int) -> list[Bag]:
    """Return painless bags of other people's smiles and speech, each minus its own rest face."""
    changes = np.concatenate([background.scale_smiles(), background.speech])
    rest, rng = np.zeros_like(changes[0]), np.random.default_rng(seed)
    return [
        Bag(Subset(changes, rng.integers(len(changes), size=32)), 0, rest, altered=True)
        for _ in range(bag_count)
    ]


def _standardise(head: MapHead, bags: Sequence[Bag]) -> None:
    recorded = [bag for bag in bags if not bag.altered]
    some = [recorded[index] for index in spread_rows(len(recorded), 128)]
    frames = [torch.from_numpy(b.frames[spread_rows(len(b.frames), 4)]).float() for b in some]
    centre = torch.cat(frames).mean(0)
    origins = [centre if bag.rest is None else torch.from_numpy(bag.rest) for bag in some]
    head.standardise(centre, torch.cat([f - o for f, o in zip(frames, origins, strict=True)]))
