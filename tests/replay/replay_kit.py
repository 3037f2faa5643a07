"""Small line-ups of random agents, and ways to read what is shown as plain text."""

import io

from rich.console import Console

from cheaptalk.replay.lineups import Untrained
from cheaptalk.scenarios import default_registry, load

REGISTRY = default_registry()
OPEN = {"open": True}
SETUPS = {
    "guess": {"game": {"type": "sequence_guess"}, "channels": {"utterance": {"noise": 0.5}}},
    "guess, hidden": {
        "game": {"type": "sequence_guess", "max_steps": 1},
        "channels": {"utterance": {"open": False}},
        "observations": {"mastermind": {"hide": ["guess", "target", "turn"]}},
    },
    "guess, large": {
        "game": {"type": "sequence_guess", "target_length": 40, "target_alphabet": 99, "turns": 30},
        "channels": {"utterance": {"cost": 0.1, "scramble": True}},
    },
    "negotiation": {
        "game": {"type": "negotiation"},
        "channels": {"proposal": {"open": False}, "utterance": {"noise": 0.3}},
        "reward_sharing": 1.0,
    },
    "negotiation, hidden": {
        "game": {"type": "negotiation", "max_steps": 1},
        "observations": {"a": {"hide": ["utilities", "turn", "utterance"]}},
    },
    "negotiation, large": {
        "game": {"type": "negotiation", "items": 100, "utterance_size": 100},
        "channels": {"proposal": {"cost": 0.1}},
    },
    "dilemma": {
        "game": {"type": "prisoners_dilemma", "rounds": 3},
        "channels": {"talk": {**OPEN, "noise": 0.5, "cost": 0.25}},
        "observations": {"a": {"hide": ["their_move"]}},
    },
    "dilemma, long": {"game": {"type": "prisoners_dilemma", "rounds": 45}},
    "hunt": {"game": {"type": "hunter_prey", "max_steps": 4}},
    "hunt, talking": {
        "game": {"type": "hunter_prey", "hunters": 3, "capture": "joint", "max_steps": 3},
        "channels": {"sighting": {**OPEN, "cost": 0.1}, "position": {**OPEN, "noise": 0.5}},
        "observations": {"hunter_1": {"hide": ["prey"]}},
    },
    "hunt, large": {
        "game": {"type": "hunter_prey", "size": 45, "depth": 20, "hunters": 12, "max_steps": 2}
    },
}


def lineup(setup, seed=0):
    scenario = {"agents": {"default": {"type": "random"}}, "evaluate": {"matches": 1}, **setup}
    return Untrained(load(scenario, registry=REGISTRY), seed=seed)


def screen(replay, position, width=80, height=23):
    replay.go_to(position)
    return "\n".join("".join(part.text for part in line) for line in replay.screen(width, height))


def written(renderable, width=80):
    console = Console(file=io.StringIO(), width=width)
    console.print(renderable)
    return console.file.getvalue()
