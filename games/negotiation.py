"""Negotiation over divisible beverages (Villanger 2022, section 3.1)."""

from collections.abc import Mapping
from typing import Literal

import attrs
import numpy as np

from cheaptalk.engine import (
    RANDOM_PLAY,
    Array,
    Box,
    Channel,
    Discrete,
    Fields,
    Game,
    Outcome,
    Payoffs,
    Seat,
    Space,
    option,
)

SEATS = ("a", "b")
NO_DEAL = -1.0


@attrs.frozen
class State:
    utilities: Array
    """By seat and item."""
    offer: Array
    """The share of each item that the last proposer claims."""
    mover: Array
    turn: Array


@attrs.frozen(kw_only=True)
class Negotiation(Game[State]):
    """Two seats with private utilities take turns to propose a split, or accept the last one.

    A deal pays each seat the utility of its share, and no deal costs both 1. Shared rewards are
    divided by the most that the seat could have got. A proposal binds even when it is hidden.
    """

    items: int = option(3, "kinds of beverage", least=1, most=100)
    utterance_size: int = option(3, "numbers in an utterance", least=1, most=100)
    turns: int = option(5, "moves, of both seats together, before the deadline", least=2, most=1000)
    first_mover: Literal["random", "a", "b"] = option("random", "who opens")

    @property
    def seats(self) -> tuple[Seat, ...]:
        per_item = Box(0, 1, (self.items,))
        sees: dict[str, Space] = {"utilities": per_item, "turn": Discrete(self.turns)}
        does: dict[str, Space] = {
            "accept": Discrete(2, labels=("no", "yes")),
            "proposal": per_item,
            "utterance": Box(-1, 1, (self.utterance_size,)),
        }
        return tuple(Seat(name, sees, does, secrets=("utilities",)) for name in SEATS)

    @property
    def channels(self) -> tuple[Channel, ...]:
        return (
            Channel("proposal", "proposal", SEATS, SEATS, binding=True),
            Channel("utterance", "utterance", SEATS, SEATS),
        )

    @property
    def default_max_steps(self) -> int:
        return self.turns

    @property
    def payoffs_promised(self) -> Payoffs:
        return Payoffs(NO_DEAL, self.items)

    def reset(self, episodes: int, rng: np.random.Generator) -> State:
        utilities, mover = rng.random((episodes, 2, self.items)), rng.integers(2, size=episodes)
        if self.first_mover != "random":
            mover = np.full(episodes, SEATS.index(self.first_mover))
        return State(utilities, np.zeros((episodes, self.items)), mover, np.zeros(episodes, int))

    def movers(self, state: State) -> Array:
        return np.stack([state.mover == 0, state.mover == 1], axis=1)

    def observe(self, state: State, seat: str) -> Fields:
        return {"utilities": state.utilities[:, SEATS.index(seat)], "turn": state.turn}

    def in_play(self, state: State, seat: str, action: Fields) -> Fields:
        can_accept = state.turn > 0
        answered = ~(can_accept & (action["accept"] == 1)) & (state.turn < self.turns - 1)
        return {"accept": can_accept, "proposal": answered, "utterance": answered}

    def step(
        self, state: State, actions: Mapping[str, Fields], rng: np.random.Generator
    ) -> Outcome[State]:
        a, b, a_moves = actions["a"], actions["b"], state.mover == 0
        deal = (np.where(a_moves, a["accept"], b["accept"]) == 1) & (state.turn > 0)
        no_deal = ~deal & (state.turn == self.turns - 1)
        to_a = np.where(a_moves[:, None], 1 - state.offer, state.offer)
        worth = np.einsum("esi,esi->es", state.utilities, np.stack([to_a, 1 - to_a], axis=1))
        proposal = np.where(a_moves[:, None], a["proposal"], b["proposal"])
        ended = deal | no_deal
        offer = np.where(ended[:, None], state.offer, proposal)
        after = State(state.utilities, offer, 1 - state.mover, state.turn + ~ended)
        return Outcome(after, ended, own=worth * deal[:, None], common=NO_DEAL * no_deal)

    def best_return(self, state: State, weights: Array) -> Array:
        """Each item goes to whoever it does the seat most good to give it to (equation 3.1)."""
        a, b, ones = state.utilities[:, 0], state.utilities[:, 1], np.ones(self.items)
        return np.stack([np.maximum(of_a * a, of_b * b) @ ones for of_a, of_b in weights], axis=1)

    def references(self, weights: Array) -> Mapping[str, float]:
        """Estimated on 100,000 fixed deals, which is good to about 0.001."""
        if self.max_steps is not None and self.max_steps < self.turns:
            return {}
        rng = np.random.default_rng(0)
        deals = self.reset(100_000, rng)
        best = self.best_return(deals, weights)

        def mean_return(to_a: Array | float) -> float:
            a, b = deals.utilities[:, 0], deals.utilities[:, 1]
            own = np.stack([(a * to_a).sum(axis=1), (b * (1 - to_a)).sum(axis=1)], axis=1)
            return float((own @ weights.T / np.where(best > 0, best, 1)).mean())

        stalls = 0.5 ** (self.turns - 1)
        opener = deals.mover[:, None]
        claimed = np.where(opener == 0, deals.utilities[:, 0] > 0.5, deals.utilities[:, 1] <= 0.5)
        levels = {
            RANDOM_PLAY: (1 - stalls) * mean_return(0.5) + stalls * NO_DEAL,
            "simple play without talk": mean_return(claimed),
        }
        return {**levels, "optimum": 1.0} if (weights == 1).all() else levels
