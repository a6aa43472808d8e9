"""A clip's bags of crops, for a backbone that learns: the whole clip, or the paper's windows."""

import numpy as np

from painscope.engine.batches import Share
from painscope.engine.scanning import load_clip_rows
from painscope.faces import CropSpec, TrackingResult, stack_batches
from painscope.learning.bags import Bag, Subset
from painscope.learning.recipe import Recipe
from painscope.rows import Rows
from painscope.study import Clip, Study

STRIDE = 8


def crop_bags(
    study: Study,
    clip: Clip,
    scan: TrackingResult,
    style: CropSpec,
    label: int,
    truth: np.ndarray | None,
    recipe: Recipe,
    share: Share,
) -> list[Bag]:
    """`truth` holds the level of each of the clip's frames, -1 where unknown."""
    _, numbers, crops = scan
    if (recipe.windows and truth is not None) or len(crops) < recipe.frames_per_bag:
        name = f"crops-{style.size}-all"
        _, numbers, crops = load_clip_rows(study, clip, name, stack_batches, style, share)
    if truth is None:
        return [Bag(crops, label)]
    windows = windows_of(crops, numbers, truth, recipe.frames_per_bag) if recipe.windows else []
    return windows or [Bag(crops, label, truth=truth[numbers])]


def windows_of(crops: Rows, numbers: np.ndarray, truth: np.ndarray, length: int) -> list[Bag]:
    """Stretches of `length` frames, each labelled by its highest. `numbers` are those with crops.

    A window with a frame of unknown level has no label, and is left out.
    """
    windows = []
    for start in range(0, max(1, len(truth) - length + 1), STRIDE):
        rows = np.arange(*np.searchsorted(numbers, [start, start + length]))
        levels = truth[numbers[rows]]
        if len(rows) and levels.min() >= 0:
            windows.append(Bag(Subset(crops, rows), int(levels.max()), truth=levels))
    return windows
