"""Means over independent samples, with 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from cheaptalk.engine import Array

QUANTILE = 0.975


def mean_interval(values: ArrayLike, axis: int = 0) -> tuple[Array, Array]:
    """Return the mean and the half-width of its 95% t interval, which is NaN for one sample."""
    samples = np.asarray(values, float)
    mean, count = samples.mean(axis=axis), samples.shape[axis]
    if count < 2:
        return mean, mean * np.nan
    return mean, stdtrit(count - 1, QUANTILE) * samples.std(axis=axis, ddof=1) / np.sqrt(count)


def difference_interval(first: ArrayLike, second: ArrayLike) -> tuple[float, float]:
    """Return the difference of two independent means, and the half-width of Welch's interval."""
    groups = [np.asarray(values, float) for values in (first, second)]
    difference, counts = groups[0].mean() - groups[1].mean(), np.array([len(g) for g in groups])
    if counts.min() < 2:
        return float(difference), np.nan
    variances = np.array([group.var(ddof=1) for group in groups]) / counts
    if not variances.any():
        return float(difference), 0.0
    freedom = 1 / ((variances / variances.sum()) ** 2 / (counts - 1)).sum()
    return float(difference), float(stdtrit(freedom, QUANTILE) * np.sqrt(variances.sum()))
