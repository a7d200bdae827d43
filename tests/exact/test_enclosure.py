from fractions import Fraction as F

import pytest
from hypothesis import given

from regret_exact import Enclosure, InputError
from regret_exact.exact.formatting import json_value
from tests.exact.test_formatting import FRACTIONS
from tests.formulas.reference import mp, real


@given(FRACTIONS, FRACTIONS, FRACTIONS, FRACTIONS)
def test_enclosures_keep_their_promise(x, y, a, b):
    left, right = Enclosure(min(x, a), max(x, a)), Enclosure(min(y, b), max(y, b))
    assert x + y in left + right
    assert x - y in left - right
    assert x * y in left * right
    assert 0 in right or x / y in left / right
    stored = json_value(left)
    assert left in Enclosure(F(stored["lower"]), F(stored["upper"]))


def test_enclosures_read_floats_as_the_gate_does():
    assert Enclosure.of(3) * 0.1 - 0.1 == Enclosure.of("1/5")
    assert 0.6 in Enclosure.of("3/5")
    assert 1 / 3 in Enclosure(F(3, 10), F(4, 10))
    with pytest.raises(InputError, match="probably rounded"):
        Enclosure.of(3) * (1 / 3)


def test_the_exponential_of_an_enclosure_holds_the_truth():
    found = Enclosure.of(358).exp()
    assert real(found.lower) < mp.exp(358) < real(found.upper)
    assert Enclosure.of(0).exp() == Enclosure.of(1)
    assert Enclosure.of(-(10**9)).exp().lower == 0 < Enclosure.of(-(10**9)).exp().upper
