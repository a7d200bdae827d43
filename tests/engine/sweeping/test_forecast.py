"""The budget, on a clock and a memory that the tests control."""

import itertools
import re
import subprocess
import sys
import threading
from fractions import Fraction

import numpy as np
import pytest

from regret_exact import Bandit, Budget, InputError, TooLarge, analyze, analyze_grid, tree
from regret_exact import policies as P
from regret_exact.engine.sweeping import forecast, sweep
from regret_exact.engine.sweeping.step import Step
from regret_exact.exact import budget
from regret_exact.exact.errors import users_code
from tests.policies.cases import TWO


class Machine:
    """Time passes, and memory is taken, only when a test says so."""

    seconds = bytes = 0.0

    def slow(self, counts):
        self.seconds += 0.01
        return [0.5, 0.5]

    def hungry(self, counts):
        self.seconds += 0.01
        self.bytes += 1e6
        return [0.5, 0.5]


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(budget, "monotonic", lambda: machine.seconds)
    monkeypatch.setattr(budget, "_memory_in_use", lambda: machine.bytes)
    return machine


@pytest.fixture
def foreseen(machine, monkeypatch):
    """The forecast reads that clock too, and a round takes a microsecond for each state."""
    step = Step.of

    def timed(layer, *rest):
        machine.seconds += 1e-6 * layer.size
        return step(layer, *rest)

    monkeypatch.setattr(Step, "of", timed)
    monkeypatch.setattr(forecast, "thread_time", lambda: machine.seconds)
    return machine


@pytest.mark.parametrize(
    ("bandit", "policy", "horizon", "arithmetic"),
    [
        (TWO, "EpsilonGreedy(0.1)", 2000, "exact"),
        (TWO, "ucb1", 10**5, "bounds"),
        (Bandit.bernoulli([0.5] * 6), "ucb1", 200, "bounds"),
    ],
)
def test_a_huge_job_is_refused_after_little_work(bandit, policy, horizon, arithmetic, foreseen):
    with pytest.raises(TooLarge, match=r"needs .*A horizon of about \d+ would fit"):
        analyze(bandit, policy, horizon, arithmetic=arithmetic)
    assert foreseen.seconds < 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bandit", "policy", "horizon"),
    [
        (TWO, "thompson", 400),
        (TWO, "Exp3(0.1)", 50),
        (TWO, lambda history: [0.5, 0.5], 40),
        (Bandit.bernoulli(["p", "q"]), "EpsilonGreedy(e)", 300),
        (Bandit.bernoulli([0.5] * 10), "BayesOptimal", 100),
    ],
)
def test_the_forecast_refuses_on_the_real_clock(bandit, policy, horizon):
    with pytest.raises(TooLarge) as refusal:
        analyze(bandit, policy, horizon, budget=60)
    assert "more time" not in str(refusal.value)


def test_what_is_said_to_fit_does_fit(foreseen):
    with pytest.raises(TooLarge) as refusal:
        analyze(TWO, "EpsilonGreedy(0.1)", 500, budget=0.2)
    fits = int(re.search(r"about (\d+) would", str(refusal.value))[1])
    assert analyze(TWO, "EpsilonGreedy(0.1)", fits, budget=0.2).horizon == fits > 25


def test_compiling_a_kernel_is_not_taken_for_the_pace_of_a_job(foreseen, monkeypatch):
    step, compilations = Step.of, []

    def compiling(layer, *rest):
        if 20 <= layer.played < 24:
            foreseen.seconds += 2
            compilations.append(None)
        return step(layer, *rest)

    monkeypatch.setattr(forecast, "COMPILATIONS", compilations)
    monkeypatch.setattr(Step, "of", compiling)
    assert analyze(TWO, "ucb1", 60, arithmetic="bounds", budget=12).horizon == 60


def test_a_job_that_just_fits_is_not_refused(foreseen):
    analyze(TWO, "EpsilonGreedy(0.1)", 40)
    analyze(TWO, "EpsilonGreedy(0.1)", 40, budget=1.01 * foreseen.seconds)


@pytest.mark.parametrize(("run", "horizon"), [(analyze, 30), (tree, 7)])
def test_the_clock_stops_a_slow_policy_within_a_round(run, horizon, machine):
    with pytest.raises(TooLarge, match=r"needs more time, and the budget is 1 s .*--budget"):
        run(TWO, P.FromCounts(machine.slow), horizon, budget=1)
    assert 1 <= machine.seconds < 1.5


