"""Statistics of agreement between raters. Each is None where the ratings leave it undefined."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Icc:
    value: float
    interval: tuple[float, float] | None  # 95%.


def quadratic_kappa(confusion: np.ndarray) -> float | None:
    """Cohen's kappa with squared weights, from counts over every value of the scale.

    A value that neither rater used still keeps its neighbours apart.
    """
    values = np.arange(len(confusion))
    penalty = np.subtract.outer(values, values) ** 2
    by_chance = (penalty * np.outer(confusion.sum(1), confusion.sum(0))).sum()
    if confusion.sum() < 2 or not by_chance:
        return None
    return float(1 - confusion.sum() * (penalty * confusion).sum() / by_chance)


def compute_f_quantiles(
    numerator_df: float, denominator_df: float, probabilities: list[float]
) -> np.ndarray:
    """Quantiles of the F distribution, by integrating the density of log F."""
    # Dense near 0 for large degrees of freedom, and wide for small ones, whose tails are long.
    log_f = 0.01 * np.sinh(np.linspace(-11.5, 11.5, 200_001))
    log_denominator = np.logaddexp(0, log_f + np.log(numerator_df / denominator_df))
    log_density = (numerator_df * log_f - (numerator_df + denominator_df) * log_denominator) / 2
    density = np.exp(log_density - log_density.max())
    areas = (density[1:] + density[:-1]) * np.diff(log_f)
    cumulative = np.cumulative_sum(areas, include_initial=True)
    return np.exp(np.interp(probabilities, cumulative / cumulative[-1], log_f))


def icc_2_1(ratings: np.ndarray) -> Icc | None:
    """Shrout and Fleiss's absolute agreement of single raters, from a full (clips, raters)."""
    n, k = ratings.shape
    if n < 2 or k < 2:
        return None
    centred = ratings - ratings.mean()
    by_clip, by_rater = centred.mean(1, keepdims=True), centred.mean(0, keepdims=True)
    # Mean squares between clips, between raters, and left over.
    bms = k * (by_clip**2).sum() / (n - 1)
    jms = n * (by_rater**2).sum() / (k - 1)
    ems = ((centred - by_clip - by_rater) ** 2).sum() / ((n - 1) * (k - 1))
    noise = k * jms + (k * n - k - n) * ems
    if np.isclose(n * bms + noise, 0):
        return None
    value = float(n * (bms - ems) / (n * bms + noise))

    # Satterthwaite's degrees of freedom, which do not exist when raters never differ.
    from_raters, from_error = k * value * jms, (n * (1 + (k - 1) * value) - k * value) * ems
    if np.isclose(from_raters + from_error, 0):
        return Icc(value, None)
    freedom = (from_raters + from_error) ** 2 / (
        from_raters**2 / (k - 1) + from_error**2 / ((n - 1) * (k - 1))
    )
    limits = bms / compute_f_quantiles(n - 1, freedom, [0.975, 0.025])
    low, high = n * (limits - ems) / (n * limits + noise)
    return Icc(value, (float(low), float(high)) if np.isfinite([low, high]).all() else None)
