"""Views and actions of one episode, in gymnasium's spaces.

Gymnasium has no blank, so each seen space gets one more value to stand for it: the symbol after
the last, or a number as far below `low` as `high` is above it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from cheaptalk.engine import Array, Box, Discrete, Fields, Seat, Space
from cheaptalk.engine.moves import checked_action


def blank_value(space: Space) -> float:
    """Return what stands for silence and for hidden fields in an observation."""
    return space.size if isinstance(space, Discrete) else 2 * space.low - space.high


def gym_space(fields: Mapping[str, Space], *, blanks: bool) -> spaces.Dict:
    # Given a list rather than a dict, gymnasium keeps the order.
    return spaces.Dict([(name, _field(space, blanks)) for name, space in fields.items()])


def _field(space: Space, blanks: bool) -> spaces.Space[Any]:
    if isinstance(space, Box):
        low = blank_value(space) if blanks else space.low
        return spaces.Box(low, space.high, space.shape, np.float64)
    if space.shape:
        return spaces.MultiDiscrete(np.full(space.shape, space.size + blanks))
    return spaces.Discrete(space.size + blanks)


def observation(seat: Seat, view: Fields) -> dict[str, Any]:
    """Convert the view of a batch of one. The arrays are the caller's to change."""
    observed = {}
    for name, space in seat.sees.items():
        values = space.check(view[name], 1, allow_blank=True)
        filled = np.where(space.is_blank(values), blank_value(space), values)
        observed[name] = filled[0, ...] if isinstance(space, Box) else filled[0]
    return observed


def action(seat: Seat, given: Any) -> Fields:
    """Convert an action to a batch of one, or raise a ContractError that names the field."""
    if isinstance(given, Mapping):
        given = {name: _batch(seat.does.get(name), value) for name, value in given.items()}
    return checked_action(seat, given, 1)


def _batch(space: Space | None, value: Any) -> Array:
    values = np.asarray(value)[None]
    if isinstance(space, Box) and values.dtype == np.float32:
        # A network that clips to the bounds in single precision can land just outside them.
        fits = (values >= np.float32(space.low)) & (values <= np.float32(space.high))
        return np.where(fits, values.astype(float).clip(space.low, space.high), values)
    return values
