"""`simulate` against the exact engine, which shares none of its arithmetic."""

import csv
import json

import numpy as np
import pytest

from regret_exact import Bandit, Path
from regret_exact.oracle import check_regret, simulate
from regret_exact.oracle.logs import writing
from tests.oracle.simulators import AGENTS

BANDIT = Bandit.bernoulli([0.6, 0.45])


@pytest.mark.parametrize("policy", AGENTS, ids=lambda policy: policy.partition("(")[0])
def test_the_runs_follow_the_exact_laws_and_probabilities(policy):
    horizon = 5 if policy.startswith("Exp3") else 8
    runs = simulate(BANDIT, policy, horizon, 5000)
    for name in ("pseudo", "realized"):
        finals = getattr(runs, f"{name}_regret")[:, -1]
        check_regret(finals, BANDIT, policy, horizon, definition=name).assert_passed()
    for arms, rewards, logged in zip(runs.arms[:3].tolist(), runs.rewards, runs.propensities):
        for t, arm in enumerate(arms):
            exact = runs.policy.probabilities(list(zip(arms[:t], rewards)), 2, horizon)[arm]
            assert logged[t] == pytest.approx(float(exact), abs=1e-9)


def test_the_regrets_are_the_nearest_floats_to_the_exact_ones():
    bandit = Bandit.finite([0, 0.1, 3], [[0.2, 0.5, 0.3], [0.6, 0, 0.4], [0, 1, 0]])
    runs = simulate(bandit, "EpsilonGreedy(0.5)", 20, 30)
    for run, (arms, rewards) in enumerate(zip(runs.arms, runs.rewards)):
        path = Path(bandit, arms, rewards)
        assert runs.pseudo_regret[run, -1] == float(path.pseudo_regret)
        assert runs.realized_regret[run, -1] == float(path.realized_regret)
    assert set(runs.rewards[runs.arms == 1]) == {0, 3}


def test_a_seed_fixes_the_runs_and_more_runs_extend_them():
    few, many = (simulate(BANDIT, "thompson", 10, runs, seed=3) for runs in (20, 50))
    assert few.log.equals(many.log.head(200))
    assert not np.array_equal(few.arms, simulate(BANDIT, "thompson", 10, 20, seed=4).arms)


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl"])
def test_the_text_holds_the_columns(format, monkeypatch):
    monkeypatch.setattr(writing, "BYTES_AT_ONCE", 1000)
    bandit = Bandit.finite([-1e-7, "1/3", 2], [[0.2, 0.5, 0.3]] * 2, arms=['é, "new"', "B"])
    runs = simulate(bandit, "EpsilonGreedy(0.3)", 7, 9)
    lines = "".join(runs.text(format)).splitlines()
    rows = csv.DictReader(lines, delimiter=writing.SEPARATORS[format])
    rows = list(map(json.loads, lines) if format == "jsonl" else rows)
    assert list(rows[0]) == list(runs.columns)
    for name, column in runs.columns.items():
        assert [type(column.item(0))(row[name]) for row in rows] == column.tolist()


def test_the_summary_shows_the_runs_the_averages_and_the_expectation():
    runs = simulate(BANDIT, "RoundRobin", 4, 100)
    rows = {line[:14].strip(): line[14:].split() for line in str(runs).splitlines()}
    assert rows["average"][:2] == ["0.3000", f"{runs.realized_regret[:, -1].mean():.4f}"]
    assert rows["standard error"][0] == "0.0000"
    assert "expectation 3/10 = 0.3" in str(runs)


@pytest.mark.slow
def test_more_outcomes_than_a_short_integer_can_number():
    arms = [dict.fromkeys(range(1000 * k, 1000 * k + 1000), "1/1000") for k in range(40)]
    runs = simulate(
        Bandit.finite([list(arm) for arm in arms], [list(arm.values()) for arm in arms]),
        "RoundRobin",
        40,
        2,
    )
    assert (runs.rewards // 1000 == runs.arms).all()
