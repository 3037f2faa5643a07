"""Measures the bundled scenarios against their targets, beside the plain baseline.

    python benchmarks/targets.py [speed] [sequence-guess] [negotiation] [tabular] [--seed S]

Each measurement is a process of its own, one at a time. Run it on a quiet machine.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

BASELINE = Path(__file__).with_name("plain_reinforce.py")
TIMED_ITERATIONS = {"sequence-guess": 30, "negotiation": 100}
REPEATS = 3


def measure(*arguments: object) -> dict[str, Any]:
    """Run Python, and return the JSON that it prints, with its peak memory in MB."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return {**json.loads(printed), "megabytes": usage.ru_maxrss / 1000}


def run(scenario: str, seed: int, *settings: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        options = [f"--seed={seed}", f"--out={out}", *(f"--set={one}" for one in settings)]
        found = measure("-m", "cheaptalk", "run", scenario, "--json", *options)
    return {**found["runs"][0], "megabytes": found["megabytes"]}


@functools.cache
def baseline(game: str, seed: int) -> float:
    """Seconds for one iteration of the baseline, at the start of training."""
    iterations = TIMED_ITERATIONS[game]
    found = measure(
        BASELINE, game.replace("-", "_"), f"--iterations={iterations}", f"--seed={seed}"
    )
    return float(found["train_seconds"] / iterations)


def mean_return(score: dict[str, Any]) -> float:
    return fmean(score["returns"].values())


def speed(first_seed: int) -> Iterator[str]:
    for game, iterations in TIMED_ITERATIONS.items():
        theirs, ours = [], []
        for seed in range(first_seed, first_seed + REPEATS):
            theirs.append(baseline(game, seed))
            ours.append(run(f"villanger/{game}", seed, f"train.iterations={iterations}"))
        seconds = median(one["train_seconds"] for one in ours) / iterations
        yield (
            f"villanger/{game}: {1000 * seconds:.1f} ms an iteration against "
            f"{1000 * median(theirs):.1f} ms, {median(theirs) / seconds:.2f}x; "
            f"peak {max(one['megabytes'] for one in ours):.0f} MB"
        )


def learning(name: str, target: float, first_seed: int) -> Iterator[str]:
    runs = [run(name, seed) for seed in range(first_seed, first_seed + 10)]
    returns = [mean_return(one["evaluation"]) for one in runs]
    drops = [
        r - mean_return(one["shuffled"]["utterance"]) for r, one in zip(returns, runs, strict=True)
    ]
    seconds = [one["train_seconds"] for one in runs]
    unit = median(baseline(name, seed) for seed in range(first_seed, first_seed + REPEATS))
    yield f"{name}: {sum(r >= target for r in returns)} of 10 seeds reach {target}"
    yield "  returns " + " ".join(f"{r:.4f}" for r in returns)
    yield f"  median {median(seconds):.1f} s, slowest {max(seconds):.1f} s"
    yield f"  in baseline iterations: {median(seconds) / unit:.0f} and {max(seconds) / unit:.0f}"
    yield f"  shuffling costs at least {min(drops):.3f}"
    yield f"  peak {max(one['megabytes'] for one in runs):.0f} MB"


def tabular(seed: int) -> Iterator[str]:
    for name in "dilemma", "hunter-prey":
        one = run(name, seed)
        yield (
            f"{name}: late training takes {one['training']['steps']:.2f} steps; greedy return "
            f"{mean_return(one['evaluation']):.2f}; {one['train_seconds']:.1f} s; "
            f"peak {one['megabytes']:.0f} MB"
        )
    for setting in "game.hunters=1", "game.hunters=2", "game.capture=joint":
        random = ["agents.default=random", "game.prey=1", "evaluate.episodes=100_000"]
        steps = run("hunter-prey", seed, *random, setting)["evaluation"]["steps"]
        yield f"random hunters, {setting}: {steps:.1f} steps"


PARTS = {
    "speed": speed,
    "sequence-guess": functools.partial(learning, "sequence-guess", 0.902),
    "negotiation": functools.partial(learning, "negotiation", 0.99),
    "tabular": tabular,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--seed", type=int, default=2000, help="tuning used seeds below 2000")
    arguments = parser.parse_args()
    for part in arguments.parts:
        for line in PARTS[part](arguments.seed):
            print(line, flush=True)


if __name__ == "__main__":
    main()
