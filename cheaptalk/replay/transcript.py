"""A recorded match as a table of steps."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from cheaptalk.engine import Array, Record, Rules
from cheaptalk.terminal.text import table


def transcript(rules: Rules, match: Record, most_steps: int | None = None) -> RenderableType:
    """Show one episode. Past `most_steps`, its middle is left out."""
    steps = table("step", "seat", "sees", "does", "reward")
    skipped = range(most_steps // 2, len(match) - most_steps // 2) if most_steps else range(0)
    for line in range(len(match)):
        if line not in skipped:
            for row in _rows(rules, match, line):
                steps.add_row(*row)
        elif line == skipped.start:
            steps.add_row("…", "", f"{len(skipped)} more steps")
    totals = zip(rules.seats, match["rewards"].sum(axis=0), strict=True)
    returns = ", ".join(f"{seat} {total:.3g}" for seat, total in totals)
    ending = "Ended" if match["ended"][-1] else "Cut off"
    summary = f"{ending} after {match['duration'].sum()} steps. Returns: {returns}."
    return Group(Text("A match", "bold"), steps, summary)


def _rows(rules: Rules, match: Record, line: int) -> Iterator[list[str]]:
    number = str(line + 1)
    for column, (name, seat) in enumerate(rules.seats.items()):
        if not match[f"moved/{name}"][line]:
            continue
        view, action = match.fields("view", name), match.fields("action", name)
        sees = [
            f"{field} {space.format(view[field][line])}" for field, space in seat.visible.items()
        ]
        counts: dict[str, Array] = dict(match.fields("in_play", name))
        does = [
            f"{field} {space.format(action[field][line])}"
            for field, space in seat.effective.items()
            if counts[field][line]
        ]
        yield [
            number,
            name,
            "\n".join(sees),
            "\n".join(does),
            f"{match['rewards'][line, column]:.3g}",
        ]
        number = ""
