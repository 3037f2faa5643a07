"""The `tournament` section of a scenario."""

from collections.abc import Mapping

import attrs

from cheaptalk.engine import Agent, OptionError, Rules, option

MAX_MATCHES = 20_000_000
"""Every match's returns are kept, so this bounds the memory of the results."""


@attrs.frozen(kw_only=True)
class Tournament:
    """A round robin: every player meets every other."""

    players: Mapping[str, Agent] = attrs.field(
        metadata={"about": "an agent's `type` and options, by the player's name"}
    )
    repetitions: int = option(20, "how often each pair meets", least=1, most=1_000_000)
    noise: float = option(
        0.0, "chance that a move, or each part of one, is replaced", least=0, most=1
    )
    self_play: bool = option(True, "whether each player also meets a copy of itself")

    def check(self, rules: Rules) -> None:
        """Raise an OptionError, with its path in the scenario, unless it fits these rules."""
        if len(rules.seats) != 2:
            problem = f"a tournament needs a game of two seats, not {len(rules.seats)}"
            raise OptionError(problem, "game")
        if len(self.players) < 2:
            raise OptionError("a tournament needs at least two players", "tournament", "players")
        if (matches := len(self.players) ** 2 * self.repetitions) > MAX_MATCHES:
            problem = f"that makes {matches:,} matches, and the limit is {MAX_MATCHES:,}"
            raise OptionError(problem, "tournament", "repetitions")
        for name, agent in self.players.items():
            _check_player(name, agent, rules)


def _check_player(name: str, agent: Agent, rules: Rules) -> None:
    path = ("tournament", "players", name)
    if agent.learner:
        problem = (
            "this agent must be trained first: train it with `cheaptalk run`, "
            "then enter it as {type: saved, run: FOLDER}"
        )
        raise OptionError(problem, *path)
    for seat in rules.seats.values():
        try:
            agent.check(seat)
        except OptionError as error:
            problem = f"this player cannot fill seat {seat.name!r}: {error.problem}"
            raise OptionError(problem, *path, *error.path) from None
