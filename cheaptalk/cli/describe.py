from typing import Annotated

import typer

from cheaptalk.cli.shared import Plugins, registry_with


def command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A name from `cheaptalk list`, or a file.")
    ],
    plugins: Plugins = None,
) -> None:
    """Explain a scenario, game, agent or learner, and its options."""
    from cheaptalk.terminal.describe import describe
    from cheaptalk.terminal.text import console

    console().print(describe(name, registry_with(plugins)))
