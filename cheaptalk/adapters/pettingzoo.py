"""Any game, with its scenario's masking and sharing, as a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any, TypeAlias

try:
    from gymnasium import spaces
    from gymnasium.utils import seeding
    from pettingzoo import AECEnv, ParallelEnv
except ModuleNotFoundError as error:
    raise ImportError('this adapter needs PettingZoo: pip install ".[pettingzoo]"') from error

from cheaptalk.adapters import gym_spaces
from cheaptalk.adapters.episode import Episode
from cheaptalk.adapters.gym_spaces import blank_value
from cheaptalk.engine import CheaptalkError, ContractError, Fields, Game, Record, Rules, Streams
from cheaptalk.engine.errors import unknown
from cheaptalk.plugins import Registry
from cheaptalk.scenarios import Experiment, Scenario, load
from cheaptalk.scenarios.loader import Settings, Source

__all__ = ["GameEnv", "ParallelGameEnv", "blank_value", "env", "parallel_env"]

RulesSource: TypeAlias = Source | Experiment | Scenario | Rules | Game[Any]
Observation: TypeAlias = dict[str, Any]
Action: TypeAlias = Mapping[str, Any]

RENDER_MODES = ["ansi", "human"]
PROBED_DEALS = 64


def env(
    source: RulesSource,
    settings: Settings = (),
    *,
    registry: Registry | None = None,
    render_mode: str | None = None,
) -> "GameEnv":
    """Make an AEC environment. `source`, `settings` and `registry` may be what `load` takes."""
    return GameEnv(_rules(source, settings, registry), render_mode)


def parallel_env(
    source: RulesSource,
    settings: Settings = (),
    *,
    registry: Registry | None = None,
    render_mode: str | None = None,
) -> "ParallelGameEnv":
    """Make a Parallel environment, for a game in which all seats move at once."""
    return ParallelGameEnv(_rules(source, settings, registry), render_mode)


def _rules(source: RulesSource, settings: Settings, registry: Registry | None) -> Rules:
    if not isinstance(source, Experiment | Scenario | Rules | Game):
        source = load(source, settings, registry=registry)
    elif settings:
        raise CheaptalkError("settings go with a scenario's name, path or mapping")
    if isinstance(source, Experiment):
        if len(source.conditions) > 1:
            raise CheaptalkError(
                f"{source.name} sweeps {len(source.conditions)} conditions; fix the swept values "
                "in `settings`, or pass one, as in load(...).conditions[0].scenario"
            )
        source = source.scenario
    if isinstance(source, Scenario):
        return source.rules
    return source if isinstance(source, Rules) else Rules(source)


class _Shared:
    """What the two kinds of environment have in common."""

    def __init__(self, rules: Rules, render_mode: str | None = None) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise CheaptalkError(unknown("render mode", render_mode, RENDER_MODES))
        self.rules, self.render_mode = rules, render_mode
        self.metadata: dict[str, Any] = {
            "name": type(rules.game).__name__,
            "render_modes": RENDER_MODES,
            "is_parallelizable": _all_move(rules) and _all_talk(rules),
        }
        self.possible_agents, self.agents = list(rules.seats), list[str]()
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            name: gym_spaces.gym_space(seat.sees, blanks=True) for name, seat in rules.seats.items()
        }
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            name: gym_spaces.gym_space(seat.does, blanks=False)
            for name, seat in rules.seats.items()
        }
        self._latest: Episode | None = None
        self.np_random, _ = seeding.np_random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def record(self) -> Record:
        """Return the episode so far, with everything in it, secrets included."""
        if not self._episode.steps:
            raise CheaptalkError("there is nothing to record before the first step")
        return Record.of(self.rules, self._episode.steps)

    def render(self) -> str | None:
        """Show a spectator's transcript of the episode so far: as text in "ansi" mode."""
        from cheaptalk.replay.transcript import transcript
        from cheaptalk.terminal.text import console

        if self.render_mode is None:
            raise CheaptalkError('to render, pass render_mode="ansi" or "human"')
        shown = transcript(self.rules, self.record()) if self._episode.steps else "No moves yet."
        screen = console()
        if self.render_mode == "human":
            screen.print(shown)
            return None
        with screen.capture() as captured:
            screen.print(shown)
        return captured.get()

    def close(self) -> None:
        self._latest, self.agents = None, []

    @property
    def _episode(self) -> Episode:
        if self._latest is None:
            raise CheaptalkError("call reset() first")
        return self._latest

    def _deal(self, seed: int | None) -> None:
        if seed is not None:
            self.np_random, _ = seeding.np_random(seed)
        streams = Streams(int(self.np_random.integers(2**63)))
        self._latest, self.agents = Episode(self.rules, streams), self.possible_agents.copy()

    def _play(self, actions: Mapping[str, Fields]) -> None:
        self._episode.play(actions)
        if self.render_mode == "human" and self._episode.match.done:
            self.render()

    def _expect_players(self) -> None:
        if not self.agents:
            raise CheaptalkError("no episode is under way; call reset()")

    def _for_all(self, value: bool) -> dict[str, bool]:
        return dict.fromkeys(self.possible_agents, value)

    def _infos(self) -> dict[str, dict[str, Any]]:
        return {agent: {} for agent in self.possible_agents}


