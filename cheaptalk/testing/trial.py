"""One match, played with everything noted, so that checks can go over it afterwards."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from cheaptalk.engine import (
    Array,
    Fields,
    Game,
    Match,
    Outcome,
    Policy,
    Rules,
    Step,
    Streams,
    Table,
)
from cheaptalk.testing.dice import Dice
from cheaptalk.testing.trees import copied, taken

T = TypeVar("T")


@attrs.frozen
class Position:
    """A state that the game is asked about, with the episodes in it."""

    steps: int
    """How many steps led to it."""
    rows: Array
    state: Any


@attrs.define
class Call:
    """One call of the game's `step`, with copies of its inputs and of its outcome."""

    steps: int
    """How many steps have been played once it is over."""
    rows: Array
    state: Any
    actions: Mapping[str, Fields]
    luck: Mapping[str, Any]
    outcome: Outcome[Any]
    trail: list[Any]

    def varied(
        self, game: Game[Any], state: Any, actions: Mapping[str, Fields]
    ) -> Outcome[Any] | None:
        """Step other inputs with the same luck. None if they made the game draw differently."""
        dice = Dice(self.luck)
        outcome = game.step(state, actions, dice)
        return outcome if dice.trail() == self.trail else None


@attrs.define
class Moment:
    """What every seat saw before one step of the match, and what came of it."""

    rows: Array
    views: dict[str, Fields]
    moving: dict[str, Array]
    """By seat, whether it moves in each row."""
    actions: Mapping[str, Fields] = attrs.field(factory=dict)
    step: Step | None = None

    @classmethod
    def of(cls, match: Match) -> "Moment":
        moving = {seat: np.zeros(len(match.rows), bool) for seat in match.rules.seats}
        for seat, prompt in match.prompts.items():
            moving[seat][match.rows.searchsorted(prompt.rows)] = True
        return cls(match.rows, {seat: copied(match.view(seat)) for seat in moving}, moving)


class StandIn:
    """Takes a game's place in a match, and passes on whatever a subclass does not override."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    def __getattr__(self, name: str) -> Any:
        return getattr(self.game, name)


@attrs.define
class Trial:
    rules: Rules
    seed: int
    episodes: int
    length: int
    """The step at which the match is cut off, if the game's own cap is later."""
    deal: Any = attrs.field(default=None, init=False)
    calls: list[Call] = attrs.field(factory=list, init=False)
    moments: list[Moment] = attrs.field(factory=list, init=False)

    @property
    def game(self) -> Game[Any]:
        return self.rules.game

    @property
    def steps(self) -> list[Step]:
        return [moment.step for moment in self.moments if moment.step]

    def rng(self, purpose: str) -> np.random.Generator:
        return Streams(self.seed).rng(purpose)

    def some(self, things: Iterable[T], most: int) -> Sequence[T]:
        """Pick a few things in order, which keeps long matches and large games quick."""
        pool = list(things)
        return [pool[index] for index in sorted(self.rng("some").permutation(len(pool))[:most])]

    def rules_with(self, stand_in: StandIn) -> Rules:
        rules = copy.copy(self.rules)
        rules.game, rules.max_steps = cast(Game[Any], stand_in), min(rules.max_steps, self.length)
        return rules

    def play(self, policies: Mapping[str, Policy]) -> "Trial":
        """Play the match. If it raises, what led up to that stays noted."""
        for _ in Table(_NotedMatch(self), policies):
            pass
        return self

    def positions(self) -> Iterator[Position]:
        """List the deal, and each later state without the episodes that ended."""
        if self.deal is not None:
            yield Position(0, np.arange(self.episodes), copied(self.deal))
        for call in self.calls:
            live = (~call.outcome.ended).nonzero()[0]
            if len(live):
                yield Position(call.steps, call.rows[live], taken(call.outcome.state, live))


class _NotedGame(StandIn):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial.game)
        self._trial = trial

    def reset(self, episodes: int, rng: np.random.Generator) -> Any:
        state = self.game.reset(episodes, rng)
        self._trial.deal = copied(state)
        return state

    def step(
        self, state: Any, actions: Mapping[str, Fields], rng: np.random.Generator
    ) -> Outcome[Any]:
        moments, luck = self._trial.moments, rng.bit_generator.state
        dice = Dice(luck)
        outcome = self.game.step(copied(state), copied(actions), dice)
        trail = dice.trail()
        rng.bit_generator.state = trail[-1]
        inputs = copied(state), copied(actions), luck
        self._trial.calls.append(
            Call(len(moments), moments[-1].rows, *inputs, copied(outcome), trail)
        )
        return outcome


class _NotedMatch(Match):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial.rules_with(_NotedGame(trial)), trial.episodes, Streams(trial.seed))
        self._moments = trial.moments
        self._moments.append(Moment.of(self))

    def step(self, actions: Mapping[str, Fields]) -> Step:
        moment = self._moments[-1]
        moment.actions = copied(actions)
        moment.step = super().step(actions)
        if not self.done:
            self._moments.append(Moment.of(self))
        return moment.step
