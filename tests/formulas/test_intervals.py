from fractions import Fraction as F

import numpy as np
import pytest

from regret_exact.exact.reals.intervals import Intervals
from regret_exact.formulas.balls import enclose
from regret_exact.formulas.functions import FUNCTIONS
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.intervals import bounds
from regret_exact.formulas.tree import Name, call


def test_conditions_guard_their_branches_and_have_three_values():
    n = np.arange(4)
    guarded = bounds(parse("n > 0 and 2/n >= 1"), {"n": n})
    assert guarded.lower.tolist() == guarded.upper.tolist() == [0, 1, 1, 0]
    unsure = bounds(parse("if(x < 1, 5, 7)"), {"x": Intervals([0, 0, 1], [0.5, 2, 2])})
    assert (unsure.lower.tolist(), unsure.upper.tolist()) == ([5, 5, 7], [5, 7, 7])


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "pi"])
def test_wide_intervals_hold_the_value_at_each_point_inside(name):
    """This holds the readings of a new function to one another, with no further test."""
    rng, size = np.random.default_rng(0), 400
    count = 2 if FUNCTIONS[name].parameters == "..." else FUNCTIONS[name].parameters.count(",") + 1
    formula = call(name, *map(Name, "xyz"[:count]))
    pool = [0, 0, 1, 1, 2, 3, 7, 0.5, -1, -2.5, 1e-200, *rng.random(12), *rng.normal(0, 9, 4)]
    ends = np.sort(rng.choice(pool, (count, 3, size)), axis=1)
    ends[..., ::2] = ends[:, 1:2, ::2]
    found = bounds(formula, {x: Intervals(end[0], end[2]) for x, end in zip("xyz", ends)})
    known = np.flatnonzero(~found.unknown)[:24]
    assert len(known) > 5
    for entry in known:
        point = {x: F(end[1, entry]) for x, end in zip("xyz", ends)}
        inside = enclose(formula, point, bits=64)
        assert found.lower[entry] <= inside.upper, point
        assert inside.lower <= found.upper[entry], point


def test_tabulated_arrays_give_what_short_ones_give():
    formula = parse("S/n + sqrt(max(0, ln(T/(2n)))/n) + if(n > 3, n, S)")
    n = np.random.default_rng(0).integers(1, 60, 4000)
    long, short = (bounds(formula, {"n": x, "S": x // 3, "T": 60}) for x in (n, n[:50]))
    assert np.array_equal(long.lower[:50], short.lower)
    assert np.array_equal(long.upper[:50], short.upper)
