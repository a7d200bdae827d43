"""Seeded variants of the author's own problem: the same story, with other numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd, lcm
from random import Random

from regret_exact.exact.errors import InputError
from regret_exact.exact.formatting import fixed_text
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Number
from regret_exact.model.allocation import Allocation
from regret_exact.model.bandit import Bandit
from regret_exact.model.path import Path
from regret_exact.notes.derivations import rivals
from regret_exact.notes.derivations.style import is_bernoulli
from regret_exact.notes.printer import typed_places
from regret_exact.notes.sheets.exercise import Exercise, Sheet
from regret_exact.notes.sheets.regrets import regret_exercise
from regret_exact.problems import CountsProblem, PolicyProblem, Problem
from regret_exact.problems.problem import Result, Single, singles, unsolved

LEEWAY = 3
"""How many steps beyond the author's own numbers a variant's may lie."""


def variant(problem: Problem, random: Random, sheet: Sheet) -> Exercise:
    """The arms keep their names and their order by mean, and the numbers their digits."""
    if problem.bandit.priors or any(unsolved(x).symbols for x in singles(problem)):
        raise InputError("Variants need a problem with numbers as its means, and no symbols.")
    bandit = _bandit(problem.bandit, random)
    subject = rivals({x.name or "": _solved(x, bandit, random) for x in singles(problem)})
    if isinstance(subject, Path):
        task = f"Find the pseudo-regret{' and the realized regret' * subject.has_rewards}."
    elif isinstance(subject, Mapping):
        task = "Which has the smallest expected pseudo-regret?"
    else:
        task = "Find the expected pseudo-regret."
    return regret_exercise(subject, sheet, task, problem.unit, is_drawn=False)


def _bandit(bandit: Bandit, random: Random) -> Bandit:
    if bandit.rewards is None or is_bernoulli(bandit):
        build = Bandit.from_means if bandit.rewards is None else Bandit.bernoulli
        return build(_nearby(bandit.means, random), bandit.arms)
    # Few moves keep the order of the means, and none at all is sure to.
    for moves in [2] * 20 + [0]:
        rows = [_shifted(arm.probabilities, random, moves) for arm in bandit.rewards]
        varied = Bandit.finite([arm.outcomes for arm in bandit.rewards], rows, bandit.arms)
        if _ranks(varied.means) == _ranks(bandit.means):
            break
    return varied


def _solved(problem: Single, bandit: Bandit, random: Random) -> Result:
    if isinstance(problem, PolicyProblem):
        return replace(problem, bandit=bandit).solve()
    if isinstance(problem, CountsProblem):
        given = problem.allocation
        counts = _shifted(given.expected_counts, random, 2 * len(bandit.arms))
        hidden = ["?" if arm == given.missing else x for arm, x in enumerate(counts)]
        return Allocation(bandit, hidden, given.horizon)
    path = problem.path
    arms = random.sample(path.assignments, path.horizon)
    if path.rewards is None:
        return Path(bandit, arms, None, path.given_total)
    if bandit.rewards is None or is_bernoulli(bandit):
        return Path(bandit, arms, random.choices(path.rewards, k=path.horizon))
    return Path(bandit, arms, [random.choice(bandit.rewards[x].possible)[0] for x in arms])


def _nearby(given: Sequence[Number], random: Random) -> list[Fraction]:
    """In the same order, with the same ties. Probabilities stay probabilities."""
    values = _numbers(given)
    step, distinct = _step(values), sorted(set(values))
    low, high = (round(x / step) for x in (distinct[0], distinct[-1]))
    least, most = low - LEEWAY, high + LEEWAY
    if low >= 0:
        least = max(least, min(low, 1))
        most = min(most, max(high, round(1 / step) - 1)) if distinct[-1] <= 1 else most
    drawn: set[int] = set()
    while len(drawn) < len(distinct):
        drawn.add(random.randint(least, most))
    new = dict(zip(distinct, sorted(drawn)))
    return _like(values, [new[x] * step for x in values])


def _shifted(given: Sequence[Number], random: Random, moves: int) -> list[Fraction]:
    """With the same total. What is positive stays so, and what is zero too."""
    values = _numbers(given)
    step, new = _step(values), list(values)
    positive = [at for at, x in enumerate(values) if x > 0]
    for _ in range(moves if positive else 0):
        source, target = random.choices(positive, k=2)
        if new[source] > step:
            new[source] -= step
            new[target] += step
    return _like(values, new)


def _numbers(values: Sequence[Number]) -> list[Fraction]:
    return [rational(x, "a number to vary") for x in values]


def _step(values: Sequence[Fraction]) -> Fraction:
    """The last digit that was typed, or five of it if all the numbers are multiples of that."""
    unit = lcm(10 ** max(typed_places(values), default=0), *(x.denominator for x in values))
    is_round = gcd(*(int(x * unit) for x in values)) % 5 == 0 and unit != 10
    return Fraction(5 if is_round and max(map(abs, values)) * unit > 10 else 1, unit)


def _like(old: Sequence[Fraction], new: Sequence[Fraction]) -> list[Fraction]:
    places = max(typed_places(old), default=0)
    texts = (fixed_text(x, places) if (x * 10**places).denominator == 1 else str(x) for x in new)
    return [rational(text, "a number") for text in texts]


def _ranks(values: Sequence[Number]) -> list[int]:
    return list(map(sorted(values).index, values))
