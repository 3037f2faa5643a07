"""Layers that draw their first weights from a given generator, never from torch's global one."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cheaptalk.engine import Array, Fields


def uniform(shape: tuple[int, ...], fan_in: int, rng: np.random.Generator) -> nn.Parameter:
    """Torch's default initialisation."""
    bound = max(fan_in, 1) ** -0.5
    return nn.Parameter(torch.tensor(rng.uniform(-bound, bound, shape), dtype=torch.float32))


def floats(values: Array, like: Tensor) -> Tensor:
    return torch.as_tensor(values, dtype=like.dtype, device=like.device)


def pick(values: Tensor, rows: Array) -> Tensor:
    """`values[rows]`, by the call whose gradient is quickest."""
    return values.index_select(0, torch.as_tensor(rows, device=values.device))


def weights_of(module: nn.Module) -> dict[str, Array]:
    return {name: value.numpy(force=True).copy() for name, value in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Fields) -> None:
    module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})


class Dense(nn.Module):
    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.weight = uniform((outputs, inputs), inputs, rng)
        self.bias = uniform((outputs,), inputs, rng)

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight, self.bias)


class State(NamedTuple):
    """An LSTM's state. None stands for a state of zeros throughout."""

    hidden: Tensor
    cell: Tensor

    def pick(self, rows: Array) -> "State":
        return State(pick(self.hidden, rows), pick(self.cell, rows))


class Lstm(nn.Module):
    """An LSTM cell in parts, so that callers can skip or share the products.

    The gates come in the order input, candidate, output, forget. From a state of zeros the
    forget gate has no effect, so it comes last and can be left off.
    """

    def __init__(self, inputs: int, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.width = width
        self.input_weight = uniform((4 * width, inputs), width, rng)
        self.hidden_weight = uniform((4 * width, width), width, rng)
        self.bias = uniform((4 * width,), width, rng)

    def project(self, inputs: Tensor) -> Tensor:
        """Return the part of the gates that comes from the inputs."""
        return nn.functional.linear(inputs, self.input_weight, self.bias)

    def advance(self, projected: Tensor, state: State | None) -> State:
        if state is None:
            return gated(projected[:, : 3 * self.width], None)
        return gated(torch.addmm(projected, state.hidden, self.hidden_weight.T), state.cell)

    def forward(self, inputs: Tensor, state: State | None) -> State:
        if state is None:
            used = slice(3 * self.width)
            return gated(nn.functional.linear(inputs, self.input_weight[used], self.bias[used]), None)
        return gated(self.project(inputs).addmm_(state.hidden, self.hidden_weight.T), state.cell)


def gated(gates: Tensor, cell: Tensor | None) -> State:
    """Apply an LSTM's gates, given before their activations, to its cell."""
    return State(*_Gates.apply(gates, cell))  # type: ignore[no-untyped-call]


class _Gates(torch.autograd.Function):
    """The pointwise half of an LSTM step, in about half the time that autograd takes on a CPU.

    It writes all gates' gradients into one array, and takes tanh(x) as 2 sigmoid(2x) - 1, because
    torch's sigmoid is three times as fast as its tanh.
    """

    @staticmethod
    def forward(ctx: Any, gates: Tensor, cell: Tensor | None) -> tuple[Tensor, Tensor]:
        width = gates.shape[1] // (3 if cell is None else 4)
        doubling = gates.new_ones(gates.shape[1])
        doubling[width : 2 * width] = 2
        active = (gates * doubling).sigmoid_()
        admit, half_candidate, show, *keep = active.split(width, dim=1)  # type: ignore[no-untyped-call]
        candidate = (2 * half_candidate).sub_(1)
        new_cell = admit * candidate
        if cell is not None:
            new_cell.addcmul_(keep[0], cell)
        squashed = (2 * new_cell).sigmoid_().mul_(2).sub_(1)
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(active, candidate, squashed, cell)
        return show * squashed, new_cell

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor, Tensor | None]:
        active, candidate, squashed, cell = ctx.saved_tensors
        width = squashed.shape[1]
        d_hidden = torch.zeros_like(squashed) if grads[0] is None else grads[0]
        admit, _, show, *keep = active.split(width, dim=1)
        d_cell = torch.ops.aten.tanh_backward(d_hidden * show, squashed)
        if grads[1] is not None:
            d_cell += grads[1]
        d_gates = torch.empty_like(active)
        d_admit, d_candidate, d_show, *d_keep = d_gates.split(width, dim=1)  # type: ignore[no-untyped-call]
        torch.mul(d_cell, candidate, out=d_admit)
        torch.mul(d_cell, admit, out=d_candidate).mul_(4)
        torch.mul(d_hidden, squashed, out=d_show)
        if cell is not None:
            torch.mul(d_cell, cell, out=d_keep[0])
        torch.ops.aten.sigmoid_backward.grad_input(d_gates, active, grad_input=d_gates)
        return d_gates, None if cell is None else d_cell.mul_(keep[0])
