import json
import socket
import subprocess
import sys

import pytest
from support import same

import cheaptalk
from cheaptalk.runs.experiment import RunsFailedError, default_workers

FAULTY = """
import os, pathlib, signal
import attrs, cheaptalk
from cheaptalk.games.prisoners_dilemma import PrisonersDilemma

@attrs.frozen(kw_only=True)
class Faulty(PrisonersDilemma):
    fault: str = "none"
    mark: str = ""

    def step(self, state, actions, rng):
        outcome = super().step(state, actions, rng)
        if self.fault == "raise":
            raise ZeroDivisionError("oops")
        if self.fault == "huge":
            return attrs.evolve(outcome, own=outcome.own * 1e300)
        if self.fault == "nan":
            return attrs.evolve(outcome, own=outcome.own * float("nan"))
        if self.fault == "die" or (self.fault == "die once" and not os.path.exists(self.mark)):
            pathlib.Path(self.mark).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return outcome

@cheaptalk.hookimpl
def cheaptalk_games():
    return {"faulty": Faulty}
"""


@pytest.fixture
def faulty(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)

    def scenario(*faults, agent="q_learner"):
        return {
            "game": {"type": "faulty", "rounds": 5, "mark": str(tmp_path / "died")},
            "agents": {"a": agent, "b": "tit_for_tat"},
            "train": {"iterations": 5, "batch": 8},
            "evaluate": {"episodes": 10},
            "sweep": {"game.fault": list(faults)},
        }

    return scenario


def run(tmp_path, scenario, out="out", **options):
    registry = cheaptalk.default_registry([tmp_path / "faulty.py"])
    return cheaptalk.run(cheaptalk.load(scenario, registry=registry), out=tmp_path / out, **options)


def test_results_do_not_depend_on_workers_or_order(tmp_path):
    settings = ["train.iterations=5", "train.batch=64", "evaluate.episodes=50"]
    experiment = cheaptalk.load("negotiation", settings)
    one = cheaptalk.run(experiment, seeds=[0, 1, 2], workers=1, out=tmp_path / "one")
    two = cheaptalk.run(experiment, seeds=[2, 1, 0], workers=2, out=tmp_path / "two")
    for a, b in zip(one, reversed(two), strict=True):
        assert same(a.weights, b.weights)
        assert a.result.evaluation == b.result.evaluation
    assert not same(one[0].weights, one[1].weights)


@pytest.mark.parametrize(
    ("cores", "threads", "runs", "workers"),
    [(8, 1, 20, 8), (8, 3, 20, 2), (2, 4, 5, 1), (8, 1, 3, 3)],
)
def test_default_workers_fit_the_cores(cores, threads, runs, workers):
    assert default_workers(cores, threads, runs) == workers


def test_failed_jobs_are_reported_and_lose_no_other(tmp_path, faulty):
    with pytest.raises(RunsFailedError, match="2 of 4 runs failed") as failure:
        run(tmp_path, faulty("raise", "die once", "die", "none"), workers=2)
    raised, died = failure.value.failures.values()
    assert "ZeroDivisionError: oops" in raised
    assert "faulty.py" in (tmp_path / "out/condition-0001/seed-0/error.txt").read_text()
    assert "died 3 times" in died
    assert same(*(saved.weights for saved in failure.value.runs))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("fault", "agent", "message"),
    [
        ("huge", "reinforce_lstm", "iteration 1: the loss of the (agent in seat 'a'|baseline)"),
        ("nan", "q_learner", "iteration 1: the game paid a reward that is not finite"),
    ],
)
def test_non_finite_numbers_stop_the_run(tmp_path, faulty, fault, agent, message):
    with pytest.raises(RunsFailedError, match=message):
        run(tmp_path, faulty(fault, agent=agent))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_diverging_network_is_named(tmp_path):
    settings = ["learners.0.lr=1e30", "train.iterations=20", "agents.default.layer_norm=false"]
    with pytest.raises(RunsFailedError, match=r"iteration \d+: .* seat 'guesser'"):
        cheaptalk.run(cheaptalk.load("sequence-guess", settings), out=tmp_path)


def test_ray_gives_the_same_results_and_survives_a_killed_worker(tmp_path, faulty):
    """The plugin file is deleted once it is read, so a worker can only have been sent it."""
    (tmp_path / "sweep.yaml").write_text(json.dumps(faulty("die once", "none")))
    script = """
import pathlib, cheaptalk, psutil
experiment = cheaptalk.load("sweep.yaml", registry=cheaptalk.default_registry(["faulty.py"]))
listening = set()
def watch(progress):
    pathlib.Path("faulty.py").unlink(missing_ok=True)
    for process in psutil.Process().children(recursive=True):
        try:
            listening.update(c.laddr.ip for c in process.net_connections() if c.status == "LISTEN")
            assert "dashboard/dashboard.py" not in " ".join(process.cmdline())
        except psutil.Error:
            pass
cheaptalk.run(experiment, seeds=[0, 1], ray="local", out="ray", on_progress=watch)
assert listening and listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}, listening
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "died").exists()
    (tmp_path / "faulty.py").write_text(FAULTY)
    local = run(tmp_path, faulty("die once", "none"), seeds=[0, 1], workers=1)
    for a, b in zip(cheaptalk.open_runs(tmp_path / "ray"), local, strict=True):
        assert same(a.weights, b.weights)
        assert a.result.evaluation == b.result.evaluation


def test_a_ray_address_where_nothing_listens_is_refused(cli, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        code, _, err = cli("run", "dilemma", "--ray", f"127.0.0.1:{unheard.getsockname()[1]}")
    assert (code, "cannot use Ray at 127.0.0.1" in err) == (1, True)
    assert not list(tmp_path.iterdir())
