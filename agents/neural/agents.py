"""The options of the neural agents."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import attrs

from cheaptalk.engine import Agent, Discrete, OptionError, Policy, Seat, Setup, Space, option

if TYPE_CHECKING:
    from cheaptalk.agents.neural.cores import Core, Ports


@attrs.frozen(kw_only=True)
class NeuralAgent(Agent):
    """An encoder for each seen field, a core, and a head for each action field."""

    learner: ClassVar[str] = "reinforce"
    baseline: ClassVar[str] = "moving_average"
    """The baseline that `reinforce` uses unless it is given another."""

    width: int = option(64, "units in each layer", least=1, most=8192)
    talk_noise: float | None = option(
        0.1, "standard deviation of continuous talk before it is squashed; null learns it", above=0
    )
    action_noise: float | None = option(
        None,
        "the same for other continuous actions; 2 or more suits those best at an extreme",
        above=0,
    )
    scale_inputs: bool = option(True, "centre continuous inputs and give them unit variance")
    device: str = option("auto", "cpu, cuda, cuda:N, mps, or auto for a CUDA GPU if there is one")

    def __attrs_post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise OptionError(
                f"expected auto, cpu, cuda, cuda:N or mps, not {self.device!r}", "device"
            )

    @abstractmethod
    def core(self, ports: "Ports") -> "Core": ...

    def bytes_needed(self, seat: Seat, rows: int, moves: int) -> int:
        """Weights with their optimiser's state, activations, and the pairs of symbols in talk."""
        units = {
            field: space.length * numbers_per_position(space) for field, space in seat.does.items()
        }
        total = sum(units.values()) + flat_size(seat.sees)
        weights = 4 * self.width * (total + 2 * self.width)
        pairs = sum(units[field] ** 2 for field in seat.talk if seat.does[field].length > 1)
        return 16 * (weights + moves * (total + 2 * self.width) + 4 * pairs)

    def build(self, seat: Seat, setup: Setup) -> Policy:
        from cheaptalk.agents.neural.policy import NeuralPolicy

        return NeuralPolicy(self, seat, setup)


def numbers_per_position(space: Space) -> int:
    """How many inputs a network needs for one symbol or component."""
    return space.size if isinstance(space, Discrete) else 1


def flat_size(spaces: Mapping[str, Space]) -> int:
    return sum(space.length * numbers_per_position(space) for space in spaces.values())


@attrs.frozen(kw_only=True)
class ReinforceMlp(NeuralAgent):
    """A feed-forward network, with no memory of earlier turns."""

    layers: int = option(1, "hidden layers; 0 makes the policy linear", least=0, most=16)
    layer_norm: bool = option(True, "normalise each hidden layer")

    def core(self, ports: "Ports") -> "Core":
        from cheaptalk.agents.neural.cores import FeedForward

        return FeedForward(ports, self.width, self.layers, self.layer_norm)


@attrs.frozen(kw_only=True)
class ReinforceLstm(NeuralAgent):
    """An LSTM over the seat's turns, then two dense layers (Villanger 2022, figure 3.2)."""

    baseline: ClassVar[str] = "critic"

    def core(self, ports: "Ports") -> "Core":
        from cheaptalk.agents.neural.cores import Recurrent

        return Recurrent(ports, self.width)


@attrs.frozen(kw_only=True)
class EncoderDecoder(NeuralAgent):
    """One LSTM reads the seen sequences and another writes (Villanger 2022, figure 3.4).

    Sequences are read side by side, a position at a time. Single values, such as the turn, join
    the encoder's summary as the decoder's input.
    """

    memory: bool = option(False, "keep the decoder's state from one turn to the next")

    def core(self, ports: "Ports") -> "Core":
        from cheaptalk.agents.neural.sequences import SequenceToSequence

        return SequenceToSequence(ports, self.width, self.memory)
