"""Options and helpers that several commands use."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cheaptalk.plugins import Registry

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or a name from `cheaptalk list`.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a setting, such as game.turns=3."),
]
Plugins = Annotated[
    list[Path] | None, typer.Option("--plugin", metavar="FILE", help="Load a Python plugin file.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="S", help="The random seed.")]


def note(text: str) -> None:
    """Tell the user something on standard error."""
    from cheaptalk.terminal.text import printable

    typer.echo(printable(text), err=True)


def registry_with(plugins: list[Path] | None) -> "Registry":
    """Load all plugins, and warn of any installed one that is broken."""
    from cheaptalk.scenarios import default_registry

    registry = default_registry(plugins or ())
    for problem in registry.problems:
        note(f"warning: {problem}")
    return registry


def stdout_kept_clean() -> contextlib.AbstractContextManager[object]:
    """Send what plugins print to standard error, so that it cannot spoil a command's JSON."""
    return contextlib.redirect_stdout(sys.stderr)
