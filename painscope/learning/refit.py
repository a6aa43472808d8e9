"""Fitting a network's `RidgeHead` to the frame levels that multiple-instance learning implies.

A bag's loss reaches only its highest frames, so a network underrates weaker grimaces and learns
little about what pain is not. Ridge regression then uses every frame, and any number of painless
and augmented ones, at the cost of one linear solve.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch

from painscope.learning.augmentation import Augmentation
from painscope.learning.background import Background
from painscope.learning.bags import Bag, spread_rows
from painscope.learning.loop import bag_logits
from painscope.learning.ridge import RowGroup, solve_ridge
from painscope.learning.samples import RatedClip
from painscope.models.network import BranchNetwork
from painscope.models.ridge_head import RidgeHead, RidgeOutput

MAX_CLIP_COUNT = 600  # Bounds time and memory. The network has seen every clip.
_ROW_COUNTS = {
    Augmentation.PLAIN: 1200,
    Augmentation.MIRRORED: 1000,
    Augmentation.AGED: 1000,
    Augmentation.GLASSES: 400,
    Augmentation.PERTURBED: 500,
    Augmentation.OBSTRUCTED: 600,
    Augmentation.INTENSIFIED: 600,
}
_GROUP_WEIGHTS = {
    "recorded": 1.0,
    "aged": 1.0,
    "glasses": 0.5,
    "perturbed": 0.25,
    "obstructed": 0.15,
    "intensified": 0.02,
    "smiles": 0.15,
    "speech": 0.05,
    "mouths": 0.3,
    "faces": 0.6,
}
# An absolute head has one rest face for each subject to learn from, and needs more shrinkage.
_RELATIVE_PENALTY, _ABSOLUTE_PENALTY = 1.5, 5.0
_MIX = 0.55
# As fractions of the scale: a smile's target, and what intensifying adds to a grimace's.
_SMILE_LEVEL, _INTENSIFIED_RISE = -0.1, 0.7
# A frame's rise above rest, as a fraction of its clip's peak, maps to 0 and to the clip's label.
_RAMP = (0.1, 0.9)
# Threshold, slope and limit. Slope and limit are in fractions of the scale.
_EXTREME_GRIMACE_HINGE, _OBSTRUCTION_HINGE = (0.12, 3.0, 1.0), (0.4, -2.0, 1.0)
_LOWER_FACE_CELL = 18  # The first cell of the map's lower half.


def score_frames(network: BranchNetwork, clip: RatedClip) -> np.ndarray:
    """Return each sampled frame's rise above rest, as a fraction of the clip's peak."""
    rise = _compute_rise(network, clip, is_relative=True).sum(axis=1)
    return rise / max(np.sort(rise)[-2:].mean(), 1e-3)


def fit_ridge_head(
    network: BranchNetwork,
    head: RidgeHead,
    clips: Sequence[RatedClip],
    frame_scores: Sequence[np.ndarray],
    background: Background | None,
    *,
    is_relative: bool,
) -> None:
    """Fit `head` in place. Unless `is_relative`, it works without a subject's rest face."""
    rest_faces = [clip.rest_faces[Augmentation.PLAIN] for clip in clips]
    mean_face = np.mean(rest_faces, axis=0, dtype=np.float32).astype(np.float16)
    rows = _RowCollector(None if is_relative else mean_face)
    for clip, scores in zip(clips, frame_scores, strict=True):
        levels = np.interp(scores, _RAMP, (0, clip.label / network.branches))
        rows.add_clip(clip, scores, levels, len(clips))
    if background is not None:
        rows.add_background(background)
    penalty = _RELATIVE_PENALTY if is_relative else _ABSOLUTE_PENALTY
    head.weight.copy_(solve_ridge(rows.pop_groups(), penalty))
    head.mix.fill_(_MIX)
    head.hinges[:, RidgeOutput.OBSTRUCTION] = torch.tensor(_OBSTRUCTION_HINGE)
    if is_relative:  # Without a rest face, an old person's lines would pass for this.
        head.hinges[:, RidgeOutput.EXTREME_GRIMACE] = torch.tensor(_EXTREME_GRIMACE_HINGE)
    else:
        head.bias.copy_(-head.project(torch.from_numpy(mean_face).to(head.bias)[None])[0])

    # The rise of each branch's logit over the whole scale puts the two estimates in one unit.
    max_label = max(clip.label for clip in clips)
    peaks = [
        np.sort(_compute_rise(network, clip, is_relative=is_relative), axis=0)[-4:].mean(0)
        for clip in clips
        if clip.label == max_label
    ]
    full_rise = np.maximum(np.median(peaks, axis=0), 1) * network.branches / max_label
    regressor = network.regressor.get_score_weight().cpu()
    head.direction.copy_(torch.linalg.pinv(regressor) @ torch.tensor(full_rise).float())


