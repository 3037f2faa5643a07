"""`check_agent`: seating an agent wherever it agrees to sit, and holding it to every check."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from hypothesis import strategies as st

from cheaptalk.engine import Agent, CheaptalkError, Learner, OptionError
from cheaptalk.plugins.registry import BUILT_IN
from cheaptalk.scenarios import default_registry
from cheaptalk.testing import audition
from cheaptalk.testing.audition import Audition
from cheaptalk.testing.options import Draw, drawer
from cheaptalk.testing.report import entry, match_lines, spelt
from cheaptalk.testing.sandbox import sandboxes
from cheaptalk.testing.search import Broken, CheckFailed, crashed, search, without
from cheaptalk.testing.strategies import GameSource, rules_drawer, seeds
from cheaptalk.testing.trial import Trial

STEPS, EPISODES = 8, 4

CHECKS: dict[str, Callable[[Audition], None]] = {
    "actions": audition.actions,
    "seeds": audition.seeds,
    "memory": audition.memory,
    "independence": audition.independence,
    "weights": audition.weights,
}


def check_agent(
    agent: type[Agent] | Agent,
    /,
    game: GameSource | None = None,
    *,
    learner: Learner | None = None,
    examples: int = 30,
    seed: int = 0,
    skip: str | Collection[str] = (),
    **options: Any,
) -> None:
    """Hold an agent to the engine's contract, or raise a CheckFailed.

    It plays the seats that its `check` accepts: those of `game`, or else of the built-in games
    and of generated spaces. An agent that learns is first trained briefly, by `learner` or by
    its usual one. Options and `skip` work as in `check_game`.
    """
    __tracebackhide__ = True
    draw_agent, checks = drawer(agent, Agent, options), without(CHECKS, skip)
    registry = default_registry()
    built_in = [
        cls for name, cls in registry.games.items() if registry.games.origins[name] == BUILT_IN
    ]
    sources = [*built_in, sandboxes(), sandboxes()] if game is None else [game]
    drawers = st.sampled_from([rules_drawer(source, {}) for source in sources])
    if learner is None and agent.learner:
        if agent.learner not in registry.learners:
            problem = f"the learner {agent.learner!r} is not installed"
            raise CheaptalkError(f"{problem}; pass it, as in learner=MyLearner()")
        learner = registry.learners[agent.learner]()

    def attempt(draw: Draw) -> None:
        episodes, length = draw(st.integers(1, EPISODES)), draw(st.integers(1, STEPS))
        drawn, rules = draw_agent(draw), draw(drawers)(draw)
        seat = draw(st.sampled_from(list(rules.seats)))
        trial = Trial(rules, draw(seeds()), episodes, length)
        _judge(Audition(drawn, seat, learner, trial), checks)

    if failure := search(attempt, examples, seed):
        raise failure.with_traceback(None)


def _judge(audition: Audition, checks: list[str]) -> None:
    def lines(steps: int | None = None, *episodes: int) -> Iterator[str]:
        yield entry("agent", f"{spelt(audition.agent)} in seat {audition.seat}")
        yield from match_lines(audition.trial, steps, episodes)

    try:
        audition.admit()
    except OptionError:
        raise
    except Exception as error:
        crashed(error, lines())
    for name in checks:
        try:
            CHECKS[name](audition)
        except Broken as broken:
            raise CheckFailed(name, broken.problem, lines(broken.steps, *broken.episodes)) from None
        except Exception as error:
            crashed(error, lines())
