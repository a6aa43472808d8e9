"""A subject's rest face for training, as a feature map. Only here may labels help to find it."""

from collections.abc import Sequence

import numpy as np
import torch

from painscope.learning.augmentation import Augmentation
from painscope.learning.bags import Bag, spread_rows
from painscope.learning.loop import bag_logits
from painscope.learning.samples import SubjectSamples
from painscope.models.network import BranchNetwork
from painscope.predictions.rest import choose_rest_source
from painscope.rows import Rows

_FRAME_COUNT = 64


def select_rest_frames(
    absolute_network: BranchNetwork, clips: SubjectSamples, augmentation: Augmentation
) -> np.ndarray:
    """Return frames at rest. Of unmarked frames of unknown level, these are the calmest quarter."""
    views = [clip.views[augmentation] for clip in clips]
    whole = [(view, np.arange(len(view))) for view in views]
    source, selections = choose_rest_source(
        marked=lambda: [
            (view, clip.marked * len(view) // len(clip.plain))
            for clip, view in zip(clips, views, strict=True)
            if len(clip.marked)
        ],
        rated=lambda: [rows for clip, rows in zip(clips, whole, strict=True) if clip.label == 0],
        auto=lambda: whole,
    )
    if source != "auto":
        return _sample_frames(selections, _FRAME_COUNT)
    frames = _sample_frames(selections, 4 * _FRAME_COUNT)
    calmest_first = np.argsort(bag_logits(absolute_network, Bag(frames, 0)).sum(axis=1))
    return frames[calmest_first[: 1 + len(frames) // 4]]


def compute_typical_face(frames: np.ndarray) -> np.ndarray:
    """Return the mean of the frames nearest the middle, which leaves out blinks and smiles.

    A median of each feature would lie below every real face, since features are skewed, and the
    network would come to depend on a shift that the median of its own outputs does not have.
    """
    flat = torch.from_numpy(frames).float().flatten(1)
    nearest = (flat - flat.mean(0)).norm(dim=1).argsort()[: (len(flat) * 2 + 2) // 3]
    return flat[nearest].mean(0).reshape(frames.shape[1:]).numpy().astype(frames.dtype)


def _sample_frames(selections: Sequence[tuple[Rows, np.ndarray]], count: int) -> np.ndarray:
    """Return about `count` frames, spread evenly over the selected rows of several clips."""
    selections = [selections[index] for index in spread_rows(len(selections), count)]
    count //= len(selections)
    return np.concatenate([view[rows[spread_rows(len(rows), count)]] for view, rows in selections])
