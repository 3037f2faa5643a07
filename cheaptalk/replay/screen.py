"""Lays a frame out in a given size: its picture, the rewards and the latest messages."""

import itertools
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import attrs
from rich.console import RenderableType
from rich.segment import Segment, SegmentLines
from rich.text import Text

from cheaptalk.engine import CheaptalkError, Game
from cheaptalk.engine.frame import Frame
from cheaptalk.games.pictures.parts import aligned, block, colour, dim, number
from cheaptalk.replay.messages import Delivery, deliveries
from cheaptalk.terminal.text import console, printable

Renderer: TypeAlias = Callable[[Frame], RenderableType]
Lines: TypeAlias = list[list[Segment]]

PICTURE_LINES = 12
"""A picture is left this many lines before rewards and messages get more than their least."""


def scene(frame: Frame, renderer: Renderer, width: int, height: int, unit: str) -> Lines:
    """Draw a frame in at most `height` lines of `width`."""
    spare = max(height - PICTURE_LINES - 2, 5)
    talks = any(
        link.settings.open or not (link.observed or link.channel.before_moves)
        for link in frame.rules.links
    )
    rewards = _rewards(frame, width, max(spare // 2, 4) if talks else spare)
    kept = min(spare - len(rewards), 6) + 1 if talks else 0
    room = max(height - len(rewards) - 1 - kept, 1)
    lines = _picture(attrs.evolve(frame, width=width, height=room), renderer)
    lines += rendered(block(["", *rewards]), width)
    if messages := _messages(frame, width, height - len(lines) - 1, unit):
        lines += rendered(block(["", *messages]), width)
    return lines[:height]


def rendered(content: RenderableType, width: int) -> Lines:
    """Render to lines in which no control character survives, whoever wrote the text."""
    screen = console()
    lines = screen.render_lines(content, screen.options.update_width(width), pad=False)
    spelt = ([Segment(printable(part.text), part.style) for part in line] for line in lines)
    return [Segment.adjust_line_length(line, width, pad=False) for line in spelt]


def side_by_side(panes: Sequence[Lines], width: int) -> Lines:
    """Join panes of the given width, with a rule between them."""
    (rule,) = rendered(dim(" │ "), 3)
    return [
        [part for line in row[:-1] for part in Segment.adjust_line_length(line, width) + rule]
        + row[-1]
        for row in itertools.zip_longest(*panes, fillvalue=list[Segment]())
    ]


def banner(left: str | Text, right: str | Text, width: int) -> Text:
    """Put texts at both ends of a line. The left one gives way."""
    start, end = Text.assemble(left), Text.assemble(right)
    start.truncate(max(width - end.cell_len - 2, 1), overflow="ellipsis", pad=True)
    return block([Text.assemble(start, "  ", end)])


def shown(lines: Iterable[list[Segment]]) -> RenderableType:
    return SegmentLines(lines, new_lines=True)


def _picture(frame: Frame, renderer: Renderer) -> Lines:
    try:
        lines = rendered(renderer(frame), frame.width)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        whose = (
            f" as {frame.seat}, whose frames hold no state and no other seat" if frame.seat else ""
        )
        raise CheaptalkError(
            f"the renderer could not draw {type(frame.rules.game).__name__}{whose}: "
            f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
        ) from error
    if len(lines) <= frame.height:
        return lines
    note = dim(f"… {len(lines) - frame.height + 1} more lines in a taller window")
    return lines[: frame.height - 1] + rendered(block([note]), frame.width)


def _rewards(frame: Frame, width: int, height: int) -> list[Text]:
    """Each seat's latest reward and its total, before and after sharing."""
    roomy = width >= 60
    scales = type(frame.rules.game).best_return is not Game.best_return
    after = "after sharing and scaling" if scales else "after sharing"
    heads = ["reward", "before sharing", after] if roomy else ["total", "own", "shared"]
    rows: list[list[str | Text]] = [list(map(dim, heads))]
    seats = frame.known if len(frame.known) < height else frame.known[: height - 2]
    for seat in seats:
        row: list[str | Text] = [Text(seat, colour(list(frame.rules.seats).index(seat)))]
        for rewards in frame.rewards(seat):
            latest = Text.assemble(f"{number(rewards[-1:].sum()):7} ", dim("total "))
            row.append(
                Text.assemble(latest if roomy else "", (f"{number(rewards.sum()):7}", "bold"))
            )
        rows.append(row)
    if len(seats) < len(frame.known):
        rows.append([dim(f"… and {len(frame.known) - len(seats)} more seats")])
    return aligned(rows)


def _messages(frame: Frame, width: int, height: int, unit: str) -> list[Text]:
    """The latest messages: a line each if that fits, and otherwise three."""
    latest = deliveries(frame, height - 1) if height > 1 else []
    if not latest:
        return []
    rows: list[list[str | Text]] = [list(map(dim, [unit, "message", "sent", "received", ""]))]
    rows += (
        [str(one.line + 1), _route(one), one.sent, one.received, Text(one.fate, "yellow")]
        for one in latest
    )
    table = aligned(rows)
    if max(len(line.plain.rstrip()) for line in table) <= width or height < 3:
        return table
    stacked: list[list[str | Text]] = []
    for one in latest[-(height // 3) :]:
        stacked.append([Text.assemble(f"{one.line + 1} ", _route(one), " ", (one.fate, "yellow"))])
        stacked += [dim("  sent"), one.sent], [dim("  received"), one.received]
    return aligned(stacked)


def _route(message: Delivery) -> str:
    return f"{message.link.channel.name} {message.link.sender} → {message.link.receiver}"
