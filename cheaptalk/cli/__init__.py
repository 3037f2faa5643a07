"""The command line: one module for each command, each a thin layer over the Python API.

Commands import what they need when they run, so that start-up stays quick.
"""

import io
import shlex
import sys

import typer

from cheaptalk.cli import (
    check,
    describe,
    listing,
    new,
    play,
    replay,
    report,
    run,
    schema,
    tournament,
)
from cheaptalk.cli.shared import note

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
app.command("schema")(schema.command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="cheaptalk")
    except BaseException as error:
        if not isinstance(error, SystemExit):
            _explain(error)
        raise


def _explain(error: BaseException) -> None:
    """Exit with one message, if that is all the user needs."""
    from cheaptalk.engine import CheaptalkError
    from cheaptalk.runs.experiment import Interrupted
    from cheaptalk.terminal.text import printable

    if isinstance(error, CheaptalkError):
        sys.exit(f"error: {printable(str(error))}")
    if isinstance(error, Interrupted):
        words = sys.argv[1:]
        if not any(word.partition("=")[0] == "--out" for word in words):
            words += ["--out", str(error.folder)]
        words += ["--resume"] * ("--resume" not in words)
        hint = f" To carry on: cheaptalk {shlex.join(words)}" if words[0] == "run" else ""
        note(f"Stopped, and saved in {error.folder}.{hint}")
        sys.exit(128 + error.signal)
