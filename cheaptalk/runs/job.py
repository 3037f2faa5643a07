"""One run from start to finish: train, evaluate, and make its files."""

import time
from collections.abc import Callable, Iterator

import attrs

from cheaptalk.engine import Record, Tampering
from cheaptalk.plugins import Registry
from cheaptalk.runs.evaluation import evaluate, record, references
from cheaptalk.runs.result import Result
from cheaptalk.runs.run import run_files
from cheaptalk.runs.scores import Curve, Score
from cheaptalk.runs.training import Training
from cheaptalk.scenarios import Condition
from cheaptalk.scenarios.loader import dump

REPORT_SECONDS = 0.1
CURVE_POINTS = 120
EARLY_SHARE = 0.1
"""Sample matches are also recorded before training, and once this share of the horizon is past."""


@attrs.frozen
class Progress:
    """How far one run has come."""

    job: int
    """The run's place among all those of the experiment."""
    iteration: float
    iterations: int
    returns: list[float]
    """The mean return so far, averaged down to a few points."""


@attrs.frozen
class Job:
    index: int
    name: str
    condition: Condition
    seed: int

    def run(
        self, registry: Registry, report: Callable[[Progress], None]
    ) -> Iterator[tuple[str, bytes]]:
        """Do the work, and yield the name and content of each of the run's files."""
        scenario = self.condition.scenario
        training = Training(scenario, self.seed)
        early = int(EARLY_SHARE * (scenario.train.horizon or 0))
        matches, reported = {0: self._sample(training)}, 0.0
        while not training.done:
            start = training.iteration
            for match in training.advance():
                if time.monotonic() - reported > REPORT_SECONDS:
                    reported = time.monotonic()
                    report(self._progress(training.curve, start + float(match.finished.mean())))
            if start < early <= training.iteration or training.done:
                matches[training.iteration] = self._sample(training)
        report(self._progress(training.curve, training.iteration))
        result, text = self._result(training), dump(scenario, registry)
        yield from run_files(self.name, text, result, training.curve, training.weights(), matches)

    def _progress(self, curve: Curve, iteration: float) -> Progress:
        iterations = self.condition.scenario.iterations
        return Progress(self.index, iteration, iterations, curve.outline(CURVE_POINTS))

    def _sample(self, training: Training) -> Record:
        scenario = training.scenario
        return record(scenario.rules, training.policies, scenario.evaluate.matches, self.seed)

    def _result(self, training: Training) -> Result:
        scenario, rules = training.scenario, training.scenario.rules

        def score(tampering: dict[str, Tampering]) -> Score:
            episodes = scenario.evaluate.episodes
            return evaluate(rules, training.policies, episodes, self.seed, tampering)

        channels = dict.fromkeys(link.channel.name for link in rules.links if link.settings.open)
        return Result(
            condition=self.condition.values,
            label=self.condition.label,
            seed=self.seed,
            iterations=training.iteration,
            train_seconds=training.seconds,
            training=training.curve.late(),
            evaluation=score({}),
            muted={channel: score({channel: "muted"}) for channel in channels},
            shuffled={channel: score({channel: "shuffled"}) for channel in channels},
            references=references(rules),
        )
