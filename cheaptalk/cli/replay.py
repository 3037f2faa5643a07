from pathlib import Path
from typing import Annotated

import typer

from cheaptalk.cli.shared import Plugins, registry_with


def command(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A saved run's folder.")],
    plugins: Plugins = None,
) -> None:
    """Print a saved match."""
    from cheaptalk.replay.transcript import transcript
    from cheaptalk.runs.run import open_runs
    from cheaptalk.terminal.text import console

    run = open_runs(folder, registry_with(plugins))[0]
    console().print(transcript(run.scenario.rules, run.final_matches.episode(0)))
