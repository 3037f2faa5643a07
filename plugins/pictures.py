from typing import Any

from cheaptalk.plugins.hooks import hookimpl


@hookimpl
def cheaptalk_renderers() -> dict[str, Any]:
    return {}
