"""Weighted ridge regression from feature maps to several targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

_CHANNEL_COUNT = 48  # More principal components cost time and gain nothing.
# Strengthens each cell's own covariance, as dropout of whole cells would.
_CELL_SHRINKAGE = 0.15
_CHUNK_ROW_COUNT = 256  # Bounds the float32 copy of the maps.


@dataclass(frozen=True)
class RowGroup:
    """`weight` is that of the whole group, however many rows it has."""

    maps: np.ndarray  # (rows, cells, channels)
    targets: np.ndarray  # (rows, outputs)
    weight: float


def solve_ridge(groups: Sequence[RowGroup], penalty: float) -> Tensor:
    """Return (outputs, cells, channels) of weights. There is no intercept.

    The first group sets the scale and the principal components of the channels.
    """
    first = torch.from_numpy(groups[0].maps)
    cell_count = first.shape[1]
    channels = first[:: 1 + len(first) // 512].float().flatten(0, 1)
    std = channels.square().mean(0).sqrt() + 1e-3
    components = torch.linalg.eigh((channels / std).T @ (channels / std)).eigenvectors
    projection = components[:, -_CHANNEL_COUNT:] / std[:, None]

    groups = [group for group in groups if len(group.maps)]
    scales = [(group.weight / len(group.maps)) ** 0.5 for group in groups]
    pairs = list(zip(groups, scales, strict=True))
    inputs = torch.cat(
        [
            (chunk.float() @ (projection * scale)).flatten(1)
            for group, scale in pairs
            for chunk in torch.from_numpy(group.maps).split(_CHUNK_ROW_COUNT)
        ]
    )
    targets = torch.cat([torch.from_numpy(g.targets).float() * s for g, s in pairs])
    covariance = inputs.T @ inputs
    blocks = covariance.view(cell_count, _CHANNEL_COUNT, cell_count, _CHANNEL_COUNT)
    blocks.diagonal(dim1=0, dim2=2).mul_(1 + _CELL_SHRINKAGE)
    covariance.diagonal().add_(penalty)
    weights = torch.cholesky_solve(inputs.T @ targets, torch.linalg.cholesky(covariance))
    return weights.T.unflatten(1, (cell_count, _CHANNEL_COUNT)) @ projection.T
