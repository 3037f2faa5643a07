"""Paths as users type them."""

import os
from pathlib import Path


def typed_path(text: str | Path) -> Path:
    """Expand `~`. Unlike pathlib, leave a name that merely starts with a tilde as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
