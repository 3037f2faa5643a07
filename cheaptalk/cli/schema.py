import json

from cheaptalk.cli.shared import Plugins, registry_with


def command(plugins: Plugins = None) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from cheaptalk.scenarios.json_schema import json_schema

    print(json.dumps(json_schema(registry_with(plugins)), indent=2))