def _compute_rise(network: BranchNetwork, clip: RatedClip, *, is_relative: bool) -> np.ndarray:
    """Return (frames, branches) of logits minus those of the rest face."""
    face = clip.rest_faces[Augmentation.PLAIN]
    rest = face if is_relative else None
    at_rest = bag_logits(network, Bag(face[None], 0, rest))
    return bag_logits(network, Bag(clip.sample.plain, clip.label, rest)) - at_rest


class _RowCollector:
    """Regression rows by group. `origin` replaces every rest face, if it is given."""

    def __init__(self, origin: np.ndarray | None) -> None:
        self._origin = origin
        self._maps: dict[str, list[np.ndarray]] = defaultdict(list)
        self._targets: dict[str, list[np.ndarray]] = defaultdict(list)
        self._rng = np.random.default_rng(0)

    def add_clip(
        self, clip: RatedClip, scores: np.ndarray, frame_levels: np.ndarray, clip_count: int
    ) -> None:
        is_relative = self._origin is None
        for augmentation, view in clip.sample.views.items():
            source_rows = augmentation.select_rows(len(frame_levels))
            levels = frame_levels[source_rows]
            row_count = math.ceil(_ROW_COUNTS[augmentation] / clip_count)
            rows = spread_rows(len(view), row_count, self._rng.random())
            # The highest frames are a brief grimace or, in a painless clip, the hardest negatives.
            rows = np.union1d(rows, np.argsort(scores[source_rows])[-math.ceil(row_count / 4) :])
            levels = levels[rows]
            rest = clip.rest_faces.get(augmentation, clip.rest_faces[Augmentation.PLAIN])
            maps = view[rows] - (rest if self._origin is None else self._origin)
            match augmentation:
                case Augmentation.PLAIN | Augmentation.MIRRORED:
                    self._add("recorded", maps, levels)
                case Augmentation.AGED if not is_relative:
                    self._add("aged", maps, levels)
                case Augmentation.GLASSES if is_relative:
                    shift = rest - clip.rest_faces[Augmentation.PLAIN]
                    self._add("glasses", maps, levels)
                    self._add("glasses", maps + shift, levels, RidgeOutput.GLASSES)
                    bare = clip.sample.plain[source_rows[rows]]
                    self._add("glasses", bare - rest, levels, RidgeOutput.GLASSES, -1)
                case Augmentation.GLASSES:
                    self._add("glasses", maps, levels, RidgeOutput.GLASSES)
                case Augmentation.PERTURBED:
                    self._add("perturbed", maps, levels)
                case Augmentation.OBSTRUCTED:
                    is_calm = levels == 0
                    self._add("obstructed", maps[is_calm], 0, RidgeOutput.OBSTRUCTION)
                case Augmentation.INTENSIFIED:
                    is_peak = levels > 0.6 * frame_levels.max()
                    raised = levels[is_peak] + _INTENSIFIED_RISE
                    self._add("intensified", maps[is_peak], raised, RidgeOutput.EXTREME_GRIMACE)

    def add_background(self, background: Background) -> None:
        smiles = background.scale_smiles()
        if self._origin is not None:
            faces = background.rest_faces - self._origin
            self._add("faces", faces, 0)
            self._add("speech", background.speech + np.resize(faces, background.speech.shape), 0)
            self._add("smiles", smiles + np.resize(faces, smiles.shape), 0)
            return
        self._add("smiles", smiles, _SMILE_LEVEL)
        self._add("speech", background.speech, 0)
        # A grimace shares its mouth with laughter and speech. Under a smile's eyes it is no pain.
        levels = np.concatenate(self._targets["recorded"])[:, RidgeOutput.PAIN]
        painful = np.concatenate(self._maps["recorded"])[levels > 0]
        mouths = painful[spread_rows(len(painful), 300)]
        eyes = background.smiles[self._rng.integers(len(background.smiles), size=len(mouths))]
        mouths[:, :_LOWER_FACE_CELL] = eyes[:, :_LOWER_FACE_CELL]
        self._add("mouths", mouths, 0)

    def pop_groups(self) -> list[RowGroup]:
        return [
            RowGroup(
                np.concatenate(self._maps.pop(name)), np.concatenate(self._targets[name]), weight
            )
            for name, weight in _GROUP_WEIGHTS.items()
            if name in self._maps
        ]

    def _add(
        self,
        group: str,
        maps: np.ndarray,
        levels: np.ndarray | float,
        output: RidgeOutput | None = None,
        value: float = 1,
    ) -> None:
        targets = np.zeros((len(maps), len(RidgeOutput)), np.float32)
        targets[:, RidgeOutput.PAIN] = levels
        if output is not None:
            targets[:, output] = value
        self._maps[group].append(maps)
        self._targets[group].append(targets)
