"""The iterated prisoner's dilemma (Gal & McAllister 2014)."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from cheaptalk.engine import (
    BLANK,
    RANDOM_PLAY,
    Array,
    Channel,
    Discrete,
    Fields,
    Game,
    Outcome,
    Payoffs,
    Seat,
    option,
)

SEATS = ("a", "b")
MOVE = Discrete(2, labels=("cooperate", "defect"))


@attrs.frozen(kw_only=True)
class DilemmaPayoffs:
    """Rewards for one round. The defaults are minus the years in prison."""

    reward: float = option(-1.0, "to each, when both cooperate")
    sucker: float = option(-3.0, "to a lone cooperator")
    temptation: float = option(0.0, "to a lone defector")
    punishment: float = option(-2.0, "to each, when both defect")


@attrs.frozen
class State:
    last_moves: Array


@attrs.frozen(kw_only=True)
class PrisonersDilemma(Game[State]):
    """Two seats cooperate or defect at once, round after round, and see both last moves.

    The game has no end: `rounds` is a cut-off that the seats cannot see. Opening the `talk`
    channel puts a round of cheap talk before each move.
    """

    discount: ClassVar[float] = 0.9

    rounds: int = option(200, "rounds before the match is cut off", least=1, most=1_000_000)
    payoffs: DilemmaPayoffs = option(DilemmaPayoffs(), "rewards for one round")
    talk_alphabet: int = option(2, "words that a seat can say", least=1, most=1000)

    @property
    def seats(self) -> tuple[Seat, ...]:
        sees = {"my_move": MOVE, "their_move": MOVE}
        does = {"talk": Discrete(self.talk_alphabet), "move": MOVE}
        return tuple(Seat(name, sees, does) for name in SEATS)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return (Channel("talk", "talk", SEATS, SEATS, before_moves=True, open=False),)

    @property
    def default_max_steps(self) -> int:
        return self.rounds

    @property
    def typical_steps(self) -> int:
        return self.max_steps or self.rounds

    @property
    def payoffs_promised(self) -> Payoffs:
        return Payoffs(self._rewards.min(), self._rewards.max())

    @cached_property
    def _rewards(self) -> Array:
        """Both seats' rewards for CC, CD, DC and DD."""
        r, s, t, p = attrs.astuple(self.payoffs)
        return np.array([[r, r], [s, t], [t, s], [p, p]], dtype=float)

    def reset(self, episodes: int, rng: np.random.Generator) -> State:
        return State(np.full((episodes, 2), BLANK))

    def observe(self, state: State, seat: str) -> Fields:
        me = SEATS.index(seat)
        return {"my_move": state.last_moves[:, me], "their_move": state.last_moves[:, 1 - me]}

    def step(
        self, state: State, actions: Mapping[str, Fields], rng: np.random.Generator
    ) -> Outcome[State]:
        a, b = actions["a"]["move"], actions["b"]["move"]
        rewards = self._rewards.take(2 * a + b, axis=0)
        return Outcome(State(np.array([a, b]).T), np.zeros(len(a), bool), own=rewards)

    def references(self, weights: Array) -> Mapping[str, float]:
        totals = (self.max_steps or self.rounds) * (self._rewards @ weights.T).mean(axis=1)
        return {
            RANDOM_PLAY: float(totals.mean()),
            "both always defect": float(totals[3]),
            "both always cooperate": float(totals[0]),
        }
