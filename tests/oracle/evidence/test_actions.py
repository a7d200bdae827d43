from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from regret_exact import policies as p
from regret_exact.oracle.evidence.actions import ActionTest, log_evidence
from regret_exact.oracle.evidence.cells import cells_for
from regret_exact.oracle.reference.runs import Reference
from regret_exact.policies.setting import Setting


def gathered(policy, arms, rewards, lengths):
    reference = Reference(policy, Setting(("A", "B"), None, (Fraction(0), Fraction(1))))
    test = ActionTest("AB")
    for _, decisions in reference.along(arms, rewards, lengths):
        test.add(decisions)
    return test


@pytest.mark.parametrize("first", [1e-7, 0.01, 0.5, 0.9])
def test_the_evidence_has_mean_at_most_one_when_probabilities_follow_the_past(first):
    mean = 0
    for path in product([0, 1], repeat=8):
        chances = np.array([first, *(0.97 if before else first for before in path[:-1])])
        totals = [8, sum(path), chances.sum(), (chances * (1 - chances)).sum()]
        evidence = np.exp(log_evidence(*np.array(totals)[:, None])[0])
        mean += np.where(path, chances, 1 - chances).prod() * evidence
    assert 0.3 < mean <= 1


def test_a_departure_names_the_cell_and_its_counts():
    test = gathered(p.Fixed([0.5, 0.5]), [0] * 150 + [1] * 50, [0] * 200, [1] * 200)
    assert str(test.departure(1e-3)) == (
        "arm A was chosen in 150 of 200 cases (0.750), where the policy gives 100.0 (0.500)"
    )
    assert test.departure(1e-12) is None


@pytest.mark.parametrize("arms", [2, 3, 10])
def test_the_grids_count_what_each_cell_describes(arms):
    rng, labels = np.random.default_rng(arms), tuple("ABCDEFGHIJ"[:arms])
    reference = Reference(p.EpsilonGreedy(0.3), Setting(labels, None, (Fraction(0), Fraction(1))))
    steps = rng.integers(arms, size=600), rng.integers(2, size=600), [30] * 20
    ((_, decisions),) = reference.along(*steps)
    cells, chances = cells_for(labels), decisions.probabilities
    totals, chosen = cells.totals(decisions), np.arange(arms)[:, None] == decisions.chosen
    assert cells.weights.sum() == pytest.approx(1)
    for number in [*range(400), *np.flatnonzero(totals[0])]:
        inside = decisions.random & (chances > 0)
        for feature, value in cells[number].values.items():
            inside &= feature.of(decisions) == value
        terms = inside, chosen, chances, chances * (1 - chances)
        assert totals[:, number] == pytest.approx([term[inside].sum() for term in terms])


def test_errors_that_cancel_on_average_are_found():
    alternating = gathered(p.Uniform(), [0, 1] * 100, [0] * 200, [200])
    assert alternating.departure(1e-6)


def test_a_few_very_unlikely_choices_are_enough():
    assert gathered(p.Fixed([0.99999, 0.00001]), [1, 1, 1], [0] * 3, [3]).departure(1e-6)
    assert not gathered(p.Fixed([0.999, 0.001]), [1], [0], [1]).departure(1e-6)


def test_choices_that_are_certain_or_near_ties_are_left_out():
    test = gathered(p.Greedy(), [0, 1, 0, 1, 0], [1, 0, 0, 1, 0], [5])
    assert (test.decisions, test.detectable(0.05)) == (0, None)


@pytest.mark.parametrize("chances", [[0.5] * 10, [0.02] * 10, [0.9, 0.1] * 5, [0.99, 0.3] * 5])
def test_the_evidence_has_a_mean_of_at_most_one_over_every_outcome(chances):
    p, chosen = np.array(chances), np.arange(1024)[:, None] >> np.arange(10) & 1
    totals = np.broadcast_arrays(10.0, chosen.sum(axis=1), p.sum(), p @ (1 - p))
    assert np.where(chosen, p, 1 - p).prod(axis=1) @ np.exp(log_evidence(*totals)) <= 1
