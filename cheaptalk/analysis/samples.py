"""Values of named fields, as the rows of symbols that the measures count."""

import itertools
from collections.abc import Mapping

import attrs
import numpy as np

from cheaptalk.engine import BLANK, Array, Discrete, Fields, Space

THIRDS = Discrete(3, labels=("low", "mid", "high"))
"""Real numbers are counted by the third of their declared range that they fall in."""


@attrs.frozen(eq=False)
class Samples:
    """One or more fields, with a row for each sample. A blank is a symbol of its own."""

    spaces: Mapping[str, Space]
    fields: Fields

    def __getitem__(self, rows: Array) -> "Samples":
        return Samples(self.spaces, {name: self.fields[name][rows] for name in self.spaces})

    @property
    def continuous(self) -> bool:
        return not all(isinstance(space, Discrete) for space in self.spaces.values())

    @property
    def values(self) -> Array:
        """All fields side by side, by sample and component, as they are."""
        return np.hstack([self._flat(name) for name in self.spaces])

    @property
    def symbols(self) -> Array:
        """The same, with real numbers put into bins."""
        return np.hstack([self._binned(name) for name in self.spaces])

    @property
    def blank(self) -> Array:
        """Which samples are blank throughout."""
        return np.asarray((self.symbols == BLANK).all(axis=1))

    @property
    def names(self) -> list[str]:
        """A name for each component."""
        return [*itertools.chain(*itertools.starmap(_component_names, self.spaces.items()))]

    def text(self, row: int) -> str:
        """Write one sample's symbols, and name the fields if there are several."""
        one, parts = self[np.array([row])], []
        for name, space in self.spaces.items():
            symbols = one._binned(name)
            if (symbols != BLANK).any():
                text = (space if isinstance(space, Discrete) else THIRDS).format(symbols)
                parts.append(f"{name} {text}" if len(self.spaces) > 1 else text)
        return "; ".join(parts) or "(none)"

    def _flat(self, name: str) -> Array:
        return self.fields[name].reshape(-1, self.spaces[name].length)

    def _binned(self, name: str) -> Array:
        space, values = self.spaces[name], self._flat(name)
        if isinstance(space, Discrete):
            return values.astype(int)
        edges = np.linspace(space.low, space.high, THIRDS.size + 1)[1:-1]
        return np.where(np.isnan(values), BLANK, np.digitize(values, edges))


def _component_names(name: str, space: Space) -> list[str]:
    if space.length == 1:
        return [name]
    labels = () if isinstance(space, Discrete) else space.labels
    return [f"{name} {label}" for label in labels or range(1, space.length + 1)]
