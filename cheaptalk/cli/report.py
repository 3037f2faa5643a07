import json
from pathlib import Path
from typing import Annotated

import typer

from cheaptalk.cli.shared import Plugins, note, registry_with, stdout_kept_clean


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Folders of saved runs or sweeps.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write an HTML page, figures, CSV and JSON here."),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="KIND", help="png, svg or pdf. Default: png and pdf."),
    ] = None,
    tensorboard: Annotated[
        bool, typer.Option("--tensorboard", help="Also write the curves for TensorBoard.")
    ] = False,
    language: Annotated[bool, typer.Option(help="Measure the language, on fresh play.")] = True,
    episodes: Annotated[
        int | None, typer.Option(metavar="N", help="Episodes of that play. Default: up to 4,000.")
    ] = None,
    plugins: Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object alone.")] = False,
) -> None:
    """Compare runs: did talk help, and what did they say?"""
    from cheaptalk.engine import CheaptalkError
    from cheaptalk.reports.comparison import compare
    from cheaptalk.reports.data import to_json
    from cheaptalk.reports.terminal import in_full
    from cheaptalk.runs.run import open_runs
    from cheaptalk.terminal.text import console, printable

    if not out and (formats or tensorboard):
        raise CheaptalkError("--format and --tensorboard write files, so they need --out DIR")
    with stdout_kept_clean(), console(stderr=True).status("Measuring"):
        registry = registry_with(plugins)
        runs = [run for folder in folders for run in open_runs(folder, registry)]
        if out:
            from cheaptalk.reports.output import PAGE, write_report

            report = write_report(
                runs, out, formats=formats, tensorboard=tensorboard,
                language=language, episodes=episodes,
            )  # fmt: skip
            last = f"Wrote {out / PAGE}, with figures and data beside it."
        else:
            report = compare(runs, language=language, episodes=episodes)
            last = "For figures, data and an HTML page, add --out DIR."
    if as_json:
        print(json.dumps(to_json(report)))
    else:
        console().print(in_full(report), "", printable(last), sep="\n")
    for warning in report.warnings:
        note(f"warning: {warning}")
