"""Views as network inputs. A blank becomes zeros."""

import math
from collections.abc import Mapping

import numpy as np

from cheaptalk.agents.neural.agents import flat_size, numbers_per_position
from cheaptalk.engine import BLANK, Array, Discrete, Fields, Space


def encode(space: Space, values: Array, scale: bool, out: Array) -> None:
    """Write one-hot symbols, or numbers, into an array of zeros by row, position and input."""
    values = values.reshape(len(values), space.length)
    if isinstance(space, Discrete):
        out[np.arange(len(values))[:, None], np.arange(space.length), values] = values != BLANK
        return
    if scale:
        values = (values - (space.low + space.high) / 2) * (
            math.sqrt(12) / (space.high - space.low)
        )
    out[:, :, 0] = np.where(np.isnan(values), 0, values)


def encode_flat(spaces: Mapping[str, Space], view: Fields, rows: int, scale: bool) -> Array:
    """Return all the fields' inputs side by side."""
    inputs, end = np.zeros((rows, flat_size(spaces)), np.float32), 0
    for name, space in spaces.items():
        start, end = end, end + space.length * numbers_per_position(space)
        encode(space, view[name], scale, inputs[:, start:end].reshape(rows, space.length, -1))
    return inputs
