from fractions import Fraction as F

import pytest
import sympy

from regret_exact import Enclosure, InputError
from regret_exact.exact.errors import Undecided
from regret_exact.formulas.exactly import number
from tests.formulas.reference import value


@pytest.mark.parametrize(
    "text", ["9^9^9", "((9^64)^64)^640", "*".join(["9^300000"] * 99), "binomial(10^9, 10^8)"]
)
def test_huge_numbers_are_refused(text):
    with pytest.raises(InputError, match="too large"):
        value(text)


def test_polynomials_as_books_write_them():
    p, d, T, mu = sympy.symbols("p d T mu_1")
    assert number("2p(1 - d)^2") == (2 * p * (1 - d) ** 2).expand()
    assert number("T - mu_1/2") == T - mu / 2
    assert number("pd").is_Symbol
    assert number("1 - π") == 1 - sympy.Symbol("π")


def test_enclosures_decide_what_they_can():
    with pytest.raises(Undecided):
        value("x > 1/2", x=Enclosure(F(0), F(1)))
    assert value("sqrt(x) <= 2", x=Enclosure(F(0), F(1))) == 1
