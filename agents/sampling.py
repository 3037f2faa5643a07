"""Weighted choices."""

import numpy as np

from cheaptalk.engine import Array


def draw(weights: Array, rng: np.random.Generator) -> Array:
    """Draw indices along the first axis, in proportion to the weights, which are overwritten.

    Choices come first because numpy is slow along a short last axis.
    """
    for choice in range(1, len(weights)):
        weights[choice] += weights[choice - 1]
    return np.asarray((weights[:-1] <= rng.random(weights.shape[1:]) * weights[-1]).sum(axis=0))
