import json
from typing import Annotated

import typer

from cheaptalk.cli.shared import (
    Plugins,
    ScenarioName,
    Seed,
    Settings,
    registry_with,
    stdout_kept_clean,
)


def command(
    scenario: ScenarioName,
    settings: Settings = None,
    seed: Seed = 0,
    plugins: Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object alone.")] = False,
) -> None:
    """Play a round robin, and print the ranking and the payoff matrix."""
    from cheaptalk.scenarios import load
    from cheaptalk.terminal.text import console
    from cheaptalk.tournaments import play_tournament
    from cheaptalk.tournaments.display import progress_bar, results

    with stdout_kept_clean():
        experiment = load(scenario, settings or (), registry=registry_with(plugins))
    screen, played = console(), []
    for index, condition in enumerate(experiment.conditions):
        with stdout_kept_clean(), progress_bar() as show:
            standings = play_tournament(condition.scenario, seed, show)
        if as_json:
            played.append({"condition": condition.values, "seed": seed, **standings.to_json()})
            continue
        if index:
            screen.print()
        title = ", ".join(filter(None, [experiment.name, condition.label, f"seed {seed}"]))
        screen.print(results(title, condition.scenario, standings, screen.width))
    if as_json:
        print(json.dumps({"tournaments": played}))
