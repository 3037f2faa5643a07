"""One seat's loss: the policy gradient of each field, with its bonus and its biases."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from cheaptalk.agents.neural import losses
from cheaptalk.agents.neural.experience import Experience
from cheaptalk.agents.neural.heads import Head, NumberHead, SymbolHead
from cheaptalk.agents.neural.layers import floats, pick
from cheaptalk.agents.neural.learner import Reinforce
from cheaptalk.agents.neural.policy import Decision
from cheaptalk.engine import Array, value_at


class FieldLoss:
    """The terms of the loss for one action field, over the moves in which it counted."""

    def __init__(self, options: Reinforce, seat: Experience, field: str, progress: float) -> None:
        self._options, self._progress = options, progress
        self._episodes = len(seat.episode_returns)
        self._is_talk = field in seat.pupil.seat.talk
        decisions: list[Decision] = [move.notes for move in seat.moves]
        counted = [move.in_play[field] | (not options.mask_unused) for move in seat.moves]
        self._lines = np.concatenate(counted).nonzero()[0]
        # A turn in which the field never counted is left out whole, with its share of the work.
        turns = [(turn, mask) for turn, mask in zip(decisions, counted, strict=True) if mask.any()]
        self._parameters = [turn.parameters[field] for turn, _ in turns]
        self._sources = [turn.sources[mask] for turn, mask in turns]
        self._draws = [turn.draws[field][mask] for turn, mask in turns]

    def terms(self, head: Head, advantages: Array) -> Iterator[Tensor]:
        if not self._parameters:
            return
        parameters, draws = torch.cat(self._parameters), np.concatenate(self._draws)
        starts = np.cumsum([0, *map(len, self._parameters)])
        sources = np.concatenate([at + start for at, start in zip(self._sources, starts, strict=False)])
        weights = floats(advantages[self._lines] / self._episodes, parameters)
        if isinstance(head, SymbolHead):
            log_chances = head.log_chances(parameters)
            yield losses.policy_gradient(head.log_prob(log_chances, sources, draws), weights)
            yield from self._symbol_biases(log_chances, sources)
        else:
            mean, scale = head.normal(pick(parameters, sources))
            yield losses.policy_gradient(head.log_prob(mean, scale, draws), weights)
            if self._is_talk:
                yield from self._number_biases(head, mean, scale, floats(draws, mean))

    def _symbol_biases(self, log_chances: Tensor, sources: Array) -> Iterator[Tensor]:
        signalling, chances = self._options.signalling, log_chances.exp()
        counts = floats(np.bincount(sources, minlength=len(chances)), chances)
        if bonus := value_at(self._options.entropy, self._progress):
            yield (counts @ (chances * log_chances).sum((1, 2))) * (bonus / self._episodes)
        if not self._is_talk:
            return
        sizes = [len(parameters) for parameters in self._parameters]
        turns = chances.split_with_sizes(sizes), counts.split_with_sizes(sizes), self._sources
        for turn, turn_counts, speakers in zip(*turns, strict=True):
            shares, live = turn_counts / len(speakers), len(speakers) / self._episodes
            if weight := value_at(signalling.entropy, self._progress):
                yield weight * losses.entropy_signalling(turn, shares)
            if weight := value_at(signalling.pairs, self._progress):
                yield weight * live * losses.pair_signalling(turn, shares)

    def _number_biases(
        self, head: NumberHead, mean: Tensor, scale: Tensor, draws: Tensor
    ) -> Iterator[Tensor]:
        signalling, sizes = self._options.signalling, [len(at) for at in self._sources]
        if weight := value_at(signalling.spread, self._progress):
            # The very utterances that were drawn, as functions of the mean and the deviation.
            noise = ((draws - mean) / scale).detach()
            for turn in head.centred(mean + scale * noise).split_with_sizes(sizes):
                if len(turn) > 1:
                    yield weight * losses.spread_signalling(turn)
        if weight := value_at(signalling.whiten, self._progress):
            for turn in head.centred(mean).split_with_sizes(sizes):
                yield weight * len(turn) / self._episodes * losses.whiten_signalling(turn)
