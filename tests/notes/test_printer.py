from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regret_exact import Enclosure
from regret_exact.exact.gate import exact
from regret_exact.formulas.exactly import number
from regret_exact.notes.arithmetic import added, chain, minus, times
from regret_exact.notes.blocks import Equation, Link
from regret_exact.notes.document import Document
from regret_exact.notes.lines import broken
from regret_exact.notes.printer import Printer
from tests.notes.reading import evaluate, formulas


def following(*means, **options):
    return Printer(**options).following(map(number, means))


@pytest.mark.parametrize(
    ("means", "options", "value", "tex"),
    [
        (["0.60", "0.45"], {}, "3/10", "0.30"),
        (["0.60", "0.4"], {}, "3/10", "0.3"),
        (["60%", "45%"], {}, "2", "2.00"),
        (["0.60", "0.45"], {}, "0", "0"),
        (["0.60", "0.45"], {}, "1/8", "0.125"),
        (["0.60", "0.45"], {}, "-1/3", r"-\frac{1}{3}"),
        (["0.60", "0.45"], {}, "10000/30001", "0.333322"),
        (["0.60", "0.45"], {}, "1/30000001", r"3.33333\times10^{-8}"),
        (["0.60", "0.45"], {}, "50000001/400000001", "0.125000"),
        (["5", "4.5"], {}, "10", "10"),
        (["3/5", "1/2"], {}, "1/10", r"\frac{1}{10}"),
        (["0.60"], {"numbers": "fractions"}, "3/10", r"\frac{3}{10}"),
        (["3/5"], {"numbers": "decimals", "digits": 3}, "2/3", "0.667"),
        (["0.60"], {"decimal_comma": True}, "3/10", "0{,}30"),
    ],
)
def test_computed_values(means, options, value, tex):
    assert following(*means, **options).number(Fraction(value)).tex == tex


@pytest.mark.parametrize(
    ("typed", "tex"),
    [
        ("0.600", "0.600"),
        ("6/10", r"\frac{6}{10}"),
        ("p - d", "p-d"),
        ("1 - p", "1-p"),
        ("mu_1 - 2*delta", r"\mu_1-2\delta"),
        ("θ*x12^10", r"x_{12}^{10}\theta"),
        ("rate_of_cure", r"\mathit{rate\_of\_cure}"),
    ],
)
def test_inputs(typed, tex):
    assert following(typed).given(number(typed)).tex == tex


def test_order_zeros_and_brackets():
    b, zero, a = (Printer().given(exact(x)) for x in ("2", "0", "-0.50"))
    assert added([b, zero, a]).tex == "2+0+(-0.50)"
    assert added([a, minus(b, a)]).tex == "-0.50+(2-(-0.50))"
    assert times(a, a).tex == "(-0.50)(-0.50)"


def test_no_equals_sign_after_a_rounding():
    printer = Printer("decimals")
    third = printer.number(Fraction(1, 3))
    steps = chain(printer.given(exact("1/3")), third, added([third, printer.number(0)])).links
    assert steps[-1].relation == "="
    steps = chain(Printer().number(Fraction(1, 3)), added([third, printer.number(0)]), third).links
    assert [step.relation for step in steps] == [r"\approx", r"\approx"]


@given(st.fractions(), st.integers(-60, 60), st.sampled_from(["auto", "fractions", "decimals"]))
def test_a_term_is_what_it_prints(value, power, numbers):
    value *= Fraction(10) ** power
    term = following("0.60", numbers=numbers).number(value)
    assert evaluate(term.tex, {}) == term.value
    assert abs(term.value - value) <= abs(value) * Fraction(5, 10**6)


@given(st.fractions(), st.fractions(0, 1))
def test_intervals_are_rounded_outwards(lower, width):
    ends = Printer().interval(Enclosure(lower, lower + width))[1:-1].split(",")
    assert evaluate(ends[0], {}) <= lower <= lower + width <= evaluate(ends[1], {})


def test_an_enclosure_gives_only_the_digits_that_it_supports():
    assert Printer().number(Enclosure(Fraction("0.12341"), Fraction("0.12348"))).tex == "0.123"


def test_a_long_sum_is_broken_and_loses_nothing():
    terms = "+".join(["(0.60-0.45)"] * 40)
    equation = Equation("x", [Link(terms), Link("6")])
    rows = broken(equation, 32).lines
    assert len(rows) > 5
    assert all(row.right.count("(") == row.right.count(")") for row in rows)
    assert formulas(Document("", [equation]).latex()) == [f"x={terms}=6"]
