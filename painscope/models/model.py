"""A whole pain model, and its file."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from painscope.errors import PainscopeError
from painscope.files import replacing
from painscope.models.backbones import BACKBONES, Backbone
from painscope.models.card import ModelCard, read_card
from painscope.models.device import batch_size, choose_device, mixed_precision, run_batched
from painscope.models.head import FEATURES, MapHead
from painscope.models.network import BranchNetwork
from painscope.models.ridge_head import RidgeHead, RidgeOutput
from painscope.rows import Rows


class EmbeddingColumns(NamedTuple):
    network: slice
    ridge: slice


class PainModel(nn.Module):
    """A backbone, the `network` that reads pain, and an `unaided` one if that needs a rest face.

    The unaided network is less exact. It tells which of a person's faces is the rest face, and
    takes over when none of them is. Unless the recipe says otherwise, each has a `RidgeHead`.
    """

    card: ModelCard

    def __init__(self, backbone: Backbone, branches: int, recipe: Mapping[str, Any]) -> None:
        super().__init__()
        pooling, rest = recipe["pooling"], recipe["rest"]
        #: Whether branch k stands for "at least level k" rather than "level k".
        self.cumulative = recipe["loss"] in ("cumulative", "auc")
        self.has_background = bool(recipe.get("background"))
        self.backbone = backbone
        self.network = _branch_network(backbone, branches, pooling, linear=rest)
        self.unaided = _branch_network(backbone, branches, "rgp", linear=False) if rest else None
        self.ridge = self.absolute_ridge = None
        # Format 1 has no "refit".
        if rest and self.cumulative and recipe.get("refit") and len(backbone.shape) == 2:
            self.ridge, self.absolute_ridge = (
                RidgeHead(backbone.shape, FEATURES) for _ in range(2)
            )

    @property
    def device(self) -> torch.device:
        return self.network.offset.device

    @property
    def width(self) -> int:
        """Numbers in one frame's embedding."""
        return self.get_columns(is_relative=self.unaided is None).ridge.stop

    def get_columns(self, *, is_relative: bool) -> EmbeddingColumns:
        """Return where in an embedding the inputs of `network`, or else of `unaided`, are."""
        feature_count = len(self.network.offset)
        ridge_count = len(RidgeOutput) if self.ridge else 0
        start = 0 if is_relative else feature_count + ridge_count
        middle = start + feature_count
        return EmbeddingColumns(slice(start, middle), slice(middle, middle + ridge_count))

    def embed_maps(self, maps: Rows) -> np.ndarray:
        """The backbone's output to (frames, width)."""

        def encode(batch: Tensor) -> Tensor:
            batch, parts = batch.float(), []
            for network, ridge in ((self.network, self.ridge), (self.unaided, self.absolute_ridge)):
                parts += [network.encoder(batch[None])[0]] if network else []
                parts += [ridge.project(batch)] if ridge else []
            return torch.cat(parts, 1)

        if len(maps) == 0:
            return np.empty((0, self.width), np.float32)
        return run_batched(encode, maps, self.device, 256)

    def embed(self, crops: np.ndarray) -> np.ndarray:
        """Crops, cut as `backbone.style` says, to (frames, width)."""
        return self.embed_maps(feature_maps(self.backbone, crops))


def feature_maps(backbone: Backbone, crops: np.ndarray) -> np.ndarray:
    """The backbone's output in half precision, which is how it is cached."""
    device = backbone.device

    def run(batch: Tensor) -> Tensor:
        with mixed_precision(device):
            return backbone(batch).half()

    if len(crops) == 0:
        return np.empty((0, *backbone.shape), np.float16)
    return run_batched(run, crops, device, batch_size(device))


def _branch_network(backbone: Backbone, branches: int, pooling: str, linear: bool) -> BranchNetwork:
    if len(backbone.shape) == 1:
        return BranchNetwork(nn.Identity(), backbone.shape[0], branches, pooling)
    return BranchNetwork(
        MapHead(backbone.shape[0], backbone.shape[1], linear), FEATURES, branches, pooling
    )


def digest(tensors: Mapping[str, Tensor]) -> str:
    contents = (tensors[name].cpu().numpy().tobytes() for name in sorted(tensors))
    return hashlib.sha256(b"".join(contents)).hexdigest()


def save_model(model: PainModel, card: ModelCard, path: Path) -> ModelCard:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
    with replacing(path) as partial:
        partial.write_bytes(
            save(tensors, replace(card, weights_sha256=digest(tensors)).to_metadata())
        )
    return read_card(path)


def load_model(path: Path | str, device: str | None = None) -> PainModel:
    """Open a model file. This runs no code from it and needs no network."""
    card = read_card(Path(path))
    recipe: dict[str, Any] = card.recipe
    try:
        backbone = BACKBONES[recipe["backbone"]].blank()
        model = PainModel(backbone, len(card.level_names) - 1, recipe)
        # With the default backend the tensors map the file, and overwriting it raises SIGBUS.
        tensors = load_file(card.path, backend="pread")
        if digest(tensors) != card.weights_sha256:
            raise PainscopeError(f"{card.path.name} is damaged; copy it again or train a new one.")
        model.load_state_dict(tensors, assign=True)
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise PainscopeError(
            f"{card.path.name} is damaged or from a newer Painscope; copy it again or upgrade."
        ) from error
    model.card = card
    model.backbone.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    return model.to(choose_device(device)).eval().requires_grad_(False)
