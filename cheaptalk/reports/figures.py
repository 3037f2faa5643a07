"""The figures of a report, sized for a page of a paper."""

import io
import itertools
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import attrs
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from cheaptalk.analysis.language import Language
from cheaptalk.engine import Box
from cheaptalk.reports.comparison import Findings, Report
from cheaptalk.reports.estimates import Estimate, Quantity
from cheaptalk.reports.tables import link_name
from cheaptalk.terminal.text import printable

T = TypeVar("T")
Row: TypeAlias = tuple[str, Mapping[str, Estimate]]
"""A label, and an estimate for each panel."""

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's palette for colour-blind readers, without its yellow."""
DASHES = ("-", "--", "-.", ":")
WIDTH = 6.5
MOST_COMPONENTS = 5
MOST_ROWS = 16
LOG_SCALE_PAST = 20
"""A curve this many times shorter than another would be lost on a linear axis."""
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.titlesize": 9,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "savefig.dpi": 200,
    # Journals refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
    # A $ in a label is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
}
LEADER = {"color": "0.5", "linewidth": 0.5, "shrinkA": 1, "shrinkB": 0, "patchA": None}
DIAMOND: dict[str, Any] = {"fmt": "D", "color": COLOURS[0], "markersize": 4, "capsize": 2.5}
EFFECTS = {"delta_g": "ΔG", "muted_drop": "Muted drop", "shuffled_drop": "Shuffled drop"}


@attrs.frozen
class Picture:
    name: str
    caption: str
    files: Mapping[str, bytes]
    """By format."""
    about: Language | None = None


def pictures(report: Report, formats: Iterable[str]) -> list[Picture]:
    with matplotlib.rc_context(STYLE):
        return [
            Picture(name, caption, {kind: _rendered(figure, kind) for kind in formats}, about)
            for name, caption, figure, about in _figures(report)
        ]


def _rendered(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind)
    # The layout is settled now, and working it out takes as long as drawing.
    figure.set_layout_engine("none")
    return file.getvalue()


def _figures(report: Report) -> Iterator[tuple[str, str, Figure, Language | None]]:
    """Games are drawn apart, as their returns have different scales."""
    numbers = {name: itertools.count(1) for name in ("curves", "returns", "effects")}

    def named(kind: str) -> str:
        number = next(numbers[kind])
        return kind if number == 1 else f"{kind}-{number}"

    for alike in report.by_game.values():
        for some in _batches([found for found in alike if found.curves], len(COLOURS)):
            caption = "Training, with exploration. Bands are 95% intervals, given several seeds."
            yield named("curves"), caption, _curves(some), None
        dots = (
            "Diamonds are means, dots are seeds, and bars are 95% intervals, given several seeds."
        )
        for some in _batches(alike, MOST_ROWS):
            yield named("returns"), f"Greedy play after training. {dots}", _returns(some), None
        for rows in _batches(_effect_rows(alike), MOST_ROWS):
            yield named("effects"), f"What talk is worth. {dots}", _effects(rows), None
    for found in report.conditions:
        seed, languages = found.example
        for number, language in enumerate(languages, 1):
            if language.points:
                where = f"{link_name(language.link)}, turn {language.main_turn}, seed {seed}"
                title = "\n".join(_wrapped(line, 60) for line in (found.group.label, where))
                name = f"language-{found.group.number}-{number}"
                yield name, "Each dot is one message.", _utterances(language, title), language


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=4, placeholder=" …")


def _references(conditions: Sequence[Findings]) -> dict[str, float]:
    """Return the known levels that hold for all of the conditions."""
    first, *others = (found.group.runs[0].result.references for found in conditions)
    return {
        printable(name): level
        for name, level in first.items()
        if all(other.get(name) == level for other in others)
    }


def _curves(conditions: Sequence[Findings]) -> Figure:
    steps = np.concatenate([found.curves["steps"].mean for found in conditions])
    panels = {"return": "Mean return"} | ({"steps": "Steps per episode"} if np.ptp(steps) else {})
    lengths = [found.curves["return"].iterations[-1] for found in conditions]
    labels = [_wrapped(found.group.label, 100) for found in conditions]
    columns = 2 if max(map(len, labels)) <= 45 else 1
    legend_lines = sum(label.count("\n") + 1 for label in labels) / columns
    figure = Figure((WIDTH, 2.9 + 0.19 * legend_lines))
    grid = figure.subplots(1, len(panels), squeeze=False, width_ratios=[3, 2][: len(panels)])[0]
    for axes, (measure, name) in zip(grid, panels.items(), strict=True):
        lines = []
        for found, colour, dash in zip(conditions, COLOURS, itertools.cycle(DASHES)):
            band = found.curves[measure]
            low, high = band.mean - band.half_width, band.mean + band.half_width
            marker = "o" if len(band.mean) == 1 else ""
            lines += axes.plot(
                band.iterations, band.mean, color=colour, ls=dash, lw=1.3, marker=marker
            )
            axes.fill_between(band.iterations, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.set(xlabel="Iteration", ylabel=name)
        if max(lengths) > LOG_SCALE_PAST * min(lengths):
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(numticks=4))
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            axes.set_xlim(left=0)
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _mark_levels(grid[0], _references(conditions), across=True)
    figure.legend(lines, labels, loc="outside lower center", ncols=columns)
    return figure


