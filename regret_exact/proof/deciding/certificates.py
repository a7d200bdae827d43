"""The difference of two sides, in normal form, less multiples of known facts.

An equation holds when nothing is left, and an inequality when all that is left has a plain sign.
The multiples are found by arithmetic on coefficients, and only then put to the kernel.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from regret_exact.exact.errors import InputError
from regret_exact.proof.deciding.facts import Facts
from regret_exact.proof.deciding.normal_form import normalized
from regret_exact.proof.kernel import rules
from regret_exact.proof.kernel.rules import Assumption, Theorem, congruence, statement, symmetry
from regret_exact.proof.kernel.terms import (
    LETTERS,
    REAL,
    Form,
    Term,
    as_term,
    subterms,
)
from regret_exact.proof.moves import ZERO, bridged, coefficients, end, joined, multiplied

MAX_MULTIPLES = 5
"""In one proof. The split of UCB's regret at a threshold needs four."""
MAX_PRODUCTS = 16
"""For which the kernel is asked for multiples, in one search."""
MAX_NODES = 500


class _Multiple(NamedTuple):
    theorem: Theorem
    coefficients: dict[Form, Fraction]
    """Of its left side less its right."""


@lru_cache(maxsize=4096)
def proof_of(
    left: Term, relation: str, right: Term, assumed: tuple[Assumption, ...] = ()
) -> Theorem | None:
    """None if none was found. It carries only the assumptions that it uses."""
    if relation == "<=":
        found = proof_of(right, ">=", left, assumed)
        return found and symmetry(found)
    # A term may be too large, or multiply more rewards than the kernel takes.
    with suppress(InputError):
        if found := _against_zero(left - right, relation, assumed):
            return bridged(left, congruence((left - right) + right, 1, found), right)
    return None


def value_of(term: Term) -> Fraction | None:
    """The number that the term equals for every bandit, if its normal form is one."""
    with suppress(InputError):
        if (form := end(normalized(term)))[0] == "number":
            return Fraction(form[1])
    return None


def _against_zero(term: Term, relation: str, assumed: tuple[Assumption, ...]) -> Theorem | None:
    path = normalized(term, with_hypotheses=False)
    if end(path) != ZERO:
        path = joined(path, normalized(end(path)))
    if end(path) == ZERO:
        return path
    facts = Facts(end(path), relation, [rules.assumption(*x) for x in assumed])
    sides = (side for x in facts.theorems for side in statement(x)[:3:2])
    if relation != "=" and not _constants(end(path)) <= set().union(*map(_constants, sides)):
        return None
    if (certificate := _Search(facts).certificate(end(path))) is None:
        return None
    for weight, theorem in certificate:
        scaled = facts.times(as_term(weight), theorem)
        larger = statement(scaled).left
        path = joined(path, bridged(end(path), congruence(end(path) - larger + larger, 2, scaled)))
    path = joined(path, normalized(end(path)))
    if end(path) == ZERO:
        return path
    sign = facts.sign(end(path))
    return sign and joined(path, sign)


def _constants(term: Term) -> set[object]:
    """Those of unknown sign. No inequality follows while one is left that no fact mentions."""
    return {x if x[0] == REAL else x[0] for x in subterms(term) if x[0] in (REAL, *LETTERS[REAL])}


class _Search:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._nodes = facts, 0
        self._atoms: dict[object, Term] = {}
        self._signs: dict[Form, bool] = {}
        self._multiples: dict[Form, list[_Multiple]] = {}

    def certificate(self, term: Term) -> list[tuple[Fraction, Theorem]] | None:
        """The fewest weighted multiples that leave no obstacle."""
        start = coefficients(term, self._atoms)
        found = (x for size in range(MAX_MULTIPLES + 1) for x in self._cancelling(start, size))
        return next(found, None)

    def _cancelling(
        self, left: dict[Form, Fraction], size: int
    ) -> Iterator[list[tuple[Fraction, Theorem]]]:
        self._nodes += 1
        obstacles = [
            x for x, weight in left.items() if weight and (weight < 0 or not self._has_a_sign(x))
        ]
        if not obstacles:
            yield []
        elif size and self._nodes < MAX_NODES:
            # Every obstacle must go, so it is enough to try the ways to remove one.
            options = (self._options(x, left[x]) for x in obstacles)
            for weight, (theorem, taken) in next(filter(None, options), []):
                rest = {x: left.get(x, 0) - weight * taken.get(x, 0) for x in left | taken}
                for others in self._cancelling(rest, size - 1):
                    yield [(weight, theorem), *others]

    def _options(self, product: Form, weight: Fraction) -> list[tuple[Fraction, _Multiple]]:
        if product not in self._multiples and len(self._multiples) < MAX_PRODUCTS:
            theorems = self._facts.multiples([self._atoms[x] for x in product])
            self._multiples[product] = [
                _Multiple(x, coefficients(end(normalized(statement(x).left - end(x))), self._atoms))
                for x in theorems
            ]
        known = (x for multiples in self._multiples.values() for x in multiples)
        weighted = (
            (weight / x.coefficients[product], x) for x in known if product in x.coefficients
        )
        distinct = {
            frozenset((p, w * c) for p, c in x.coefficients.items()): (w, x) for w, x in weighted
        }
        return [
            (w, x) for w, x in distinct.values() if w > 0 or statement(x.theorem).relation == "="
        ]

    def _has_a_sign(self, product: Form) -> bool:
        if product not in self._signs:
            term = multiplied([self._atoms[x] for x in product])
            self._signs[product] = self._facts.relation != "=" and bool(self._facts.sign(term))
        return self._signs[product]
