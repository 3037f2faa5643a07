"""One seat's loss: the policy gradient of each field, with its bonus and its biases."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from cheaptalk.agents.neural import losses
from cheaptalk.agents.neural.experience import Experience
from cheaptalk.agents.neural.heads import NumberHead, SymbolHead
from cheaptalk.agents.neural.layers import floats, pick
from cheaptalk.agents.neural.learner import Reinforce
from cheaptalk.agents.neural.policy import Decision, NeuralPolicy
from cheaptalk.engine import Array, Schedule, value_at


class Objective:
    """Works on all the seat's turns at once, since each call into torch has a fixed cost."""

    def __init__(self, options: Reinforce, seat: Experience, progress: float) -> None:
        self._options, self._seat, self._progress = options, seat, progress
        self._episodes = len(seat.episode_returns)
        self._decisions: list[Decision] = [move.notes for move in seat.moves]
        self._inputs = [len(turn.outputs) for turn in self._decisions]
        self._turns = np.repeat(np.arange(len(seat.moves)), [len(move.rows) for move in seat.moves])
        starts = np.cumsum([0, *self._inputs])[self._turns]
        self._sources = np.concatenate([turn.sources for turn in self._decisions]) + starts

    def terms(self, policy: NeuralPolicy, advantages: Array) -> Iterator[Tensor]:
        """Yield the terms of each field, over the moves in which it counted."""
        parameters = policy.by_head(torch.cat([turn.outputs for turn in self._decisions]))
        seat = self._seat.pupil.seat
        for field in seat.effective:
            counted = np.concatenate([move.in_play[field] for move in self._seat.moves])
            lines = (counted | (not self._options.mask_unused)).nonzero()[0]
            if not len(lines):
                continue
            head, sources = policy.heads[field], self._sources[lines]
            draws = np.concatenate([turn.draws[field] for turn in self._decisions]).take(lines, 0)
            weights = floats(advantages[lines] / self._episodes, parameters[field])
            speakers = np.bincount(self._turns[lines], minlength=len(self._inputs))
            if isinstance(head, SymbolHead):
                log_chances = head.log_chances(parameters[field])
                yield losses.policy_gradient(head.log_prob(log_chances, sources, draws), weights)
                counts = floats(np.bincount(sources, minlength=len(log_chances)), log_chances)
                yield from self._exploration_bonuses(log_chances, counts)
                if field in seat.talk:
                    yield from self._symbol_biases(log_chances.exp(), counts, speakers)
            else:
                mean, scale = head.normal(pick(parameters[field].contiguous(), sources))
                yield losses.policy_gradient(head.log_prob(mean, scale, draws), weights)
                if field in seat.talk:
                    yield from self._number_biases(head, mean, scale, draws, speakers[speakers > 0])

    def _weight(self, setting: float | Schedule) -> float:
        return float(value_at(setting, self._progress))

    def _exploration_bonuses(self, log_chances: Tensor, counts: Tensor) -> Iterator[Tensor]:
        if weight := self._weight(self._options.entropy):
            yield losses.negative_entropy(log_chances, counts) * (weight / self._episodes)
        if weight := self._weight(self._options.barrier):
            yield losses.log_barrier(log_chances, counts) * (weight / self._episodes)

    def _symbol_biases(self, chances: Tensor, counts: Tensor, speakers: Array) -> Iterator[Tensor]:
        signalling = self._options.signalling
        turns = chances.split_with_sizes(self._inputs), counts.split_with_sizes(self._inputs)
        for turn, turn_counts, size in zip(*turns, speakers.tolist(), strict=True):
            if size and (weight := self._weight(signalling.entropy)):
                yield weight * losses.entropy_signalling(turn, turn_counts / size)
            if size and (weight := self._weight(signalling.pairs)):
                speaking = size / self._episodes
                yield weight * speaking * losses.pair_signalling(turn, turn_counts / size)

    def _number_biases(
        self, head: NumberHead, mean: Tensor, scale: Tensor, draws: Array, sizes: Array
    ) -> Iterator[Tensor]:
        if weight := self._weight(self._options.signalling.spread):
            # The very utterances that were drawn, as functions of the mean and the deviation.
            noise = (floats(draws, mean) - mean.detach()) / scale.detach()
            yield weight * losses.spread_signalling(head.centred(mean + scale * noise), sizes)
        if weight := self._weight(self._options.signalling.whiten):
            by_turn = losses.whiten_signalling(head.centred(mean), sizes)
            yield by_turn @ floats(sizes * (weight / self._episodes), mean)