class GameEnv(_Shared, AECEnv[str, Observation, Action | None]):
    """Seats act one at a time. Moves that are simultaneous are held back until all are in."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._deal(seed)
        self._held: dict[str, Fields] = {}
        # `_was_dead_step` leaves this behind when a reset cuts in before all seats have left.
        vars(self).pop("_skip_agent_selection", None)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos = self._infos()
        self._settle(pay=self._episode.match.done)

    def observe(self, agent: str) -> Observation:
        return self._episode.observe(agent)

    def step(self, action: Action | None) -> None:
        self._expect_players()
        agent, match = self.agent_selection, self._episode.match
        if match.done:
            self._was_dead_step(action)
            return
        self._held[agent] = gym_spaces.action(self.rules.seats[agent], action)
        self._cumulative_rewards[agent] = 0.0
        if complete := self._held.keys() == match.prompts.keys():
            actions, self._held = self._held, {}
            self._play(actions)
        self._settle(pay=complete)

    def _settle(self, *, pay: bool) -> None:
        episode = self._episode
        self.rewards = episode.collect() if pay else dict.fromkeys(self.agents, 0.0)
        self._accumulate_rewards()
        self.terminations = self._for_all(episode.terminated)
        self.truncations = self._for_all(episode.truncated)
        waiting = (seat for seat in episode.match.prompts if seat not in self._held)
        self.agent_selection = next(waiting, self.agents[0])


class ParallelGameEnv(_Shared, ParallelEnv[str, Observation, Action]):
    """All seats act at once. In a round of talk, the actions of those who cannot speak are idle."""

    def __init__(self, rules: Rules, render_mode: str | None = None) -> None:
        if not _all_move(rules):
            raise _takes_turns(rules)
        super().__init__(rules, render_mode)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._deal(seed)
        return self._observations(), self._infos()

    def step(
        self, actions: dict[str, Action]
    ) -> tuple[
        dict[str, Observation],
        dict[str, float],
        dict[str, bool],
        dict[str, bool],
        dict[str, dict[str, Any]],
    ]:
        self._expect_players()
        episode, seats = self._episode, self.rules.seats
        if not episode.match.talking and episode.match.prompts.keys() != seats.keys():
            raise _takes_turns(self.rules)
        if actions.keys() != seats.keys():
            raise ContractError(f"expected actions from {list(seats)}, got {list(actions)}")
        self._play({at: gym_spaces.action(seats[at], actions[at]) for at in episode.match.prompts})
        if episode.match.done:
            self.agents = []
        ended, cut_off = self._for_all(episode.terminated), self._for_all(episode.truncated)
        return self._observations(), episode.collect(), ended, cut_off, self._infos()

    def _observations(self) -> dict[str, Observation]:
        return {agent: self._episode.observe(agent) for agent in self.possible_agents}


def _all_move(rules: Rules) -> bool:
    """Say whether every seat moves first, in a sample of deals."""
    movers = rules.game.movers(rules.game.reset(PROBED_DEALS, Streams(0).rng()))
    return movers is None or bool(movers.all())


def _all_talk(rules: Rules) -> bool:
    return not rules.has_talk_round or all(rules.spoken_first.values())


def _takes_turns(rules: Rules) -> CheaptalkError:
    return CheaptalkError(
        f"the seats of {type(rules.game).__name__} take turns, and a Parallel environment needs "
        "them all to move at once; use env(...), the AEC environment"
    )
