"""Property tests for games and agents, and the hypothesis strategies that they are built from."""

try:
    import hypothesis  # noqa: F401
except ModuleNotFoundError as error:
    raise ImportError('the test kit needs hypothesis: pip install ".[testing]"') from error

from cheaptalk.testing import strategies
from cheaptalk.testing.agents import check_agent
from cheaptalk.testing.games import check_game
from cheaptalk.testing.search import CheckFailed

__all__ = ["CheckFailed", "check_agent", "check_game", "strategies"]
