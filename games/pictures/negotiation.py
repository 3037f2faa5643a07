"""Negotiation: what each beverage is worth to each seat, and how the offer would split it."""

import math

import numpy as np
from rich.text import Text

from cheaptalk.engine import Array
from cheaptalk.engine.frame import Frame
from cheaptalk.games.negotiation import SEATS, Negotiation
from cheaptalk.games.pictures.parts import aligned, bar, block, colour, dim


def draw(frame: Frame) -> Text:
    game = frame.rules.game
    assert isinstance(game, Negotiation)
    utilities = frame.state.get("utilities", np.full((2, game.items), np.nan))
    if frame.seat:
        utilities[SEATS.index(frame.seat)] = frame.view(frame.seat)["utilities"]
    proposer, claim = _offer(frame) if frame.seat is None else _known_offer(frame, frame.seat)
    to_a = claim if proposer == "a" else 1 - claim
    roomy = frame.width >= 60
    size = min((frame.width - 35) // 4, 20) if roomy else max((frame.width - 19) // 4, 2)
    span = 2 * size + 7 * roomy
    heads = (
        ["worth to a", "offer: █ to a, ▒ to b", "worth to b"]
        if roomy
        else ["to a", "█ a ▒ b", "to b"]
    )
    rows: list[list[str | Text]] = [["", *map(dim, heads)]]
    shown = game.items if game.items <= frame.height - 5 else max(frame.height - 6, 1)
    for item in range(shown):
        a, b = (_worth(utilities[seat, item], size, colour(seat)) for seat in (0, 1))
        split = _split(to_a[item], span, roomy) if proposer else dim("·" * span)
        rows.append([f"beverage {item + 1}" if roomy else str(item + 1), a, split, b])
    lines = [Text(_status(frame, game, proposer), "bold"), Text(), *aligned(rows)]
    if shown < game.items:
        lines.append(dim(f"… and {game.items - shown} more beverages"))
    worth = (utilities * [to_a, 1 - to_a]).sum(axis=1)
    values = [f"{x:.2f} to {seat}" for seat, x in zip(SEATS, worth, strict=True) if x >= 0]
    note = f"is worth {', '.join(values)}" if values else "cannot be valued from here"
    return block([*lines, "", f"{proposer}'s offer {note}" if proposer else "No offer yet"])


def _offer(frame: Frame) -> tuple[str | None, Array]:
    """Return who made the offer on the table, and the shares that it claims."""
    proposed = np.stack([frame.counted(seat, "proposal") for seat in SEATS], axis=1).nonzero()[1]
    if not len(proposed):
        return None, frame.state["offer"] * np.nan
    return SEATS[proposed[-1]], frame.state["offer"]


def _known_offer(frame: Frame, seat: str) -> tuple[str | None, Array]:
    """The same, from a seat's own last proposal or from the one that reached it since."""
    if frame.over and frame.counted(seat, "proposal")[-1]:
        return seat, frame.did(seat, "proposal")[-1]
    view = frame.view(seat)
    return None if view["turn"] == 0 else SEATS[1 - SEATS.index(seat)], view["proposal"]


def _status(frame: Frame, game: Negotiation, proposer: str | None) -> str:
    if not frame.over:
        if not frame.coming:
            return "Waiting for the other seat"
        (mover,) = frame.coming
        turn = frame.state.get("turn", frame.view(mover)["turn"])
        return f"Turn {turn + 1 if turn >= 0 else '?'} of {game.turns}: {mover} to move"
    if not frame.ended:
        return "Cut off without a deal"
    for seat in frame.known:
        if frame.counted(seat, "accept")[-1] and frame.did(seat, "accept")[-1]:
            return f"Deal: {seat} accepts"
    if frame.seat is None or proposer != frame.seat:
        return "No deal"
    # A seat is not shown the answer to its offer, but only a deal can pay it.
    return "Deal: the offer is accepted" if frame.rewards(frame.seat)[0][-1] > 0 else "Over"


def _worth(utility: float, size: int, style: str) -> Text:
    return Text.assemble(
        bar(utility, size, style), " " * 5 if math.isnan(utility) else f" {utility:.2f}"
    )


def _split(to_a: float, size: int, with_shares: bool) -> Text:
    if math.isnan(to_a):
        return bar(to_a, size)
    size -= 10 * with_shares
    filled = round(to_a * size)
    split = Text.assemble(("█" * filled, colour(0)), ("▒" * (size - filled), colour(1)))
    return Text.assemble(f"{to_a:4.0%} ", split, f" {1 - to_a:<4.0%}") if with_shares else split
