from cheaptalk.cli.shared import Plugins, registry_with


def command(plugins: Plugins = None) -> None:
    """List the scenarios, games, agents and learners."""
    from cheaptalk.terminal.describe import listing
    from cheaptalk.terminal.text import console

    console().print(listing(registry_with(plugins)))
