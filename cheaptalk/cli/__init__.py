"""The command line: one module for each command, each a thin layer over the Python API.

Commands import what they need when they run, so that start-up stays quick.
"""

import sys

import typer

from cheaptalk.cli import check, describe, listing, new, play, replay, report, run, tournament

app = typer.Typer(
    help="Multi-agent games in which agents learn to cooperate and to talk.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("run")(run.command)
app.command("replay")(replay.command)
app.command("play")(play.command)
app.command("report")(report.command)
app.command("tournament")(tournament.command)
app.command("new")(new.command)
app.command("list")(listing.command)
app.command("describe")(describe.command)
app.command("check")(check.command)


def main() -> None:
    try:
        app(prog_name="cheaptalk")
    except Exception as error:
        from cheaptalk.engine import CheaptalkError
        from cheaptalk.terminal.text import printable

        if not isinstance(error, CheaptalkError):
            raise
        sys.exit(f"error: {printable(str(error))}")
