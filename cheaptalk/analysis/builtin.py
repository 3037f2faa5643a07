from typing import Any

from cheaptalk.plugins.hooks import hookimpl


@hookimpl
def cheaptalk_metrics() -> dict[str, Any]:
    return {}
