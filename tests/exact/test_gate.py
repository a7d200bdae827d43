from decimal import Decimal
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from regret_exact import Distribution, InputError
from regret_exact.exact.formatting import exact_text
from regret_exact.exact.gate import exact
from regret_exact.formulas.exactly import number


@pytest.mark.parametrize(
    "value",
    [
        *(0.6, "0.60", " 3 / 5 ", "60%", "60 %", "0,6", "+.6", "6E-1", "1 - 2/5", "−(−0.6)"),
        *(Decimal("0.6"), F(3, 5), np.float32(0.6), np.float64(0.6), np.array(0.6)),
        *(sympy.Rational(3, 5), sympy.Float(0.6)),
    ],
)
def test_every_spelling_of_three_fifths(value):
    assert number(value) == F(3, 5)
    assert isinstance(number(value), F)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (1 / 3, '"1/3"'),
        (np.float32(1 / 3), '"1/3"'),
        (0.1 + 0.2, '"3/10"'),
        (2**0.5, r'"sqrt\(2\)"'),
        (np.log(10), r'"ln\(10\)"'),
        (0.7**0.3, "to use these digits"),
        (sympy.Float("0.6000000000000000000001", 30), "rounded"),
        (sympy.Symbol("p") * (1 / 3), '"1/3"'),
        ("sqrt(2)", "irrational"),
        ("two arms", "polynomial"),
        ("60 percent", "polynomial"),
        ("1_000", "cannot stand"),
        (float("nan"), "finite"),
        ("-inf", "finite"),
        (sympy.oo, "polynomial"),
        (sympy.sqrt(2), "polynomial"),
        (sympy.Symbol("N"), "SymPy"),
        *((name, "SymPy") for name in ("E", "N", "lambda", "beta", "2*I")),
        ("1,234", "ambiguous"),
        ("1/0", "zero"),
        ("1e999999999", "exponent"),
        ("9**9**9", "exponent"),
        ("((9**64)**64)**640", "exponent"),
        ("(a+b+c+d+f+g)**60", "too large"),
        ("-" * 400 + "p", "nested"),
        ("1/p", "polynomial"),
        ("p # q", "polynomial"),
        ("open('x')", "polynomial"),
        ("0x10", "cannot stand"),
        ("1" * 300_000, "limit"),
        (None, "number"),
        (1j, "number"),
    ],
    ids=lambda x: str(x)[:20],
)
def test_refusals(value, message):
    with pytest.raises(InputError, match=message):
        number(value)


@settings(max_examples=500)
@given(st.text(max_size=20) | st.text("0123456789.,eE+-*/^()% pq_j", max_size=14) | st.floats())
def test_any_input_gives_a_number_that_reads_back_or_a_message(value):
    try:
        found = number(value)
    except InputError as error:
        assert str(error).replace("\n    ", "").isprintable()  # noqa: PT017
    else:
        assert number(exact_text(found)) == found


def test_options_for_printing_do_not_open_the_gate():
    with np.printoptions(legacy="1.13"), mpmath.workdps(5):
        for third in (np.float64(1 / 3), np.float32(1 / 3), mpmath.mpf(1) / 3):
            with pytest.raises(InputError, match="probably rounded"):
                exact(third)


def test_fractions_of_numpy_integers_cannot_overflow():
    value = F(np.int64(61), 100)
    assert exact(value) ** 40 == Distribution.of({value: 1}).moment(40) == F(61, 100) ** 40
