import numpy as np
import pytest

from regret_exact.exact.arrays import ragged_range
from regret_exact.policies.scores import contested_states
from regret_exact.policies.scores_compiled import contested_rows


@pytest.mark.parametrize("contest", [contested_states, contested_rows])
@pytest.mark.parametrize("arms", [1, 2, 4])
@pytest.mark.parametrize("rises", [False, True])
def test_a_contest_marks_each_arm_that_no_other_surely_beats(contest, arms, rises):
    random = np.random.default_rng(arms)
    lower = random.choice([-np.inf, np.inf, *range(12)], 90)
    lower = np.sort(lower.reshape(3, -1)).ravel() if rises else lower
    upper = lower + random.choice([0, 0.5, 2], 90) * (not rises) + rises
    where, lengths = random.integers(0, 60, (arms, 200)), random.integers(1, 30, 200)
    (rows, offsets, spans, choices), marks = contest(lower, upper, where, lengths)
    assert np.array_equal(ragged_range(offsets, spans), ragged_range(0 * lengths, lengths))
    records = where[:, np.repeat(rows, spans)]
    records[-1] += ragged_range(offsets, spans)
    found = marks[:, np.repeat(choices, spans)]
    unbeaten = upper[records] >= lower[records].max(axis=0)
    assert (found >= unbeaten).all()
    assert np.array_equal(found.sum(axis=0) > 1, unbeaten.sum(axis=0) > 1)
