"""How games, agents, learners and scenarios register. Built-ins use the same hooks as plugins."""

from cheaptalk.plugins.hooks import hookimpl
from cheaptalk.plugins.registry import Registry

__all__ = ["Registry", "hookimpl"]
