"""Seeded inputs: noise must never be fatal, and generated arithmetic must be judged rightly."""

import itertools
import random
from fractions import Fraction

import pytest

from regret_exact.documents.tex import words
from regret_exact.exact.errors import InputError

OPERANDS = r"0 1 2 12 0.5 1,000 0{,}5 1e-3 x e i t T K E P \pi \mu \mu^* \mu_A \Delta_B R_T"
JOINTS = r"= = = = + + - { } { } ( ) ^ _ \frac \sum_{i=1}^3 \mathbb{E} \bar \mathbf \text"
RARE = r"""\text{a} \begin{aligned} \end{aligned} \begin{cases} \end \not \overset \underbrace
    \def\x \x \newcommand{\y}[1] #1 \y \let \label \input \section \verb \iffalse
    % $$ \[ \] ` <!-- --> \ ٣ ²"""
VOCABULARY = [*words._WORDS, *OPERANDS.split() * 3, *JOINTS.split() * 4, *RARE.split()]
VOCABULARY += ["\n", "\n\n", " ", "\x1b"]


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.txt"])
@pytest.mark.parametrize("count", [60, pytest.param(2500, marks=pytest.mark.slow)])
def test_noise_is_never_fatal(checked, name, count):
    generator, links = random.Random(count), 0
    for _ in range(count):
        formulas = (
            " ".join(generator.choices(VOCABULARY, k=generator.randint(1, 4))) for _ in range(12)
        )
        shapes = itertools.cycle(["$ {}={} $", "$$ {}={} $$"])
        text = "A bandit.\n\n" + "\n\n".join(map(str.format, shapes, formulas, formulas))
        try:
            report = checked(text, name)
        except InputError as error:
            if "without end" not in str(error):
                raise
        else:
            links += len(report.findings)
            assert report.text(skipped=True).replace("\n", "").isprintable()
    assert links > count


def expression(generator, depth):
    """TeX, its value, and whether it needs brackets as a factor."""
    if not depth:
        whole, part = generator.randint(0, 99), generator.randint(0, 99)
        if generator.random() < 0.5:
            return str(whole), Fraction(whole), False
        point = generator.choice([".", "{,}"])
        return f"{whole}{point}{part:02}", whole + Fraction(part, 100), False
    (a, x, open_a), (b, y, open_b) = (
        expression(generator, generator.randrange(depth)) for _ in "ab"
    )
    left, right = generator.choice(["()", "[]", (r"\left(", r"\right)"), (r"\bigl\{", r"\bigr\}")])
    closed_a, closed_b = (left + t + right if o else t for t, o in ((a, open_a), (b, open_b)))
    space = generator.choice(["", " ", r"\,", "\n"])
    options = [
        (f"{a}{space}+{b}", x + y, True),
        (f"{a}-{space}{closed_b}", x - y, True),
        (f"-{closed_a}", -x, True),
        (rf"{closed_a}\cdot{space}{closed_b}", x * y, True),
        (rf"{closed_a}{space}\left({b}\right)", x * y, True),
        (f"({a})^2", x**2, False),
        (rf"\left|{a}\right|", abs(x), False),
        (rf"\max({a}, {b})", max(x, y), False),
        (rf"\sum_{{k=1}}^3 ({a})", 3 * x, True),
    ]
    if y:
        options += [(rf"\frac{{{a}}}{{{b}}}", x / y, False), (f"{closed_a}/({b})", x / y, True)]
    return generator.choice(options)


@pytest.mark.parametrize("count", [150, pytest.param(4000, marks=pytest.mark.slow)])
def test_generated_arithmetic(checked, count):
    generator = random.Random(count)
    cases = [expression(generator, 4)[:2] for _ in range(count)]

    def findings(error):
        sides = ((tex, value + error * (1 + abs(value))) for tex, value in cases)
        text = "\n\n".join(
            rf"\[{tex}=\frac{{{x.numerator}}}{{{x.denominator}}}\]" for tex, x in sides
        )
        return checked(text, strict=True).findings

    for error, verdict in [(0, "exact"), (Fraction(1, 997), "wrong")]:
        found = findings(error)
        assert len(found) == count
        assert [x for x in found if x.verdict != verdict] == []
