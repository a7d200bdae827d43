from decimal import Decimal
from fractions import Fraction as F

import sympy
from hypothesis import given
from hypothesis import strategies as st

from regret_exact import Enclosure
from regret_exact.exact.formatting import decimal_text, describe, exact_text, fixed_text
from regret_exact.exact.gate import exact

FRACTIONS = st.fractions(-(10**6), 10**6) | st.builds(
    F, st.integers(-(9**99), 9**99), st.integers(1, 9**99)
)


def test_numbers_longer_than_python_will_print():
    huge = F(7**9000, 11**8000)
    assert exact(exact_text(huge)) == huge
    assert len(describe(huge)) < 70
    assert len(exact_text(sympy.Symbol("p") * huge)) > 15000


@given(FRACTIONS, st.integers(1, 30))
def test_decimals_are_correctly_rounded(value, digits):
    assert abs(F(fixed_text(value, digits)) - value) <= F(1, 2 * 10**digits)
    shown = Decimal(decimal_text(value, digits))
    assert abs(F(shown) - value) <= F(10) ** (shown.adjusted() - digits + 1) / 2
    assert ("=" in describe(value, digits)) <= (F(shown) == value)


def test_a_format_rounds_an_enclosure_outwards():
    ends = Enclosure(F(-1, 3), F(2, 3000))
    assert f"{ends:.3f} {ends:.1%} {ends:.1e}" == "[-0.334, 0.001] [-33.4%, 0.1%] [-3.4e-1, 6.7e-4]"
    assert f"{ends}" == repr(ends)
