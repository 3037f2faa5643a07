"""Losses, as pure functions. The signalling losses each cover one turn of one speaker.

`chances` are by input, position and symbol, and `shares` give each input's share of the episodes.
`utterances` are by episode and component, in (-1, 1).
"""

import math

import torch
from torch import Tensor

EPSILON = 1e-7


def policy_gradient(log_probs: Tensor, advantages: Tensor) -> Tensor:
    """The loss whose gradient is REINFORCE's (Williams 1992), summed over moves."""
    return -(log_probs @ advantages)


def surprise(chances: Tensor) -> Tensor:
    """Return -p ln p for each chance, with a finite gradient at 0."""
    return -chances * chances.clamp_min(1e-30).log()


def entropy_signalling(chances: Tensor, shares: Tensor) -> Tensor:
    """Positive signalling (Eccles et al. 2019), as in Villanger (2022), equations 2.41, 3.11-3.13.

    It raises the entropy of the average policy, and holds each policy's at a tenth of the most.
    """
    _, positions, symbols = chances.shape
    flat = chances.flatten(1)
    average = surprise(shares @ flat).sum() / positions
    conditional = (shares @ surprise(flat)).sum() / positions
    return (conditional - 0.1 * math.log(symbols)).square() - average


def pair_signalling(chances: Tensor, shares: Tensor) -> Tensor:
    """Minus the mean joint entropy of two positions under the average policy.

    Unlike the entropy of each position alone, this falls when positions copy each other.
    """
    _, positions, symbols = chances.shape
    flat = chances.flatten(1)
    if positions == 1:
        return -surprise(shares @ flat).sum()
    joint = ((flat.T * shares) @ flat).view(positions, symbols, positions, symbols)
    entropies = surprise(joint).sum((1, 3))
    return -entropies.triu(1).sum() / math.comb(positions, 2)


def spread_signalling(utterances: Tensor) -> Tensor:
    """Villanger's (2022) bias for continuous talk, equations 3.6-3.9. It needs two episodes.

    Episodes are independent, so the two halves of the batch are a random split.
    """
    episodes, half = len(utterances), len(utterances) // 2
    gaps = (utterances[:half] - utterances[half : 2 * half]) * (episodes / 2)
    distance = torch.linalg.vector_norm(gaps, dim=1).mean()
    walls = (1 / (1 - utterances + EPSILON) + 1 / (1 + utterances + EPSILON)).mean()
    return torch.reciprocal(distance + EPSILON) + 0.001 * walls


def whiten_signalling(utterances: Tensor) -> Tensor:
    """The squared distance from mean 0 and covariance I/3, those of uniform utterances."""
    mean = utterances.mean(0)
    centred = utterances - mean
    covariance = centred.T @ centred / len(utterances)
    uniform = torch.eye(len(mean), dtype=mean.dtype, device=mean.device) / 3
    return mean.square().sum() + (covariance - uniform).square().sum()
