"""Registers the pictures of the built-in games."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from cheaptalk.engine.frame import Frame
from cheaptalk.plugins.hooks import hookimpl

DRAWN = ("sequence_guess", "negotiation", "prisoners_dilemma", "hunter_prey")


@hookimpl
def cheaptalk_renderers() -> dict[str, Callable[[Frame], Any]]:
    return {game: functools.partial(_draw, game) for game in DRAWN}


def _draw(game: str, frame: Frame) -> Any:
    # Imported when first drawn, so that training and checking never load rich for it.
    return importlib.import_module(f"cheaptalk.games.pictures.{game}").draw(frame)
