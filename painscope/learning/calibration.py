"""Setting each branch's threshold so that a training bag's peak gives its label."""

from collections.abc import Sequence

import numpy as np
import torch

from painscope.learning.losses import Loss
from painscope.models.network import BranchNetwork
from painscope.predictions.curve import sigmoid

# Half a second of sampled frames. The single highest is mostly noise, and would set the bar high.
PEAK_FRAMES = 4
_CERTAIN = 12.0
# With only "none" and "pain", a threshold between the clips' peaks would miss every grimace that
# is weaker than a clip's strongest. It is lowered to this fraction of the rise to a typical peak.
_ONSET_FRACTION = 0.3


def calibrate(
    network: BranchNetwork,
    labelled: Sequence[tuple[np.ndarray, int]],
    loss: Loss,
    rest_logits: np.ndarray | None = None,
) -> None:
    """`labelled` holds each bag's uncalibrated (frames, branches) logits, and its label.

    `rest_logits`, (branches,), are those of a rest face.
    """
    peaks = np.array([np.sort(logits, axis=0)[-PEAK_FRAMES:].mean(0) for logits, _ in labelled])
    labels = np.array([label for _, label in labelled])
    if rest_logits is not None and labels.min() > 0:
        # Without a painless bag the first branch would fire at rest too.
        peaks = np.concatenate([peaks, np.broadcast_to(rest_logits, peaks.shape)])
        labels = np.concatenate([labels, np.zeros_like(labels)])
    gain, shift = threshold_lines(peaks, labels, loss)
    if rest_logits is not None and len(set(labels)) == 2:
        onset = rest_logits + _ONSET_FRACTION * (np.median(peaks[labels > 0], axis=0) - rest_logits)
        onset = np.maximum(onset, np.quantile(peaks[labels == 0], 0.9, axis=0))
        shift = torch.where(gain > 0, shift.maximum(-gain * torch.tensor(onset).float()), shift)
    network.gain.copy_(gain)
    network.shift.copy_(shift)


def threshold_lines(scores: np.ndarray, labels: np.ndarray, loss: Loss) -> torch.Tensor:
    """Each branch's gain and shift, (2, branches), from (bags, branches) scores."""
    rated = torch.from_numpy(labels)
    branches = zip(
        scores.T, loss.targets(rated).T.numpy(), loss.asked(rated).T.numpy(), strict=True
    )
    return torch.tensor([_logistic(own[asked], fires[asked]) for own, fires, asked in branches]).T


def _logistic(scores: np.ndarray, fires: np.ndarray) -> tuple[float, float]:
    """Slope and intercept by Newton's method, with a slope that is finite and never negative."""
    if fires.all() or not fires.any():  # A level that nobody was rated at is never predicted.
        return 0.0, _CERTAIN if fires.any() else -_CERTAIN
    centre, spread = scores.mean(), scores.std() + 1e-6
    inputs = np.stack([(scores - centre) / spread, np.ones(len(scores))], axis=1)
    line, penalty = np.zeros(2), np.diag([0.04, 1e-6])
    for _ in range(30):
        chance = sigmoid(inputs @ line)
        curvature = (inputs.T * chance * (1 - chance)) @ inputs + penalty
        line -= np.linalg.solve(curvature, inputs.T @ (chance - fires) + penalty @ line)
    slope = max(line[0], 0) / spread
    return float(slope), float(line[1] - slope * centre)
