import enum
from typing import Annotated

import typer

from cheaptalk.cli.shared import registry_with


class Kind(enum.Enum):
    GAME = "game"
    AGENT = "agent"


def command(
    kind: Annotated[Kind, typer.Argument(metavar="KIND", help="What the plugin adds.")],
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="Its name and new folder, such as stag_hunt.")
    ],
) -> None:
    """Write a plugin: an installable package with a working example and tests."""
    from cheaptalk.plugins.scaffold import new_plugin
    from cheaptalk.terminal.text import console, table

    plugin = new_plugin(kind.value, name, registry_with(None))
    files = table("", "")
    for path, purpose in plugin.files.items():
        files.add_row(f"  {path}", purpose)
    steps = (f"  {step}" for step in (f"cd {plugin.folder}", *plugin.commands))
    heading = f"Wrote the {kind.value} {plugin.name} in {plugin.folder}/"
    console().print(heading, files, "", "Next:", *steps, sep="\n")
