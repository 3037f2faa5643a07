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
