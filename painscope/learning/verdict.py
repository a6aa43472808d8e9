"""One plain sentence on whether to trust a model, from its results on held-out people."""

from typing import NamedTuple

import numpy as np

from painscope.learning.coverage import LevelCoverage
from painscope.learning.metrics import figures, intervals

FEWEST_PEOPLE = 5
# Koo and Li's bands for an ICC (J Chiropr Med, 2016).
_BANDS = ((0.9, "excellent"), (0.75, "good"), (0.5, "moderate"), (-1.0, "poor"))


class Verdict(NamedTuple):
    sentence: str
    trusted: bool


def judge(tables: np.ndarray, synthetic: bool, coverage: LevelCoverage | None = None) -> Verdict:
    """`tables` holds each held-out person's confusion table of clip levels."""
    verdict = _on_people(tables)
    if coverage and (deficit := coverage.find_deficit()):
        verdict = Verdict(
            f"Do not rely on it: the face was read in {deficit[0]:.0%} of the frames of painful "
            f"clips and {deficit[1]:.0%} of calm ones, so gaps may hide pain. {verdict.sentence}",
            False,
        )
    if synthetic:
        return Verdict(
            f"Synthetic: trained on drawn faces, not for real people. {verdict[0]}", False
        )
    return verdict


def _on_people(tables: np.ndarray) -> Verdict:
    people = len(tables)
    if people < FEWEST_PEOPLE:
        return Verdict(
            f"Too few people to tell whether it works: {people} could be held out, "
            f"and it takes at least {FEWEST_PEOPLE}.",
            False,
        )
    pooled = tables.sum(0)
    if np.count_nonzero(pooled.sum(1)) < 2:
        return Verdict("Too few people to tell: all who were held out have one rating.", False)
    icc, (low, high) = figures(pooled)["icc"] or 0.0, intervals(tables)["icc"] or (0.0, 0.0)
    doubt = f"95% interval {low:.2f} to {high:.2f}"
    if pooled.trace() == pooled.sum():  # Resampling then gives an interval of no width.
        doubt = f"all {pooled.sum()} clips right"
    measured = f"on {people} held-out people (clip ICC {icc:.2f}, {doubt})"
    # Resampling a few people understates the doubt, so also ask for more than chance would give.
    if low <= 0 or icc < 2 / np.sqrt(pooled.sum()):
        return Verdict(f"No better than guessing {measured}.", False)
    worst, best = (next(name for least, name in _BANDS if end >= least) for end in (low, high))
    band = worst if worst == best else f"{worst} to {best}"
    return Verdict(f"Agreement with the ratings is {band} {measured}.", worst != "poor")
