"""The readings of a formula, against mpmath and one another."""

import random
from fractions import Fraction as F

import numpy as np
import pytest

from regret_exact.exact.errors import Undefined
from regret_exact.formulas.balls import ball, enclose
from regret_exact.formulas.exactly import enclosed, exact_value
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.intervals import bounds
from regret_exact.formulas.tree import Call, arm_of
from tests.formulas.reference import kl, mp, real


def unit(x):
    return 1 / (2 + x * x)


SHAPES = {
    "{} + {}": lambda a, b: a + b,
    "{} - {}": lambda a, b: a - b,
    "{} * {}": lambda a, b: a * b,
    "{} / {}": lambda a, b: a / b,
    "{}^3 - {}^-2": lambda a, b: a**3 - b**-2,
    "abs({})^(1/(2 + {}^2))": lambda a, b: abs(a) ** unit(b),
    "sqrt({})": mp.sqrt,
    "exp(min({}, 5))": lambda a: mp.exp(min(a, 5)),
    "ln({})": mp.log,
    "log2({}) * pi": lambda a: mp.log(a, 2) * mp.pi,
    "max({}, {})": max,
    "floor({} + 1/997) + ceil({} + 1/997)": lambda a, b: (
        mp.floor(a + mp.one / 997) + mp.ceil(b + mp.one / 997)
    ),
    "if({} < 1/997 or not {} >= 1/997, {}, 1)": lambda a, b, c: c if min(a, b) * 997 < 1 else 1,
    "kl(1/(2 + {}^2), 1/(2 + {}^2))": lambda a, b: kl(unit(a), unit(b)),
    "normal_cdf(max(-50, min({}, 50)))": lambda a: mp.ncdf(max(-50, min(a, 50))),
    "normal_quantile(1/(2 + {}^2))": lambda a: mp.sqrt(2) * mp.erfinv(2 * unit(a) - 1),
}


def random_formula(rng, depth, point):
    """Text, and its value by mpmath: None if any part is undefined or too near 0 to be sure."""
    if not depth or rng.random() < 0.15:
        leaf = rng.choice(["x", "y", "2", "0.35", "7", "1.5"])
        return leaf, real(F(point.get(leaf, leaf)))
    shape = rng.choice(list(SHAPES))
    texts, values = zip(*(random_formula(rng, depth - 1, point) for _ in range(shape.count("{}"))))
    text = shape.format(*(f"({x})" for x in texts))
    if any(x is None or not 1e-20 < abs(x) < 1e20 for x in values):
        return text, None
    result = SHAPES[shape](*values)
    return text, None if isinstance(result, mp.mpc) else mp.mpf(result)


def test_random_formulas_agree_with_mpmath_in_every_reading():
    rng, compared, tight = random.Random(1), 0, 0
    for _ in range(350):
        point = {"x": rng.randint(1, 40), "y": F(rng.randint(-99, 99), 13)}
        text, truth = random_formula(rng, 3, point)
        if truth is None:
            continue
        formula, slack = parse(text), abs(truth) * 1e-70 + 1e-80
        for found in (enclosed(exact_value(formula, point)), enclose(formula, point)):
            assert real(found.lower) - slack <= truth <= real(found.upper) + slack, text
            assert real(found.width) <= 1e-40 * (1 + abs(truth)), text
        ends = bounds(formula, point | {"x": np.array(point["x"])})
        assert ends.unknown or ends.lower - slack <= truth <= ends.upper + slack, text
        compared, tight = compared + 1, tight + (ends.upper - ends.lower < 1e-8 * (1 + abs(truth)))
    assert tight > 0.95 * compared > 200


@pytest.mark.parametrize(
    "text",
    [
        *("x/x", "ln(x)", "sqrt(x - 1)", "0*(1/x)", "max(1, 1/x)", "1/x > 0", "x^-1", "(1/x)^0"),
        *("(x - 1)^0.5", "kl(1/2, x)", "kl(x, 2)", "kl_upper(x - 1, 1)", "normal_quantile(x)"),
        *("beta_quantile(1/2, x, 1)", "binomial(x - 1, 1)", "if(1/x > 0, 1, 1)", "x^(1/x)"),
        *("exp(1/x)", "normal_cdf(1/x)", "abs(1/x)", "min(x for i in arms if x > 0)"),
    ],
)
def test_an_undefined_value_is_never_a_number(text):
    formula = parse(text)
    assert bounds(formula, {"x": np.zeros(3, int)}, "AB").unknown.all()
    assert bounds(formula, {"x": np.zeros(3000, int)}, "AB").unknown.all()
    assert not ball(formula, {"x": 0}, "AB").is_finite()
    with pytest.raises(Undefined):
        enclose(formula, {"x": 0}, "AB")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(1/gap(i) for i in arms if gap(i) > 0)", 6),
        ("min(gap(i) for i in arms if gap(i) > 0)", F(1, 4)),
        ("max(-gap(i) for i in arms if i != A)", F(-1, 4)),
        ("sum(max(gap(j) - gap(i) for j in arms) for i in arms)", F(3, 4)),
        ('gap(b) + gap("drug 3")', F(3, 4)),
    ],
)
def test_over_the_arms(text, expected):
    arms, gaps = ["A", "B", "drug 3"], [F(0), F(1, 2), F(1, 4)]

    def scope(node):
        return gaps[arm_of(node.arguments[0], arms)] if isinstance(node, Call) else None

    formula = parse(text)
    assert exact_value(formula, scope, arms) == expected
    assert expected in enclose(formula, scope, arms)
    assert bounds(formula, scope, arms).middle == expected
