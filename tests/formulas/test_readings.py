"""Each reading of a formula against mpmath, and the ties that must be found."""

import pickle
import random
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest

from regret_exact import Enclosure, InputError
from regret_exact.exact.errors import Undecided, Undefined
from regret_exact.exact.ordering import compare
from regret_exact.exact.reals import brackets
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.formulas.balls import ball, enclose
from regret_exact.formulas.exactly import enclosed, exact_value
from regret_exact.formulas.functions import FUNCTIONS
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.intervals import bounds
from regret_exact.formulas.tree import Call, Name, arm_of, call

mp = mpmath.mp.clone()
mp.prec = 400


def value(text, **scope):
    return exact_value(parse(text), scope)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def bisect(below, low, high):
    low, high = mp.mpf(low), mp.mpf(high)
    for _ in range(130):
        middle = (low + high) / 2
        low, high = (middle, high) if below(middle) else (low, middle)
    return low


def kl(p, q):
    return sum(a * mp.log(a / b) for a, b in [(p, q), (1 - p, 1 - q)] if a)


def kl_upper(p, level):
    return p if p == 1 or not level else bisect(lambda q: kl(p, q) < level, p, 1)


def beta_quantile(level, a, b):
    return bisect(lambda x: mp.betainc(a, b, 0, x, regularized=True) < level, 0, 1)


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
    ("text", "reference", "points"),
    [
        ("ln(x)", mp.log, lambda rng: np.append(np.exp(rng.uniform(-740, 709, 300)), [5e-324, 1])),
        ("x*x", lambda x: x * x, lambda rng: np.array([1e-200, 3e-160, 0.1])),
        ("ln(x)", mp.log, lambda rng: 1 + rng.uniform(-0.5, 1, 300) ** 5),
        ("exp(x)", mp.exp, lambda rng: np.append(rng.uniform(-760, 720, 300), [0, 358, 1e300])),
        ("exp(x)", mp.exp, lambda rng: rng.normal(size=300) ** 3),
        ("normal_cdf(x)", mp.ncdf, lambda rng: np.append(rng.uniform(-40, 10, 300), [0, 38])),
        ("x^0.3", lambda x: x ** real(F(3, 10)), lambda rng: np.append(rng.random(99) ** 99, 0)),
        (
            "x*x*x",
            lambda x: x**3,
            lambda rng: rng.normal(size=99) * 10.0 ** rng.integers(-200, 200, 99),
        ),
    ],
)
def test_series_enclose_the_truth_tightly(text, reference, points):
    x = points(np.random.default_rng(0))
    ends = bounds(parse(text), {"x": x})
    for point, lower, upper in zip(x.tolist(), ends.lower.tolist(), ends.upper.tolist()):
        truth = reference(mp.mpf(point))
        assert lower <= truth <= upper
        assert abs(truth) > 1e308 or upper - lower <= 1e-12 * abs(truth) + 1e-299


@pytest.mark.parametrize(
    ("text", "reference", "n", "wins"),
    [
        (
            "kl_upper(S/n, ln(50)/n)",
            lambda n, s: kl_upper(s / n, mp.log(50) / n),
            30,
            (0, 1, 29, 30),
        ),
        ("kl_upper(S/n, 40)", lambda n, s: kl_upper(s / n, 40), 2, (1,)),
        ("kl_upper(S/n, 1e-6)", lambda n, s: kl_upper(s / n, real(F("1e-6"))), 9, (4,)),
        (
            "beta_quantile(0.99, 1 + S, 1 + n - S)",
            lambda n, s: beta_quantile(real(F("0.99")), 1 + s, 1 + n - s),
            20,
            (0, 7, 20),
        ),
        (
            "beta_quantile(1/4, 0.1 + S, 1/2 + n - S)",
            lambda n, s: beta_quantile(0.25, real(F("0.1")) + s, 0.5 + n - s),
            3,
            (0, 3),
        ),
        ("binomial(n, S)", mp.binomial, 70, (0, 35, 71)),
    ],
)
def test_inverse_functions(text, reference, n, wins):
    formula = parse(text)
    ends = bounds(formula, {"n": n, "S": np.array(wins)})
    for s, lower, upper in zip(wins, ends.lower.tolist(), ends.upper.tolist()):
        truth, scope = reference(mp.mpf(n), mp.mpf(s)), {"n": n, "S": s}
        assert lower - 1e-36 <= truth <= mp.mpf(upper) + 1e-36
        assert upper - lower <= 1e-9 * upper
        for found in (enclosed(exact_value(formula, scope)), enclose(formula, scope)):
            assert abs(real(found.lower) - truth) + real(found.width) < 1e-36


