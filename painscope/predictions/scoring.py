"""From the embeddings of some frames, (frames, model.width), to their reading."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from painscope.models.model import PainModel
from painscope.models.network import BranchNetwork
from painscope.predictions.curve import sigmoid


class Scores(NamedTuple):
    probabilities: np.ndarray  # (frames, branches)
    intensity: np.ndarray  # (frames,)
    weights: np.ndarray  # (frames, branches), relative among these frames.


@torch.inference_mode()
def score(model: PainModel, embeddings: np.ndarray, rest: np.ndarray | None) -> Scores:
    """Read one or more frames. Each frame's level depends on it and the rest face alone."""
    network, features = _inputs(model, embeddings, rest)
    logits, cumulative = _logits(model, network, features), _is_cumulative(model, network)
    weights = network(features[None]).weights[0].cpu().numpy()
    return Scores(sigmoid(logits), intensity_of(logits, cumulative), weights)


@torch.inference_mode()
def frame_logits(
    model: PainModel, embeddings: np.ndarray, rest: np.ndarray | None, *, is_linear: bool = False
) -> np.ndarray:
    """`is_linear` leaves out the hinges, so that a frame can be measured below `rest` too."""
    return _logits(model, *_inputs(model, embeddings, rest, is_linear))


@torch.inference_mode()
def compute_raw_logits(
    model: PainModel, embeddings: np.ndarray, rest: np.ndarray | None
) -> np.ndarray:
    """Return each branch's own logit, unsorted, as calibration needs it."""
    network, features = _inputs(model, embeddings, rest)
    return network.frame_logits(features).cpu().numpy()


def intensity_of(logits: np.ndarray, cumulative: bool = True) -> np.ndarray:
    """The expected level: the sum over k of the chance that branch k or a higher one fires."""
    chances = sigmoid(logits)
    if not cumulative:
        chances = 1 - np.cumprod(1 - chances[:, ::-1], axis=1)
    return chances.sum(axis=1)


def _is_cumulative(model: PainModel, network: BranchNetwork) -> bool:
    return model.cumulative or network is model.unaided


def _logits(model: PainModel, network: BranchNetwork, features: Tensor) -> np.ndarray:
    logits = network.frame_logits(features).cpu().numpy()
    # "At least 3" cannot be likelier than "at least 2". Sorting keeps the intensity, and stops one
    # stray branch from jumping a frame to the top of the scale.
    return -np.sort(-logits, axis=1) if _is_cumulative(model, network) else logits


def _inputs(
    model: PainModel, embeddings: np.ndarray, rest: np.ndarray | None, is_linear: bool = False
) -> tuple[BranchNetwork, Tensor]:
    """`rest` is one face or one for each frame. Without it, the absolute network is used."""
    network, ridge = model.network, model.ridge
    if model.unaided is not None:
        if rest is None:
            network, ridge = model.unaided, model.absolute_ridge
        else:
            embeddings = embeddings - rest
    columns = model.get_columns(is_relative=network is model.network)
    inputs = torch.tensor(embeddings, dtype=torch.float32, device=model.device)
    features = inputs[:, columns.network]
    if ridge is not None:
        features = ridge(features, inputs[:, columns.ridge], is_linear=is_linear)
    return network, features
