"""The encoder-decoder core."""

import numpy as np
import torch
from torch import Tensor, nn

from cheaptalk.agents.indexing import continuous_fields
from cheaptalk.agents.neural.agents import flat_size, numbers_per_position
from cheaptalk.agents.neural.cores import Core, Ports
from cheaptalk.agents.neural.encoding import encode, encode_flat
from cheaptalk.agents.neural.layers import Dense, floats, pick
from cheaptalk.agents.neural.lstm import Lstm, State, gated
from cheaptalk.engine import Array, Fields


class SequenceToSequence(Core):
    def __init__(self, ports: Ports, width: int, remembers: bool) -> None:
        super().__init__(ports)
        self.remembers = remembers
        self._sequences = {name: space for name, space in ports.sees.items() if space.shape}
        self._singles = {name: space for name, space in ports.sees.items() if not space.shape}
        per_position = sum(numbers_per_position(space) for space in self._sequences.values())
        self.encoder = Lstm(per_position, width, ports.rng)
        self.decoder = Lstm(width + flat_size(self._singles), width, ports.rng)
        self.outputs = nn.ModuleList(
            Dense(width, size, ports.rng) for _, size in ports.outputs.values()
        )

    def forward(self, view: Fields, rows: int, state: State | None) -> tuple[Tensor, State | None]:
        singles = encode_flat(self._singles, view, rows, self.ports.scale_inputs)
        context = torch.cat(
            [self._summary(view, rows), floats(singles, self.decoder.input_weight)], dim=1
        )
        # The decoder gets the same input at every position, so it is projected once.
        projected, written = self.decoder.project(context), []
        for _ in range(max(length for length, _ in self.ports.outputs.values())):
            state = self.decoder.advance(projected, state)
            written.append(state.hidden)
        heads = zip(self.ports.outputs.values(), self.outputs, strict=True)
        outputs = [
            dense(torch.stack(written[:length], 1)).flatten(1) for (length, _), dense in heads
        ]
        return torch.cat(outputs, dim=1), state if self.remembers else None

    def _summary(self, view: Fields, rows: int) -> Tensor:
        """Run the encoder once for each distinct prefix, and return every row's last output."""
        if not self._sequences:
            return self.encoder.input_weight.new_zeros(rows, self.encoder.width)
        inputs = self._side_by_side(view, rows)
        state: State | None = None
        prefix = np.zeros(rows, int)
        for position in range(inputs.shape[1]):
            first, longer = self._extend(prefix, view, position)
            read = floats(inputs[first, position], self.encoder.input_weight)
            if state is None:
                state = self.encoder(read, None)
            else:
                carried = pick(state.hidden @ self.encoder.hidden_weight, prefix[first])
                state = gated(
                    carried.add_(self.encoder.project(read)), pick(state.cell, prefix[first])
                )
            prefix = longer
        assert state is not None
        return pick(state.hidden, prefix)

    def _side_by_side(self, view: Fields, rows: int) -> Array:
        """Return inputs by row and position. Shorter sequences end in blanks."""
        length = max(space.length for space in self._sequences.values())
        inputs = np.zeros((rows, length, len(self.encoder.input_weight) - 1), np.float32)
        start = 0
        for name, space in self._sequences.items():
            end = start + numbers_per_position(space)
            encode(space, view[name], self.ports.scale_inputs, inputs[:, : space.length, start:end])
            start = end
        return inputs

    def _extend(self, prefix: Array, view: Fields, position: int) -> tuple[Array, Array]:
        """Return a row for each distinct prefix one position longer, and each row's prefix."""
        if continuous_fields(self._sequences):
            return np.arange(len(prefix)), np.arange(len(prefix))
        for name, space in self._sequences.items():
            if position < space.length:
                symbols = view[name].reshape(len(prefix), -1)[:, position] + 1
                keys = prefix * (numbers_per_position(space) + 1) + symbols
                _, first, prefix = np.unique(keys, return_index=True, return_inverse=True)
        return first, prefix
