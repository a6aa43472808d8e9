"""The linear regressor at the end of every branch."""

from torch import Tensor, nn


class Regressor(nn.Module):
    """Two logits a branch. Its score is the second minus the first: the log odds of firing."""

    def __init__(self, features: int, branches: int) -> None:
        super().__init__()
        self.logits = nn.Linear(features, 2 * branches)

    def relate_branches(self, share: float) -> None:
        """Redraw `share` of the weights' variance as a part that all branches have in common."""
        if share:
            weight = self.logits.weight.data.view(2, -1, self.logits.in_features)
            common = weight.std() * weight.new_empty(2, 1, weight.shape[2]).normal_()
            weight.mul_((1 - share) ** 0.5).add_(common, alpha=share**0.5)

    def get_score_weight(self) -> Tensor:
        """Return (branches, features): the gradient of each branch's score."""
        first, second = self.logits.weight.detach().chunk(2)
        return second - first

    def forward(self, features: Tensor) -> Tensor:
        """Every branch on the same features: (..., features) to (..., branches)."""
        first, second = self.logits(features).chunk(2, dim=-1)
        return second - first
