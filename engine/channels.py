"""What happens to a message between its sender and its receiver."""

from typing import Literal, TypeAlias

import attrs
import numpy as np

from cheaptalk.engine.arrays import Array
from cheaptalk.engine.game import Channel
from cheaptalk.engine.options import option
from cheaptalk.engine.spaces import BLANK, Discrete, Space
from cheaptalk.engine.streams import Streams

SEND = Discrete(2, labels=("no", "yes"))

Tampering: TypeAlias = Literal["muted", "shuffled"]
"""A test of trained agents: their messages are dropped, or swapped between episodes."""


@attrs.frozen(kw_only=True)
class ChannelSettings:
    """How a scenario sets up one channel."""

    open: bool | None = option(None, "whether messages arrive (default: as the game says)")
    noise: float = option(
        0.0,
        "chance that each symbol is redrawn at random; for numbers, a normal standard deviation",
        least=0,
    )
    cost: float = option(0.0, "what the sender pays per message; silence is then free", least=0)
    scramble: bool = option(False, "permute the symbols, or the components, in a fixed secret way")


@attrs.frozen(eq=False)
class Link:
    """One sender's line to one receiver."""

    channel: Channel
    settings: ChannelSettings
    sender: str
    receiver: str
    space: Space
    heard_as: str
    """The field of the receiver's view."""
    observed: bool
    """Whether it carries what the sender sees, rather than what it chooses."""

    @property
    def switch(self) -> str | None:
        """The action field by which the sender chooses to speak, where speaking has a cost."""
        return f"send_{self.channel.name}" if self.settings.open and self.settings.cost else None

    @property
    def key(self) -> str:
        return f"{self.channel.name}/{self.sender}/{self.receiver}"


@attrs.frozen
class Message:
    """What one link carried in one step."""

    link: Link
    rows: Array
    sent: Array
    """Blank where the sender chose silence."""
    received: Array


class Line:
    """A channel's effects during one match, with its own random stream."""

    def __init__(self, link: Link, streams: Streams, tampering: Tampering | None) -> None:
        self._space, self._settings, self._tampering = link.space, link.settings, tampering
        if link.settings.noise or tampering:
            self._rng = streams.rng("channel", link.key)
        if link.settings.scramble:
            size = link.space.size if isinstance(link.space, Discrete) else link.space.length
            # One cycle through all the symbols, so that none keeps its meaning. It is the same
            # for every seed, so that trained agents meet the cipher that they learned.
            order = Streams(0).rng("scramble", link.channel.name).permutation(size)
            self._cipher = np.roll(order, 1)[order.argsort()]

    def carry(self, sent: Array) -> Array:
        """Return the messages as they arrive. Silence stays silence."""
        if not self._settings.open or self._tampering == "muted":
            return self._space.blank(len(sent))
        if self._tampering == "shuffled":
            sent = self._rng.permutation(sent)
        if self._settings.scramble:
            sent = self._scrambled(sent)
        return self._noisy(sent) if self._settings.noise else sent

    def _scrambled(self, values: Array) -> Array:
        if isinstance(self._space, Discrete):
            return np.where(values == BLANK, BLANK, self._cipher[values])
        return values.reshape(-1, self._space.length)[:, self._cipher].reshape(values.shape)

    def _noisy(self, values: Array) -> Array:
        space, noise, rng = self._space, self._settings.noise, self._rng
        if isinstance(space, Discrete):
            redrawn = (rng.random(values.shape) < noise) & (values != BLANK)
            return np.where(redrawn, space.sample(len(values), rng), values)
        return np.asarray(
            np.clip(values + rng.normal(0, noise, values.shape), space.low, space.high)
        )
