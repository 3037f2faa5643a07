"""Pieces that pictures share. Each says in characters whatever it says in colour."""

import itertools
import math
from collections.abc import Iterable, Sequence

from rich.text import Text

SEAT_COLOURS = ("cyan", "yellow", "magenta", "blue")


def colour(index: int) -> str:
    """Return the colour of the seat at this place."""
    return SEAT_COLOURS[index % len(SEAT_COLOURS)]


def number(value: float) -> str:
    """Write a reward briefly, without the dust that sums of floats gather."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 9) + 0:.4g}"


def bar(share: float, width: int, style: str = "") -> Text:
    """Fill a share of a bar. An unknown share is a row of question marks."""
    if math.isnan(share):
        return Text("?" * width, "dim")
    filled = round(share * width)
    return Text.assemble(("█" * filled, style), ("░" * (width - filled), "dim"))


def dim(text: str) -> Text:
    return Text(text, "dim")


def aligned(rows: Iterable[Sequence[str | Text]], gap: int = 2) -> list[Text]:
    """Pad cells into columns. The last cell of a row may run on under the columns after it."""
    cells = [[Text.assemble(cell) for cell in row] for row in rows]
    padded = ([cell.cell_len for cell in row[:-1]] for row in cells)
    widths = [max(column) for column in itertools.zip_longest(*padded, fillvalue=0)]
    for row in cells:
        for cell, width in zip(row[:-1], widths, strict=False):
            cell.pad_right(width + gap - cell.cell_len)
    return [Text.assemble(*row) for row in cells]


def block(lines: Iterable[str | Text]) -> Text:
    """Stack lines that are cut, not wrapped, where they are too long."""
    return Text("\n", no_wrap=True, overflow="ellipsis").join(map(Text.assemble, lines))
