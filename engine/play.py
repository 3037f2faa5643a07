"""Seating policies at a match."""

from collections.abc import Iterator, Mapping

import numpy as np

from cheaptalk.engine.agent import Policy, Turn
from cheaptalk.engine.arrays import Array, Fields
from cheaptalk.engine.errors import ContractError
from cheaptalk.engine.match import Match, Step


class Table:
    """A match with a policy in each seat. It keeps their memories and their random streams.

    Policies play greedily, except in the seats in `progress`, which are being trained. Its
    values give the share of the horizon that has passed, by row.
    """

    def __init__(
        self,
        match: Match,
        policies: Mapping[str, Policy],
        progress: Mapping[str, Array] | None = None,
    ) -> None:
        self.match, self.policies, self._progress = match, policies, progress or {}
        self._rngs = {seat: match.streams.rng("seat", seat) for seat in policies}
        self._memories = {seat: policies[seat].blank_memory(match.size) for seat in policies}

    def __iter__(self) -> Iterator[Step]:
        while not self.match.done:
            yield self.step()

    def turn(self, seat: str, heard: Fields | None = None) -> Turn:
        """Return what a seat's policy would be handed now, or if it had heard other messages.

        Acting on it changes no memory.
        """
        prompt = self.match.prompt_if_heard(seat, heard) if heard else self.match.prompts[seat]
        memory = {name: held[prompt.rows] for name, held in self._memories[seat].items()}
        progress = self._progress[seat][prompt.rows] if seat in self._progress else None
        spaces = self.match.rules.seats[seat]
        return Turn(spaces, prompt.view, prompt.rows, memory, self._rngs[seat], progress)

    def step(self) -> Step:
        """Ask each mover for its action, and play them."""
        turns = {seat: self.turn(seat) for seat in self.match.prompts}
        step = self.match.step(
            {seat: self.policies[seat].act(turn) for seat, turn in turns.items()}
        )
        for seat, turn in turns.items():
            step.moves[seat].notes = turn.notes
            for name, held in self._memories[seat].items():
                held[turn.rows] = turn.memory[name]
        if any(self._memories.values()):
            self._forget(step.rows[step.ended | step.cut_off])
        return step

    def _forget(self, rows: Array) -> None:
        if len(rows):
            for seat, memory in self._memories.items():
                for name, blank in self.policies[seat].blank_memory(len(rows)).items():
                    memory[name][rows] = blank


class Tally:
    """Adds up the return and the length of each episode of a match, by repeat and row."""

    def __init__(self, rows: int, seats: int, repeats: int = 1) -> None:
        self.returns = np.zeros((repeats, rows, seats))
        self.steps = np.zeros((repeats, rows), int)
        self.cut_off = np.zeros((repeats, rows), bool)
        self._returns, self._steps = np.zeros((rows, seats)), np.zeros(rows, int)
        self._repeat = np.zeros(rows, int)

    def add(self, step: Step) -> None:
        # Slices are much faster than row numbers, and serve until the first row is dropped.
        live = slice(None) if len(step.rows) == len(self._steps) else step.rows
        self._returns[live] += step.rewards
        self._steps[live] += step.duration
        over = (step.ended | step.cut_off).nonzero()[0]
        if len(over):
            rows = step.rows[over]
            if not np.isfinite(self._returns[rows]).all():
                raise ContractError("the game paid a reward that is not finite")
            at = self._repeat[rows], rows
            self.returns[at], self.steps[at] = self._returns[rows], self._steps[rows]
            self.cut_off[at] = step.cut_off[over]
            self._returns[rows], self._steps[rows] = 0, 0
            self._repeat[rows] += 1