def _mark_levels(axes: Axes, levels: Mapping[str, float], *, across: bool) -> None:
    """Draw reference lines, and name them in the margin, pushed apart where they would collide."""
    dotted: dict[str, Any] = {"color": "0.5", "linewidth": 0.7, "linestyle": ":"}
    for level in levels.values():
        (axes.axhline if across else axes.axvline)(level, zorder=0, **dotted)
    low, high = axes.get_ylim() if across else axes.get_xlim()
    place, gap = -np.inf, (high - low) * (0.1 if across else 0.19)
    inches = axes.bbox.height / axes.figure.dpi
    for name, level in sorted(levels.items(), key=lambda item: item[1]):
        place = max(level, place + gap)
        axes.annotate(
            _wrapped(name, 12),
            (1, level) if across else (level, 1),
            (1.05, place) if across else (place, 1 + 0.13 / inches),
            xycoords=axes.get_yaxis_transform() if across else axes.get_xaxis_transform(),
            arrowprops={"arrowstyle": "-", "relpos": (0, 0.5) if across else (0.5, 0), **LEADER},
            ha="left" if across else "center",
            va="center" if across else "bottom",
            fontsize=7,
            color="0.35",
        )


def _returns(conditions: Sequence[Findings]) -> Figure:
    rows = [(f.group.label, {"Mean return": f.estimates[Quantity("return")]}) for f in conditions]
    figure = _forest(rows, ["Mean return"])
    _mark_levels(figure.axes[0], _references(conditions), across=False)
    return figure


def _effect_rows(conditions: Sequence[Findings]) -> list[Row]:
    """Give each open channel of each condition a row."""
    rows: dict[tuple[str | None, Findings], dict[str, Estimate]] = {}
    for found in conditions:
        for quantity, estimate in found.estimates.items():
            if quantity.measure in EFFECTS and quantity.seat is None:
                rows.setdefault((quantity.channel, found), {})[EFFECTS[quantity.measure]] = estimate
    several = len({found for _, found in rows}) > 1
    return [
        (f"{channel} ({found.group.label})" if several else str(channel), effects)
        for (channel, found), effects in sorted(rows.items(), key=lambda row: str(row[0][0]))
    ]


def _effects(rows: Sequence[Row]) -> Figure:
    figure = _forest(rows, [x for x in EFFECTS.values() if any(x in row for _, row in rows)])
    for axes in figure.axes:
        axes.axvline(0, color="0.4", linewidth=0.8, zorder=0)
        axes.spines["left"].set_visible(False)
        title = axes.get_xlabel()
        axes.set(title=title, xlabel="Return lost" if "drop" in title else "Return gained")
    return figure


def _forest(rows: Sequence[Row], panels: Sequence[str]) -> Figure:
    labels = [_wrapped(label, 42) for label, _ in rows]
    tallest = max(label.count("\n") + 1 for label in labels)
    figure = Figure((WIDTH, 1.1 + len(rows) * (0.14 + 0.14 * tallest)))
    grid = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, panel in zip(grid, panels, strict=True):
        for place, (_, row) in enumerate(rows):
            if (estimate := row.get(panel)) and estimate.mean is not None:
                seeds = [one.value for one in estimate.by_seed.values() if one.value is not None]
                axes.plot(seeds, [place + 0.22] * len(seeds), ".", c=COLOURS[0], alpha=0.5, mew=0)
                axes.errorbar(estimate.mean, place, xerr=estimate.half_width, **DIAMOND)
        axes.set(xlabel=panel, ylim=(len(rows) - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=8 // len(panels) + 1)
    grid[0].set_yticks(range(len(rows)), labels)
    return figure


def _utterances(language: Language, title: str) -> Figure:
    """Plot each component of the message against each of the speaker's secret."""
    assert language.points and isinstance(language.link.space, Box)
    (meaning, sent), space = language.points, language.link.space
    across, down = meaning.names[:MOST_COMPONENTS], sent.names[:MOST_COMPONENTS]
    side = min(1.6, (WIDTH - 0.6) / len(across))
    figure = Figure((max(4, 0.6 + side * len(across)), 0.8 + side * len(down)))
    grid = figure.subplots(len(down), len(across), sharex="col", sharey=True, squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        x, y = meaning.values[:, column], sent.values[:, row]
        axes.plot(x, y, ".", color=COLOURS[0], alpha=0.45, markersize=3, markeredgewidth=0)
        axes.set(xlabel=printable(across[column]), ylabel=printable(down[row]))
        axes.label_outer()
    margin = 0.04 * (space.high - space.low)
    grid[0, 0].set_ylim(space.low - margin, space.high + margin)
    shown = max(len(meaning.names), len(sent.names)) <= MOST_COMPONENTS
    figure.suptitle(title + ("" if shown else f"\n(first {MOST_COMPONENTS} components)"))
    return figure
