import json
from pathlib import Path
from typing import Annotated

import typer

from cheaptalk.cli.shared import Plugins, ScenarioName, Seed, Settings, registry_with


def command(
    scenario: ScenarioName,
    settings: Settings = None,
    seed: Seed = 0,
    seeds: Annotated[
        int, typer.Option(min=1, max=100_000, metavar="N", help="Run seeds S to S+N-1.")
    ] = 1,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to save. Default: runs/NAME-NUMBER.")
    ] = None,
    plugins: Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object alone.")] = False,
) -> None:
    """Train a scenario's agents, evaluate them, and save the run."""
    from cheaptalk.replay.transcript import transcript
    from cheaptalk.runs.experiment import run
    from cheaptalk.scenarios import load
    from cheaptalk.terminal.progress import live_progress
    from cheaptalk.terminal.results import results, saved_note
    from cheaptalk.terminal.text import console

    experiment = load(scenario, settings or (), registry=registry_with(plugins))
    with live_progress(experiment, seeds) as show:
        runs = run(experiment, seeds=range(seed, seed + seeds), out=out, on_progress=show)
    if as_json:
        print(
            json.dumps(
                {"runs": [{**one.result.to_json(), "folder": str(one.folder)} for one in runs]}
            )
        )
        return
    match = transcript(runs[0].scenario.rules, runs[0].final_matches.episode(0), most_steps=12)
    for part in results(runs), "", match, "", saved_note(runs):
        console().print(part)
