"""One episode of a match, in the terms that reinforcement learning libraries use."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cheaptalk.adapters import gym_spaces
from cheaptalk.engine import Fields, Match, Rules, Step, Streams


class Episode:
    """Stops only where a seat must move: steps in which nobody does are played at once."""

    def __init__(self, rules: Rules, streams: Streams) -> None:
        self.match, self.steps = Match(rules, 1, streams), list[Step]()
        self._owed = np.zeros(len(rules.seats))
        self._skip_to_a_move()

    @property
    def terminated(self) -> bool:
        return self.match.done and bool(self.steps[-1].ended[0])

    @property
    def truncated(self) -> bool:
        return self.match.done and not self.terminated

    def observe(self, name: str) -> dict[str, Any]:
        seat = self.match.rules.seats[name]
        if self.terminated:
            # The rules give no view of a finished game, and one made up might show a secret.
            view: Fields = {field: space.blank(1) for field, space in seat.sees.items()}
        else:
            view = self.steps[-1].last_views[name].view if self.truncated else self.match.view(name)
        return gym_spaces.observation(seat, view)

    def play(self, actions: Mapping[str, Fields]) -> None:
        self._step(actions)
        self._skip_to_a_move()

    def collect(self) -> dict[str, float]:
        """Return what each seat has earned, after sharing, since the last call."""
        owed, self._owed = self._owed, np.zeros_like(self._owed)
        return dict(zip(self.match.rules.seats, owed.tolist(), strict=True))

    def _step(self, actions: Mapping[str, Fields]) -> None:
        self.steps.append(self.match.step(actions))
        self._owed += self.steps[-1].rewards[0]

    def _skip_to_a_move(self) -> None:
        while not (self.match.done or self.match.prompts):
            self._step({})