@pytest.mark.parametrize(
    "tie",
    [
        "0 + 1/sqrt(1) = 1/2 + 1/sqrt(4)",
        "sqrt(8) = 2 sqrt(2)",
        "sqrt(ln(4)/2) = sqrt(ln(2))",
        "sqrt(2*ln(36)/8) = sqrt(ln(6)/2)",
        "sqrt(ln(6))^2 = ln(2) + ln(3)",
        "1/(1 + sqrt(2)) = sqrt(2) - 1",
        "log2(8) = 3 = floor(ln(1000)/ln(10))",
        "exp(-2 ln(10)) = 0.01",
        "ln(exp(pi)) = pi",
        "exp(1)/(exp(1) + exp(2)) + exp(2)/(exp(1) + exp(2)) = 1",
        "8^(2/3) = 4 = 2^sqrt(2) * 2^(2 - sqrt(2))",
        "min(1/4, sqrt(ln(9)/200)) = if(pi > 3, sqrt(ln(3))/10, 0)",
        "sqrt(10^40 * 1009^14) = 10^20 * 1009^7",
        "kl(1/2, 1/2) = 0 = kl(0, 0)",
        "normal_cdf(1) + normal_cdf(-1) = 1",
        "normal_quantile(0.025) = -normal_quantile(0.975)",
        "kl_upper(1/2, ln(5/4)) = 4/5 = kl_upper(0, ln(5))",
        "kl_upper(1/2, ln(2)) = 1/2 + sqrt(3)/4",
        "kl_upper(1/3, kl(1/3, 0.9)) = kl_upper(1/2, kl(1/2, 0.9))",
        "beta_quantile(1/2, 3, 3) = 1/2 = beta_quantile(11/16, 2, 3) = beta_quantile(3/4, 1, 2)",
        "beta_quantile(0.3, 2.5, 7) + beta_quantile(0.7, 7, 2.5) = 1",
    ],
)
def test_true_ties_are_found_and_near_ones_are_not(tie):
    assert value(tie) == 1
    assert value(tie + " + 1e-200") == 0


@pytest.mark.parametrize("shift", [-1e-6, 1e-6])
def test_a_wrong_guess_only_widens_the_bounds(shift, monkeypatch):
    for name in ("_kl_guess", "_beta_guess", "_normal_guess"):
        guess = getattr(brackets, name)
        monkeypatch.setattr(brackets, name, lambda *x, guess=guess: guess(*x) + shift)
    for text in ("kl_upper(1/3, 0.2)", "beta_quantile(0.9, 2, 5)", "normal_quantile(0.3)"):
        ends, truth = bounds(parse(text)), enclose(parse(text))
        assert ends.unknown or ends.lower < truth.lower < ends.upper


def test_what_cannot_be_decided_is_refused():
    with pytest.raises(Undecided, match="not provably equal"):
        value("ln(3 + 2 sqrt(2)) = 2 ln(1 + sqrt(2))")
    with pytest.raises(Undecided):
        value("x > 1/2", x=Enclosure(F(0), F(1)))
    assert value("sqrt(x) <= 2", x=Enclosure(F(0), F(1))) == 1


def test_bounds_within_exp_minus_a_million_of_one_are_ordered():
    low, high = value("kl_upper(1/2, 10^6)"), value("kl_upper(2/3, 10^6)")
    assert (compare(low, high), compare(high, F(1))) == (-1, -1)
    assert pickle.loads(pickle.dumps(mixed := low + value("sqrt(ln(6))*exp(pi)"))) == mixed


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


@pytest.mark.parametrize(
    "text", ["9^9^9", "((9^64)^64)^640", "*".join(["9^300000"] * 99), "binomial(10^9, 10^8)"]
)
def test_huge_numbers_are_refused(text):
    with pytest.raises(InputError, match="too large"):
        value(text)


def test_the_exponential_of_an_enclosure_holds_the_truth():
    found = Enclosure.of(358).exp()
    assert real(found.lower) < mp.exp(358) < real(found.upper)
    assert Enclosure.of(0).exp() == Enclosure.of(1)
    assert Enclosure.of(-(10**9)).exp().lower == 0 < Enclosure.of(-(10**9)).exp().upper
