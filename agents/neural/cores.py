"""The networks between a view and the parameters of the action heads."""

import itertools
import math
from collections.abc import Mapping

import attrs
import numpy as np
import torch
from torch import Tensor, nn

from cheaptalk.agents.neural.agents import flat_size
from cheaptalk.agents.neural.encoding import encode_flat
from cheaptalk.agents.neural.layers import Dense, floats
from cheaptalk.agents.neural.lstm import Lstm, State
from cheaptalk.engine import Fields, Space


@attrs.frozen
class Ports:
    """What a core must take in and give out."""

    sees: Mapping[str, Space]
    outputs: Mapping[str, tuple[int, int]]
    """For each action field, its positions and the parameters that its head needs at each."""
    scale_inputs: bool
    rng: np.random.Generator


class Core(nn.Module):
    """Maps views, and a state if it `remembers`, to all heads' parameters and a new state."""

    remembers = False

    def __init__(self, ports: Ports) -> None:
        super().__init__()
        self.ports = ports

    def forward(self, view: Fields, rows: int, state: State | None) -> tuple[Tensor, State | None]:
        raise NotImplementedError


class FlatCore(Core):
    """Reads all fields as one vector, and writes all heads' parameters with one dense layer."""

    def __init__(self, ports: Ports, last_width: int) -> None:
        super().__init__(ports)
        self.output = Dense(last_width, sum(map(math.prod, ports.outputs.values())), ports.rng)

    def _inputs(self, view: Fields, rows: int) -> Tensor:
        inputs = encode_flat(self.ports.sees, view, rows, self.ports.scale_inputs)
        return floats(inputs, self.output.weight)


class FeedForward(FlatCore):
    def __init__(self, ports: Ports, width: int, layers: int, layer_norm: bool) -> None:
        widths = [flat_size(ports.sees), *[width] * layers]
        super().__init__(ports, widths[-1])
        self.hidden = nn.Sequential()
        for inputs, outputs in itertools.pairwise(widths):
            self.hidden.append(Dense(inputs, outputs, ports.rng))
            if layer_norm:
                self.hidden.append(nn.LayerNorm(outputs))
            self.hidden.append(nn.ReLU())

    def forward(self, view: Fields, rows: int, state: State | None) -> tuple[Tensor, State | None]:
        return self.output(self.hidden(self._inputs(view, rows))), None


class Recurrent(FlatCore):
    remembers = True

    def __init__(self, ports: Ports, width: int) -> None:
        super().__init__(ports, width)
        self.lstm = Lstm(flat_size(ports.sees), width, ports.rng)
        self.hidden = Dense(width, width, ports.rng)

    def forward(self, view: Fields, rows: int, state: State | None) -> tuple[Tensor, State | None]:
        after: State = self.lstm(self._inputs(view, rows), state)
        return self.output(torch.nn.functional.leaky_relu_(self.hidden(after.hidden))), after
