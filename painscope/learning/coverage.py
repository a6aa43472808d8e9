"""The fraction of frames that were scored, by the level at which their clips were rated."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

_MIN_DEFICIT = 0.05
_MIN_STANDARD_ERRORS = 2  # So that one clip without a face is not taken for a pattern.


@dataclass(frozen=True)
class LevelCoverage:
    """Each rated clip's label and coverage, both (clips,)."""

    labels: np.ndarray
    coverage: np.ndarray

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[int, float]]) -> LevelCoverage:
        labels, coverage = np.reshape(list(pairs), (-1, 2)).T
        return cls(labels.astype(int), coverage)

    def list_levels(self) -> list[tuple[int, int, float]]:
        """Return each rated level with its clip count and its clips' mean coverage."""
        groups = {
            level: self.coverage[self.labels == level] for level in np.unique(self.labels).tolist()
        }
        return [(level, len(values), float(values.mean())) for level, values in groups.items()]

    def find_deficit(self) -> tuple[float, float] | None:
        """Return the mean coverage of painful and of calm clips, if the first is clearly lower.

        Calm clips are those at the lowest rated level. Each higher level is tried as the boundary
        of "painful", so that a loss among the few severe clips is not diluted by the mild ones.
        """
        for level in np.unique(self.labels)[1:]:
            calm = self.coverage[self.labels == self.labels.min()]
            painful = self.coverage[self.labels >= level]
            standard_error = np.sqrt(calm.var() / len(calm) + painful.var() / len(painful))
            if calm.mean() - painful.mean() > max(
                _MIN_DEFICIT, _MIN_STANDARD_ERRORS * standard_error
            ):
                return float(painful.mean()), float(calm.mean())
        return None
