"""The four checks on a decomposition of regret by arm.

Each looks at the figures that are claimed, with their rounding, and at the computed ones where
there is no claim. So a failure says how the claims contradict each other or the means.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from operator import mul

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.formatting import short_text
from regret_exact.exact.numbers import Number, total
from regret_exact.problems.findings import Finding
from regret_exact.problems.judging import rounds_from, typed
from regret_exact.problems.problem import CountsProblem

COUNTS_RULE = "counts add to the horizon"


def decomposition_checks(problem: CountsProblem, strict: bool) -> Iterator[Finding]:
    """Symbols are left to the claims themselves."""
    given, bandit = problem.allocation, problem.bandit
    true_gaps, true_counts = _fractions(given.gaps), _fractions(given.expected_counts)
    if not len(true_gaps) == len(true_counts) == len(bandit.arms):
        return
    # A given count is exact, unless the counts miss the horizon by their rounding.
    if strict or not given.unrounded:
        true_counts = list(map(Fraction, true_counts))
    counts = _stated(problem, "expected_counts", true_counts)
    gaps = _stated(problem, "gaps", true_gaps)
    terms = _stated(problem, "contributions", map(mul, gaps, counts))
    arms = list(zip(bandit.arms, bandit.means, true_gaps, gaps, counts, terms))
    reach = sum(map(rounds_from, counts), Enclosure.of(0))
    unbalanced = f"They add to {short_text(total(counts))}, not {short_text(given.horizon)}."
    breaches = {
        COUNTS_RULE: [] if given.horizon in reach else [unbalanced],
        "no gap is negative": [
            f"Arm {arm} has the gap {short_text(gap)}." for arm, _, _, gap, *_ in arms if gap < 0
        ],
        "gaps are measured from the largest mean": [
            f"Arm {arm} has the mean {short_text(mean)} and the gap {short_text(gap)}, "
            f"but the largest mean is {short_text(bandit.best_mean)}."
            for arm, mean, true_gap, gap, *_ in arms
            if true_gap not in rounds_from(gap)
        ],
        "a gap is paid once per assignment": [
            f"Arm {arm} contributes {short_text(term)}, "
            f"which is not {short_text(gap)} times {short_text(count)}."
            for arm, *_, gap, count, term in arms
            if not (rounds_from(gap) * rounds_from(count)).overlaps(rounds_from(term))
        ],
    }
    for rule, found in breaches.items():
        yield Finding(rule, "fails" if found else "holds", notes=tuple(found[:1]))


def _stated(problem: CountsProblem, name: str, computed: Iterable[Fraction]) -> list[Fraction]:
    claimed = {
        x.entry.place: number
        for x in problem.claims
        if x.entry and x.entry.name == name and (number := typed(x.statement.parts[1])) is not None
    }
    return [claimed.get(arm, value) for arm, value in enumerate(computed)]


def _fractions(numbers: Iterable[Number]) -> list[Fraction]:
    return [x for x in numbers if isinstance(x, Fraction)]
