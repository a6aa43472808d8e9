"""Altered copies of a clip's crops, which stand in for what a study has not recorded."""

from enum import Enum, auto

import numpy as np

from painscope.learning.synthesis.accessories import draw_glasses, draw_mask, draw_occluder
from painscope.learning.synthesis.drawing import misalign
from painscope.learning.synthesis.expressions import intensify_grimace, open_mouth
from painscope.learning.synthesis.head_pose import nod_head, turn_head
from painscope.learning.synthesis.skin import age_face, relight_face


class Augmentation(Enum):
    """Members' names are part of cache keys."""

    PLAIN = auto()
    MIRRORED = auto()
    #: A network that has no rest face would otherwise take an old person's lines for pain.
    AGED = auto()
    #: One pair of clear glasses for the whole clip.
    GLASSES = auto()
    #: Other light, a nod or speech, none of which changes the level.
    PERTURBED = auto()
    #: A turn, a mask, opaque lenses or a hand, which hide too much to keep the level.
    OBSTRUCTED = auto()
    #: Only the copies of frames that already show pain are used.
    INTENSIFIED = auto()

    def select_rows(self, row_count: int) -> np.ndarray:
        """Return the rows of a clip that get a copy. Neighbouring rows are much alike."""
        offset, stride = _OFFSETS_AND_STRIDES[self]
        return np.arange(max(0, min(offset, row_count - 1)), row_count, stride)


_OFFSETS_AND_STRIDES = {
    Augmentation.PLAIN: (0, 1),
    Augmentation.MIRRORED: (0, 2),
    Augmentation.AGED: (1, 3),
    Augmentation.GLASSES: (1, 4),
    Augmentation.PERTURBED: (3, 6),
    Augmentation.OBSTRUCTED: (2, 8),
    Augmentation.INTENSIFIED: (3, 4),
}


def augment_crops(
    crops: np.ndarray, rows: np.ndarray, augmentation: Augmentation, clip_seed: list[int]
) -> np.ndarray:
    """Return an altered copy of each of `crops`, which are the clip's `rows`."""
    if augmentation is Augmentation.PLAIN:
        return crops
    if augmentation is Augmentation.MIRRORED:
        return crops[:, :, ::-1]
    faces = []
    for row, crop in zip(rows.tolist(), crops, strict=True):
        rng = np.random.default_rng([*clip_seed, augmentation.value, row])
        face = crop.astype(np.float32)
        match augmentation:
            case Augmentation.AGED:
                face = age_face(face, rng)
            case Augmentation.GLASSES:
                face = misalign(draw_glasses(face, np.random.default_rng(clip_seed)), rng, 0.5)
            case Augmentation.PERTURBED:
                perturb = (relight_face, relight_face, nod_head, open_mouth)[rng.integers(4)]
                face = misalign(perturb(face, rng), rng, 0.8)
            case Augmentation.OBSTRUCTED:
                face = misalign(_obstruct_face(face, rng), rng, 1)
            case Augmentation.INTENSIFIED:
                face = misalign(intensify_grimace(face, rng), rng, 0.5)
        faces.append(face.clip(0, 255).astype(np.uint8))
    return np.array(faces)


def _obstruct_face(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    match rng.integers(5):
        case 0:
            return draw_glasses(face, rng, opaque=True)
        case 1:
            return draw_mask(face, rng)
        case 2:
            return draw_occluder(face, rng)
    return turn_head(face, rng, rng.uniform(20, 70) * rng.choice([-1, 1]))
