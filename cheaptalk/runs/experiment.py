"""Running every condition and seed of an experiment into one folder."""

import itertools
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from cheaptalk.engine import CheaptalkError
from cheaptalk.runs import files
from cheaptalk.runs.files import RunError
from cheaptalk.runs.job import Job, Progress
from cheaptalk.runs.run import Run
from cheaptalk.scenarios import Experiment, load
from cheaptalk.scenarios.loader import Source

RUNS_FOLDER = Path("runs")


def run(
    experiment: Experiment | Source,
    *,
    seeds: Iterable[int] = (0,),
    out: str | Path | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> list[Run]:
    """Train, evaluate and save each condition from each seed, and return the saved runs.

    `out` must be new or empty. By default it is the next free `runs/<name>-<number>`.
    """
    experiment = experiment if isinstance(experiment, Experiment) else load(experiment)
    seeds = list(dict.fromkeys(seeds))
    if not seeds or min(seeds) < 0:
        raise CheaptalkError("give at least one seed, and none below 0")
    folder = _claim(Path(out)) if out else _next_free(experiment.name)
    runs: list[Run] = []
    for number, condition in enumerate(experiment.conditions, 1):
        parent = folder / f"condition-{number:04}" if condition.label else folder
        for seed in seeds:
            job, place = Job(len(runs), experiment.name, condition, seed), parent / f"seed-{seed}"
            for name, content in job.run(experiment.registry, on_progress):
                files.write(place / name, content)
            runs.append(Run(place, experiment.registry))
    return runs


def _claim(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise RunError(f"{folder} is not empty, and a run is never overwritten; choose another")
    except OSError as error:
        raise RunError(f"cannot use {folder}: {error.strerror}") from None
    return folder


def _next_free(name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name).strip("-") or "run"
    folders = (RUNS_FOLDER / f"{stem}-{number}" for number in itertools.count(1))
    return _claim(next(folder for folder in folders if not folder.exists()))
