from itertools import combinations, product

import pytest

from regret_exact import InputError, TooLarge
from regret_exact import policies as p
from regret_exact.oracle import distinguish
from regret_exact.oracle.histories import distinction

POLICIES = [
    p.Greedy(),
    p.Greedy(ties="first"),
    p.UCB1(),
    p.UCB1(c=3),
    p.KLUCB(),
    p.RoundRobin(),
    p.ExploreThenCommit(1),
    p.ExploreThenCommit(2),
    p.Thompson(),
    p.RandomizedPlayTheWinner(),
    p.PlayTheWinner(),
    p.Uniform(),
]


def first_difference(a, b, horizon):
    """By brute force, with nothing merged."""
    level = [()]
    for played in range(horizon):
        answers = [(h, a.probabilities(h, 2), b.probabilities(h, 2)) for h in level]
        if any(x != y for _, x, y in answers):
            return played
        level = [(*h, s) for h, x, _ in answers for s in product([0, 1], repeat=2) if x[s[0]]]
    return None


def test_the_history_is_reachable_and_none_is_shorter():
    for a, b in combinations(POLICIES, 2):
        found = distinguish(a, b, 2, horizon=7)
        assert (len(found.history) if found else None) == first_difference(a, b, 7)
        if found:
            history = found.history
            assert found.probabilities == (a.probabilities(history), b.probabilities(history))
            assert found.probabilities[0] != found.probabilities[1]
            assert all(a.probabilities(history[:t])[arm] for t, (arm, _) in enumerate(history))


def test_three_arms_are_tried_too():
    found = distinguish("ucb1", "UCB1(clock='round')")
    assert (found.history.arms, len(found.history)) == (3, 4)
    assert "they differ in round 5, with 3 arms" in repr(found)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (p.EpsilonGreedy(0), p.Greedy()),
        (p.UCB1(opening="random"), p.UCB1(opening="none")),
        (p.Exp3(1), p.Uniform()),
        (p.Schedule([0, 1]), lambda counts: counts.round - 1),
        ("Fixed([x, 1 - x])", "Fixed([x, 1 - x])"),
    ],
)
def test_equal_policies_say_how_far_they_were_compared(a, b, monkeypatch):
    monkeypatch.setattr(distinction, "DEFAULT_WORK", 1000)
    found = distinguish(a, b)
    assert (bool(found), found.history) == (False, None)
    assert f"no difference up to round {found.rounds[2]} with 2 arms" in repr(found)
    assert found.rounds[2] >= 2


def test_enclosures_and_symbols_are_told_apart():
    assert len(distinguish(p.Softmax(1), p.Softmax("1.00000000000000000001")).history) == 2
    assert len(distinguish("EpsilonGreedy(x)", "greedy").history) == 2


def test_other_rewards():
    def by_wins(history):
        return int(sum(reward > 0 for _, reward in history) == sum(r for _, r in history))

    assert not distinguish(by_wins, p.Fixed([0, 1]), horizon=5)
    assert distinguish(by_wins, p.Fixed([0, 1]), rewards=[0, 0.5]).history == ((1, 0.5),)


def test_refusals(monkeypatch):
    monkeypatch.setattr(distinction, "MAX_WORK", 100)
    with pytest.raises(TooLarge, match="agree up to round"):
        distinguish("uniform", "uniform", horizon=50)
    with pytest.raises(InputError, match="Pass horizon"):
        distinguish("bayes-optimal", "greedy")
