"""Classic strategies for the prisoner's dilemma."""

from abc import abstractmethod

import attrs
import numpy as np

from cheaptalk.engine import Array, Discrete, Fields, OptionError, Scripted, Seat, Turn
from cheaptalk.engine.rules import PHASE, TALKING

COOPERATE, DEFECT = 0, 1


@attrs.frozen(kw_only=True)
class Strategy(Scripted):
    """Chooses a binary `move` from `my_move` and `their_move`, which are blank in round one.

    In a round of talk it announces the move that it has in mind, and it ignores what it hears.
    """

    @abstractmethod
    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        """Say in which episodes to defect, given both last moves."""

    def check(self, seat: Seat) -> None:
        spaces = [seat.sees.get("my_move"), seat.sees.get("their_move"), seat.does.get("move")]
        if not all(isinstance(s, Discrete) and s.size == 2 and not s.shape for s in spaces):
            raise OptionError("it plays only dilemmas: my_move, their_move and a binary move")

    def act(self, turn: Turn) -> Fields:
        if PHASE in turn.view and turn.view[PHASE][0] == TALKING:
            # A round of talk must not count as a round played.
            turn = attrs.evolve(
                turn, memory={name: held.copy() for name, held in turn.memory.items()}
            )
        move = self.defects(turn.view["my_move"], turn.view["their_move"], turn).astype(int)
        action = {"move": move}
        for name, space in turn.seat.does.items():
            if name == "talk" and isinstance(space, Discrete):
                action[name] = move % space.size
            elif name != "move":
                action[name] = np.ones((turn.episodes, *space.shape), int)
        return action


@attrs.frozen(kw_only=True)
class AlwaysCooperate(Strategy):
    """Cooperates in every round."""

    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        return np.zeros(turn.episodes, bool)


@attrs.frozen(kw_only=True)
class AlwaysDefect(Strategy):
    """Defects in every round."""

    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        return np.ones(turn.episodes, bool)


@attrs.frozen(kw_only=True)
class TitForTat(Strategy):
    """Cooperates first, then repeats the other's last move (Rapoport, in Axelrod 1980)."""

    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        return np.equal(theirs, DEFECT)


@attrs.frozen(kw_only=True)
class Grudger(Strategy):
    """Cooperates until the other defects once, then defects for good (Friedman 1971)."""

    def blank_memory(self, episodes: int) -> dict[str, Array]:
        return {"wronged": np.zeros(episodes, bool)}

    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        turn.memory["wronged"] |= theirs == DEFECT
        return np.asarray(turn.memory["wronged"])


@attrs.frozen(kw_only=True)
class Alternator(Strategy):
    """Cooperates, defects, cooperates, and so on."""

    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        return np.equal(mine, COOPERATE)


@attrs.frozen(kw_only=True)
class WinStayLoseShift(Strategy):
    """Cooperates first, and changes its move when the other defects (Nowak & Sigmund 1993)."""

    def defects(self, mine: Array, theirs: Array, turn: Turn) -> Array:
        return np.equal(mine, DEFECT) ^ np.equal(theirs, DEFECT)


STRATEGIES: dict[str, type[Strategy]] = {
    "always_cooperate": AlwaysCooperate,
    "always_defect": AlwaysDefect,
    "tit_for_tat": TitForTat,
    "grudger": Grudger,
    "alternator": Alternator,
    "win_stay_lose_shift": WinStayLoseShift,
}
