import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import random_record, score, trained

from cheaptalk.engine import Rules
from cheaptalk.games.prisoners_dilemma import DilemmaPayoffs, PrisonersDilemma
from cheaptalk.runs.evaluation import record

AXELROD = {"temptation": 5, "reward": 3, "punishment": 1, "sucker": 0}
SANDHOLM_CRITES = {"temptation": 0.5, "reward": 0.3, "punishment": 0.1, "sucker": 0}


@pytest.mark.parametrize("talk", [False, True])
@pytest.mark.parametrize(
    ("a", "b", "returns"),
    [
        ("tit_for_tat", "always_defect", [199, 204]),
        ("win_stay_lose_shift", "always_defect", [100, 600]),
        ("alternator", "always_cooperate", [800, 300]),
        ("grudger", "alternator", [3 + 0 + 99 * 6, 3 + 5 + 99]),
    ],
)
def test_known_scores_over_200_rounds(a, b, returns, talk):
    settings = {"agents.a": a, "agents.b": b, "game.payoffs": AXELROD, "channels.talk.open": talk}
    result = score(trained("dilemma", settings), 2)
    assert list(result.returns.values()) == returns
    assert (result.steps, result.cut_off) == (200, 1)


@given(st.builds(DilemmaPayoffs, **dict.fromkeys(AXELROD, st.integers(-9, 9))), st.integers(0, 99))
def test_each_round_pays_by_the_table_and_is_seen_next(payoffs, seed):
    episode = random_record(Rules(PrisonersDilemma(rounds=12, payoffs=payoffs)), 1, seed)
    table = np.array([[payoffs.reward, payoffs.sucker], [payoffs.temptation, payoffs.punishment]])
    a, b = episode["action/a/move"], episode["action/b/move"]
    assert episode["rewards"].T.tolist() == [table[a, b].tolist(), table[b, a].tolist()]
    assert (
        episode["view/a/my_move"].tolist() == episode["view/b/their_move"].tolist() == [-1, *a[:-1]]
    )
    assert not episode["ended"].any()


def test_q_values_against_tit_for_tat_are_exact():
    values = trained("dilemma").weights()["a/values"]
    after_mutual_cooperation = values.reshape(-1, 3, 3, 2)[:, 1, 1]
    np.testing.assert_allclose(after_mutual_cooperation, [[-10.0, -10.8]] * len(values), atol=1e-6)


def test_discounting_is_per_round_when_there_is_talk():
    settings = {"channels.talk.open": True, "game.talk_alphabet": 1, "train.iterations": 20}
    values = trained("dilemma", settings).weights()["a/values"].reshape(-1, 3, 3, 2, 3, 2)
    np.testing.assert_allclose(values[0, 1, 1, 1, 2], [-10.0, -10.8], atol=1e-3)


@pytest.mark.parametrize(
    ("payoffs", "discount", "moves"),
    [
        ({}, 0.48, "DDDD"),
        ({}, 0.52, "CCCC"),
        (SANDHOLM_CRITES, 0.23, "DDDD"),
        (SANDHOLM_CRITES, 0.27, "DCDC"),
        (SANDHOLM_CRITES, 0.65, "DCDC"),
        (SANDHOLM_CRITES, 0.68, "CCCC"),
    ],
)
def test_the_best_reply_changes_at_the_known_discounts(payoffs, discount, moves):
    settings = {"game.payoffs": payoffs, "learners.0.discount": discount}
    training = trained("dilemma", {**settings, "game.rounds": 20, "train.iterations": 100})
    played = record(training.scenario.rules, training.policies, 16, 0)
    for episode in map(played.episode, range(16)):
        assert "".join("CD"[move] for move in episode["action/a/move"][:4]) == moves
