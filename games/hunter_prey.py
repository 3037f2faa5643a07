"""Hunters and prey on a grid (Tan 1993)."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, Literal

import attrs
import numpy as np

from cheaptalk.engine import (
    BLANK,
    Array,
    Channel,
    Discrete,
    Fields,
    Game,
    OptionError,
    Outcome,
    Payoffs,
    Seat,
    Space,
    option,
)
from cheaptalk.games.grid import MOVES, Grid, Window

CAPTURE, MOVE_COST = 1.0, -0.1


@attrs.frozen
class State:
    """Cells, numbered row by row."""

    hunters: Array
    prey: Array


@attrs.frozen(kw_only=True)
class HunterPrey(Game[State]):
    """Hunters with short sight chase prey that walk at random.

    A capture pays its hunters 1 and ends the episode, and every other move costs 0.1. A hunter
    sees the offset of the nearest prey within `depth`. Opening `sighting` lets one that sees
    nothing use another's sighting, and opening `position` shows it where the others are.
    """

    discount: ClassVar[float] = 0.9

    size: int = option(10, "cells along each side", least=2, most=100)
    hunters: int = option(2, "number of hunters", least=1, most=32)
    prey: int = option(1, "number of prey", least=1, most=32)
    depth: int = option(2, "how many cells a hunter sees in each direction", least=0)
    capture: Literal["any", "joint"] = option(
        "any", "any: a hunter on the prey's cell; joint: two hunters on or next to one prey"
    )

    def __attrs_post_init__(self) -> None:
        if self.capture == "joint" and self.hunters < 2:
            raise OptionError("joint capture needs at least 2 hunters", "capture")

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.size)

    @cached_property
    def sight(self) -> Window:
        return Window(self.grid, self.depth)

    @cached_property
    def whole_grid(self) -> Window:
        return Window(self.grid, self.size)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"hunter_{number + 1}" for number in range(self.hunters))

    @property
    def seats(self) -> tuple[Seat, ...]:
        cells = self.grid.cell_labels()
        sees = {
            "prey": self.sight.space,
            "prey_cell": Discrete(len(cells) + 1, labels=(*cells, "nothing")),
            "cell": Discrete(len(cells), labels=cells),
        }
        return tuple(Seat(name, sees, {"move": MOVES}) for name in self.names)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return (
            Channel("sighting", "prey_cell", self.names, self.names, open=False),
            Channel("position", "cell", self.names, self.names, open=False),
        )

    @property
    def default_max_steps(self) -> int:
        return 100 * self.size**2

    @property
    def payoffs_promised(self) -> Payoffs:
        return Payoffs(MOVE_COST, CAPTURE)

    def reset(self, episodes: int, rng: np.random.Generator) -> State:
        cells = rng.integers(self.size**2, size=(episodes, self.hunters + self.prey))
        return State(cells[:, : self.hunters], cells[:, self.hunters :])

    def observe(self, state: State, seat: str) -> Fields:
        cell, cells = state.hunters[:, self.names.index(seat)], self.size**2
        nearest = state.prey[:, 0]
        for other in state.prey.T[1:]:
            closer = self._distance(cell, other) < self._distance(cell, nearest)
            nearest = np.where(closer, other, nearest)
        prey = self.sight.symbols.take(self.grid.offset(cell, nearest))
        prey_cell = np.where(prey == self.sight.nothing, cells, nearest)
        return {"prey": prey, "prey_cell": prey_cell, "cell": cell}

    def _distance(self, cell: Array, prey: Array) -> Array:
        """Moves to the prey, with those out of sight beyond all that are in it."""
        offset = self.grid.offset(cell, prey)
        return np.where(
            self.grid.reach[offset] <= self.depth, self.grid.walk[offset], 2 * self.size
        )

    def step(
        self, state: State, actions: Mapping[str, Fields], rng: np.random.Generator
    ) -> Outcome[State]:
        moves = np.array([actions[name]["move"] for name in self.names])
        # Hunters or prey come first here, because numpy is slow along a short last axis.
        hunters, prey = self.grid.move(state.hunters.T, moves), state.prey.T
        caught = self._captors(hunters, prey).any(axis=0)
        prey = np.where(caught, prey, self.grid.move(prey, rng.integers(4, size=prey.shape)))
        captors = self._captors(hunters, prey)
        rewards = np.where(captors, CAPTURE, MOVE_COST).T
        return Outcome(State(hunters.T, prey.T), np.asarray(captors.any(axis=0)), own=rewards)

    def _captors(self, hunters: Array, prey: Array) -> Array:
        if self.capture == "any":
            return np.asarray((hunters[None] == prey[:, None]).any(axis=0))
        near = self.grid.reach.take(self.grid.offset(hunters[None], prey[:, None])) <= 1
        return np.asarray((near & (near.sum(axis=1, keepdims=True) >= 2)).any(axis=0))

    def perceived(self, seat: Seat) -> Seat:
        far = self.whole_grid.space
        sees: dict[str, Space] = {"prey": far if _heard(seat, "sighting") else self.sight.space}
        sees |= dict.fromkeys(_heard(seat, "position"), far)
        return attrs.evolve(seat, sees=sees, blank=frozenset())

    def perceive(self, seat: Seat, view: Fields) -> Fields:
        """Turn cells that others name into offsets from the hunter's own, then forget its cell."""
        far, prey, cell = self.whole_grid, view["prey"], view["cell"]

        def offset_to(other: Array) -> Array:
            known = (other != BLANK) & (other < self.size**2) & (cell != BLANK)
            return np.where(known, self.grid.offset(cell, other * known), far.nothing)

        if sightings := _heard(seat, "sighting"):
            # Blank and "nothing" both pick the last entry.
            prey = np.append(self.sight.offsets, far.nothing)[prey]
            for field in sightings:
                prey = np.where(prey == far.nothing, offset_to(view[field]), prey)
        return {"prey": prey} | {
            field: offset_to(view[field]) for field in _heard(seat, "position")
        }


def _heard(seat: Seat, channel: str) -> list[str]:
    return [field for field in seat.sees if field.startswith(channel) and field not in seat.blank]
