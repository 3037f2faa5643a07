"""The recurrent states of a batch of episodes."""

import attrs
import numpy as np
import torch

from cheaptalk.agents.neural.lstm import State
from cheaptalk.engine import Array


@attrs.frozen(eq=False)
class _Block:
    """The distinct states that one call of a network left. Compared by identity."""

    state: State | None


_ZEROS = _Block(None)


@attrs.frozen
class States:
    """Points each episode at a row of some block, so that no tensor is copied to store it.

    Episodes with the same history point at the same row. It is indexed like an array.
    """

    blocks: Array
    places: Array

    @classmethod
    def zeros(cls, episodes: int) -> "States":
        return cls(np.full(episodes, _ZEROS), np.zeros(episodes, int))

    @classmethod
    def of(cls, state: State, places: Array) -> "States":
        return cls(np.full(len(places), _Block(state)), places)

    def __getitem__(self, rows: Array) -> "States":
        return States(self.blocks[rows], self.places[rows])

    def __setitem__(self, rows: Array, states: "States") -> None:
        self.blocks[rows], self.places[rows] = states.blocks, states.places

    def gathered(self) -> tuple[State | None, Array]:
        """Return one state that covers all episodes, and each episode's row in it."""
        blocks = list(dict.fromkeys(self.blocks.tolist()))
        if len(blocks) == 1:
            return blocks[0].state, self.places
        some = next(block.state for block in blocks if block.state)
        states = [
            block.state or State(*(torch.zeros_like(x[:1]) for x in some)) for block in blocks
        ]
        places, start = self.places.copy(), 0
        for block, state in zip(blocks, states, strict=True):
            places[self.blocks == block] += start
            start += len(state.hidden)
        return State(*(torch.cat(parts) for parts in zip(*states, strict=True))), places
