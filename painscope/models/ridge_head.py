"""Linear projections of a feature map, fitted by ridge regression after a network has trained."""

from enum import IntEnum

import torch
from torch import Tensor, nn

OUTPUT_THRESHOLD = 0.5  # Midway between an output's two targets.


class RidgeOutput(IntEnum):
    """Each output is 0 at the rest face, and about 1 for a typical example of its kind."""

    PAIN = 0  # 1 at the top of the scale.
    EXTREME_GRIMACE = 1
    OBSTRUCTION = 2  # A turn, a mask, opaque lenses or a hand.
    GLASSES = 3  # -1 where the rest face has glasses and this frame has none.


class RidgeHead(nn.Module):
    """Adds its own estimate of pain to a branch network's features.

    A linear score errs in proportion to the size of a change. Large changes are therefore settled
    by two hinges: an obstruction lowers the score, and an extreme grimace raises it.
    """

    weight: Tensor
    bias: Tensor
    direction: Tensor
    mix: Tensor
    hinges: Tensor

    def __init__(self, map_shape: tuple[int, ...], feature_count: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(len(RidgeOutput), *map_shape))
        self.register_buffer("bias", torch.zeros(len(RidgeOutput)))
        # Adding this to the features raises every branch's logit by the whole scale.
        self.register_buffer("direction", torch.zeros(feature_count))
        # The weight of the `PAIN` output in the average with the network.
        self.register_buffer("mix", torch.zeros(()))
        # For each output: the threshold, slope and limit of its hinge.
        self.register_buffer("hinges", torch.zeros(3, len(RidgeOutput)))

    def project(self, maps: Tensor) -> Tensor:
        """(frames, cells, channels) to (frames, outputs)."""
        return torch.addmm(self.bias, maps.flatten(1), self.weight.flatten(1).T)

    def forward(self, features: Tensor, outputs: Tensor, *, is_linear: bool = False) -> Tensor:
        """Return `features`, (frames, features), with `outputs`, (frames, outputs), mixed in."""
        # Only this head has learned to ignore glasses, so with them the network is left out.
        has_glasses = outputs[:, RidgeOutput.GLASSES].abs() > OUTPUT_THRESHOLD
        mix = torch.where(has_glasses, 1, self.mix)
        pain = mix * outputs[:, RidgeOutput.PAIN]
        if not is_linear:
            threshold, slope, limit = self.hinges
            # An obstructed rest face makes the linear score as unreliable as an obstructed frame.
            outputs = outputs.clone()
            outputs[:, RidgeOutput.OBSTRUCTION].abs_()
            pain = pain + ((outputs - threshold).relu() * slope).clamp(-limit, limit).sum(1)
        return (1 - mix[:, None]) * features + pain[:, None] * self.direction
