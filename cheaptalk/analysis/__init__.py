"""Statistics over seeds, and measures of language. Every command imports this: keep it light."""


class Undefined(Exception):
    """Raised by a measure that has no value here. The message says why."""
