from cheaptalk.cli.shared import Plugins, ScenarioName, Settings, registry_with


def command(scenario: ScenarioName, settings: Settings = None, plugins: Plugins = None) -> None:
    """Check a scenario without running it."""
    from cheaptalk.scenarios import load
    from cheaptalk.terminal.describe import overview
    from cheaptalk.terminal.text import console

    experiment = load(scenario, settings or (), registry=registry_with(plugins))
    console().print(f"{scenario} is valid.", overview(experiment), sep="\n")
