"""The hooks. Each returns things by name, and runs once, when a registry is made."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import pluggy

from cheaptalk.engine import Agent, Game, Learner

PROJECT = "cheaptalk"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


class Hooks(Protocol):
    @hookspec
    def cheaptalk_games(self) -> Mapping[str, type[Game[Any]]]:
        """Return game classes."""

    @hookspec
    def cheaptalk_agents(self) -> Mapping[str, type[Agent]]:
        """Return agent classes."""

    @hookspec
    def cheaptalk_learners(self) -> Mapping[str, type[Learner]]:
        """Return learner classes."""

    @hookspec
    def cheaptalk_scenarios(self) -> Mapping[str, Path]:
        """Return scenario files."""
