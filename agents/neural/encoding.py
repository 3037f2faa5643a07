"""Views as network inputs. A blank becomes zeros."""

import math
from collections.abc import Mapping

import numpy as np

from cheaptalk.agents.neural.agents import numbers_per_position
from cheaptalk.engine import BLANK, Array, Discrete, Fields, Space


def encode(space: Space, values: Array, scale: bool) -> Array:
    """Return inputs by row and position: one-hot symbols, or numbers."""
    values = values.reshape(len(values), space.length, 1)
    if isinstance(space, Discrete):
        inputs = np.zeros((values.size, space.size), np.float32)
        inputs[np.arange(values.size), values.ravel()] = values.ravel() != BLANK
        return inputs.reshape(len(values), space.length, space.size)
    if scale:
        values = (values - (space.low + space.high) / 2) * (math.sqrt(12) / (space.high - space.low))
    return np.where(np.isnan(values), 0, values).astype(np.float32)


def flat_size(spaces: Mapping[str, Space]) -> int:
    return sum(space.length * numbers_per_position(space) for space in spaces.values())


def encode_flat(spaces: Mapping[str, Space], view: Fields, rows: int, scale: bool) -> Array:
    """Return all the fields' inputs side by side."""
    parts = [encode(space, view[name], scale).reshape(rows, -1) for name, space in spaces.items()]
    return np.concatenate([np.empty((rows, 0), np.float32), *parts], axis=1)