def test_the_memory_in_use_stops_a_job(machine):
    with pytest.raises(TooLarge, match=r"more memory.*about \d+ would fit.*--arithmetic bounds"):
        analyze(TWO, P.FromCounts(machine.hungry), 30, budget=Budget(gigabytes=0.1))
    assert 0.9e8 < machine.bytes < 1.5e8


def test_an_allocation_that_would_not_fit_is_never_made(machine):
    with pytest.raises(TooLarge, match="more memory"):
        analyze(
            Bandit.bernoulli([0.5] * 300), P.Greedy(opening="none"), 3, budget=Budget(600, 0.05)
        )


def test_a_law_that_is_asked_for_later_has_the_same_budget(machine):
    result, paths = analyze(TWO, "ucb1", 30, budget=1), tree(TWO, "uniform", 4, budget=1)
    machine.seconds = 1000
    assert result.total_reward.mean > 0
    for source in (result, paths):
        with pytest.raises(TooLarge, match="more time"):
            source.law(machine.slow)
    assert machine.seconds < 1003


def test_an_enclosing_budget_binds_and_its_stop_keeps_its_type(machine):
    def job():
        with Budget(1).enforced(), Budget(100).enforced(), users_code("A function"):
            machine.seconds = 2
            budget.checkpoint()

    with pytest.raises(TooLarge, match=r"^This job needs more time, and the budget is 1 s"):
        job()
    budget.checkpoint()


def test_code_without_checkpoints_can_be_interrupted(machine):
    def job():
        with Budget(1).enforced("Print less.", interrupt=True):
            machine.seconds = 2
            for _ in range(1000):
                threading.Event().wait(0.01)

    with pytest.raises(TooLarge, match=r"more time.* Print less\. Raise"):
        job()


def test_a_sparse_policy_is_judged_by_the_states_that_it_reaches():
    assert analyze(Bandit.bernoulli([1, 0]), "greedy", 1500).pseudo_regret.mean == 1


def test_a_grid_counts_against_the_budget(machine):
    with pytest.raises(TooLarge):
        analyze_grid([[0.1, 0.2]] * 2, P.FromCounts(machine.slow), 30, budget=1)


def test_progress_rises_to_one(foreseen):
    shares = []
    analyze(TWO, "EpsilonGreedy(0.1)", 60, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


@pytest.mark.parametrize("horizon", [-1, 2.5, True, "T", 10**7, None])
def test_a_bad_horizon(horizon):
    with pytest.raises(InputError, match="horizon"):
        analyze(TWO, "ucb1", horizon)


def test_a_memory_that_stops_growing_is_not_taken_to_explode():
    window = P.WithMemory(lambda *_: [0.5, 0.5], lambda seen, *step: (*seen, step)[-3:], ())
    assert analyze(TWO, window, 12, budget=Budget(60, 1)).expected_counts == (6, 6)


def test_one_swelling_is_not_taken_for_geometric_growth(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(forecast, "thread_time", lambda: next(clock) / 100)
    foreseen = forecast.Forecast(Budget(), 3 * np.log1p(np.arange(201)), "", None)
    for t in range(1, 201):
        foreseen.round_done(t**3 * (1 + t % 10), may_explode=t % 10 in (1, 2, 3))
    assert foreseen.rounds_ahead() == 0


def test_a_tree_is_refused_before_the_policy_is_asked():
    with pytest.raises(TooLarge, match="analyze merges paths"):
        tree(TWO, lambda counts: pytest.fail("asked"), 600)


def test_compiled_code_is_not_loaded_into_a_small_budget():
    with Budget(600, 0.1).enforced():
        assert not sweep._compiling_pays(100)
    assert sweep._compiling_pays(100)


@pytest.mark.slow
def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "module.py").write_text(
        "from regret_exact.exact.compiling import kernel\n"
        "@kernel()\ndef double(x):\n    return 2 * x\n"
        "print(double(21))"
    )
    blocked = str(tmp_path / "__pycache__" / "cache")
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    environment = folders | {"PYTHONPATH": ":".join(sys.path)}
    command = [sys.executable, str(tmp_path / "module.py")]
    assert subprocess.check_output(command, env=environment) == b"42\n"


def test_rewards_too_large_for_floats():
    bandit = Bandit.finite([0, "1e310"], [[0.4, 0.6], [0.55, 0.45]])
    exact, bounds = (analyze(bandit, "ucb1", 5, arithmetic=x) for x in ("exact", "bounds"))
    assert exact.realized_regret.mean > Fraction(10**309)
    assert exact.realized_regret.variance in bounds.realized_regret.variance
    assert exact.rounds.regret[-1] in bounds.rounds.regret[-1]
