import math
from fractions import Fraction

import numpy as np
import pytest

from regret_exact import Bandit, InputError, TooLarge, analyze
from regret_exact.oracle import check_regret
from tests.oracle import simulators as sim
from tests.oracle.simulators import Simulator, changed

BANDIT = Bandit.bernoulli([0.6, 0.45])
POLICY = "EpsilonGreedy(0.1)"


@pytest.fixture(scope="module")
def finals():
    def regrets(self, arm, reward):
        self.pseudo += self.draw(0) - reward if arm else 0
        return self.pseudo, None

    settings = {"horizon": 10, "runs": 2000}
    log = Simulator(**settings).log()
    return {
        "pseudo": np.array(log["pseudo_regret"][9::10]),
        "realized": np.array(log["realized_regret"][9::10]),
        "draws": np.array(changed(Simulator, regrets=regrets)(**settings).finals("pseudo_regret")),
    }


@pytest.mark.parametrize("held", ["pseudo", "realized", "draws"])
@pytest.mark.parametrize("stated", ["pseudo", "realized", "draws"])
def test_each_definition_passes_as_itself_and_is_named_otherwise(finals, held, stated):
    report = check_regret(finals[held], BANDIT, POLICY, 10, definition=stated)
    assert report.verdict == ("passed" if held == stated else "failed")
    if held != stated:
        assert f"fits definition='{held}'" in str(report)
        third = "draws" in (held, stated)
        assert report.suspects == ("another benchmark" if third else "the other regret",)


def test_one_impossible_value_is_enough():
    report = check_regret([0.3, 0.31], BANDIT, "uniform", 10)
    assert report["values"].verdict == "failed"
    assert "0.31, at index 1; the nearest that can: 0.3 and 0.45" in report["values"].text
    assert report["frequencies"].verdict == "not made"


@pytest.mark.parametrize(
    ("change", "suspect"),
    [
        (lambda x: x.clip(0), "clipping"),
        (lambda x: x / 10, "another scale"),
        (lambda x: -x, "another scale"),
        (lambda x: 6 - x, "another benchmark"),
        (lambda x: 0 * x + x[0], "reused random numbers"),
        (lambda x: 0 * x + x.mean(), "reused random numbers"),
        (lambda x: np.tile(x[:20], 100), "reused random numbers"),
        (lambda x: x[x.round() != 1], "coding error"),
    ],
)
def test_faults(finals, change, suspect):
    report = check_regret(change(finals["realized"]), BANDIT, POLICY, 10, definition="realized")
    assert (report.verdict, report.suspects) == ("failed", (suspect,)), report


def test_a_round_too_few():
    sample = Simulator(horizon=9, runs=2000).finals("realized_regret")
    assert "horizon of 9" in str(check_regret(sample, BANDIT, POLICY, 10, definition="realized"))


def test_another_convention():
    agent = changed(sim.Opening, leaders=lambda s, x: s.evenly([x.index(max(x))]))
    sample = Simulator(agent, horizon=6, runs=2000).finals("pseudo_regret")
    assert "ties='first'" in str(check_regret(sample, BANDIT, "greedy", 6))


@pytest.mark.parametrize(
    "convert", [lambda x: x.round(1), lambda x: x.astype(np.float32), lambda x: map(Fraction, x)]
)
def test_values_are_compared_to_their_own_precision(finals, convert):
    check_regret(convert(finals["pseudo"]), BANDIT, POLICY, 10).assert_passed()


def test_a_small_sample_is_inconclusive_and_the_size_it_asks_for_passes(finals):
    report = check_regret(finals["pseudo"][:100], BANDIT, POLICY, 10)
    assert report.verdict == "inconclusive"
    needed = int(report["frequencies"].text.split()[-2].replace(",", ""))
    assert check_regret(finals["pseudo"][:needed], BANDIT, POLICY, 10).verdict == "passed"
    assert check_regret(finals["pseudo"][: needed - 1], BANDIT, POLICY, 10).verdict != "passed"


def test_values_too_coarse_to_tell_apart_are_inconclusive():
    report = check_regret([0] * 2000, BANDIT, "uniform", 3)
    assert (report.verdict, "more digits" in str(report)) == ("inconclusive", True)


def test_a_law_with_one_value():
    assert check_regret([0.75] * 200, BANDIT, "RoundRobin", 10).verdict == "passed"
    assert check_regret([0.75] * 5, BANDIT, "RoundRobin", 10).verdict == "inconclusive"
    assert check_regret([0] * 200, Bandit.bernoulli([0.5, 0.5]), "ucb1", 4).verdict == "passed"


@pytest.mark.parametrize("regrets", [[], [math.nan], [[1, 2]], ["x"], 3, [None], [10**400]])
def test_bad_samples(regrets):
    with pytest.raises(InputError, match="regrets must"):
        check_regret(regrets, BANDIT, POLICY, 10)


def test_refusals():
    with pytest.raises(InputError, match="numbers as means"):
        check_regret([0], Bandit.bernoulli(["p", "q"]), POLICY, 2)
    with pytest.raises(TooLarge):
        check_regret([0], BANDIT, "thompson", 5000)


def test_a_departure_that_split_ties_could_cause_is_no_failure():
    law = analyze(BANDIT, "greedy", 6).pseudo_regret
    values, counts = (
        np.array(list(law.pmf), float),
        np.array(list(law.pmf.values()), float) * 200_000,
    )
    for moved, verdict in ((0, "passed"), (0.01, "inconclusive"), (0.05, "failed")):
        shift = np.zeros(len(counts))
        shift[:2] = -200_000 * moved, 200_000 * moved
        sample = np.repeat(values, np.rint(counts + shift).astype(int))
        assert check_regret(sample, BANDIT, "greedy", 6).verdict == verdict
