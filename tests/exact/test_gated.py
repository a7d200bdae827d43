import math
from fractions import Fraction as F

import pytest

from regret_exact import Bandit, InputError, analyze

BANDIT = Bandit.bernoulli([0.60, 0.45])


@pytest.mark.parametrize(
    "event",
    [
        lambda x: x <= 0.15,
        lambda x: 0.15 >= x,  # noqa: SIM300
        lambda x: x == 0.15,
        lambda x: x in (0.15, 0.2),
        lambda x: 3 * x - 0.45 <= 0,
        lambda x: abs(0.1 - x) <= 0.05,
        lambda x: x < math.sqrt(0.05),
    ],
)
def test_a_float_in_an_event_is_the_decimal_that_was_typed(event):
    law = analyze(BANDIT, "ucb1", 3).pseudo_regret
    assert law.probability(event) == law.expectation(event) == law.cdf(0.15) == F(23, 40)


def test_a_set_of_floats_is_refused_where_it_would_miss_a_value():
    law = analyze(BANDIT, "ucb1", 3).pseudo_regret
    for event in (lambda x: x in {0.15, 7}, lambda x: {0.3: 1}.get(2 * x, 0)):
        with pytest.raises(InputError, match="Use a tuple"):
            law.expectation(event)
    for event in (lambda x: x in {F(3, 20)}, lambda x: {F(3, 20): 1, F(3, 10): 0}[x]):
        assert law.probability(event) == F(23, 40)
    assert law.probability(lambda x: x in {0.25, 0.7}) == 0


def test_floats_meet_counts_and_sample_means_exactly():
    result = analyze(BANDIT, "uniform", 3)
    assert result.count("A").probability(lambda n: n * 0.1 <= 0.3) == 1
    assert result.joint_counts.probability(lambda pulls: pulls[0] * 0.1 == 0.3) == F(1, 8)
    assert result.count("A").map(lambda n: n / 3).values == (0, F(1, 3), F(2, 3), 1)
    assert {type(x) for x in result.count("A").map(lambda n: n + 1).values} == {int}
    five = analyze(BANDIT, "Fixed([1, 0])", 5).law(lambda counts: counts.means[0] <= 0.6)
    assert five.mean == analyze(BANDIT, "Fixed([1, 0])", 5).total_reward.cdf(3)
    with pytest.raises(InputError, match="probably rounded"):
        result.count("A").probability(lambda n: n / 3 <= 1 / 3)
