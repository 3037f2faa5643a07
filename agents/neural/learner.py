"""The options of the REINFORCE learner."""

from typing import Literal

import attrs

from cheaptalk.agents.neural.agents import NeuralAgent
from cheaptalk.engine import Agent, Course, Learner, Schedule, Trainer, option


@attrs.frozen(kw_only=True)
class Signalling:
    """Weights of the biases toward informative talk. Each acts on open cheap talk of its kind."""

    pairs: float | Schedule = option(
        2.0, "symbols: raise the joint entropy of each pair of positions over the batch", least=0
    )
    whiten: float | Schedule = option(
        1.0, "numbers: pull the batch toward mean 0 and covariance I/3", least=0
    )
    entropy: float | Schedule = option(
        0.0, "symbols: positive signalling (Villanger 2022, equation 2.41)", least=0
    )
    spread: float | Schedule = option(
        0.0, "numbers: positive signalling (Villanger 2022, equation 3.9)", least=0
    )


@attrs.frozen(kw_only=True)
class LrDrop:
    """A lasting cut in the learning rate (Villanger 2022, section 3.1.2)."""

    at_return: float = option(0.9, "the mean return of a batch that sets it off")
    factor: float = option(0.1, "what the learning rate is multiplied by from then on", least=0)


@attrs.frozen(kw_only=True)
class Reinforce(Learner):
    """REINFORCE with a baseline (Williams 1992), and Adam. One update for each batch."""

    lr: float | Schedule = option(0.004, "learning rate", least=0)
    lr_drop: LrDrop | None = option(None, "cut the learning rate once play is good")
    discount: float | None = option(None, "per step (default: the game's)", least=0, most=1)
    baseline: Literal["moving_average", "critic", "critic_at_last_move"] | None = option(
        None, "default: critic if a seat has reinforce_lstm, else moving_average"
    )
    smoothing: float = option(0.7, "moving_average: weight of the past", least=0, most=1)
    critic_width: int = option(48, "critic: units in each layer", least=1, most=8192)
    standardise: bool = option(True, "give the advantages of each turn mean 0 and variance 1")
    entropy: float | Schedule = option(
        0.0, "weight of the bonus for uncertain discrete choices", least=0
    )
    barrier: float | Schedule = option(
        Schedule(0.07, 0.0),
        "weight of the log barrier, which keeps every discrete choice possible",
        least=0,
    )
    signalling: Signalling = option(Signalling(), "biases toward informative talk")
    mask_unused: bool = option(True, "learn nothing from a field in moves where it does not count")
    clip: float | None = option(1.0, "largest gradient norm of each network", above=0)

    def can_train(self, agent: Agent) -> bool:
        return isinstance(agent, NeuralAgent)

    def build(self, course: Course) -> Trainer:
        from cheaptalk.agents.neural.reinforce import ReinforceTrainer

        return ReinforceTrainer(self, course)
