"""What is known beyond the normal form, and the multiples of it that could cancel a product."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product

from regret_exact.proof.deciding.normal_form import normalized, renamed, with_arms
from regret_exact.proof.kernel import rules
from regret_exact.proof.kernel.rules import Theorem, congruence, scaling, statement, symmetry
from regret_exact.proof.kernel.terms import (
    ARM,
    COMPARISONS,
    REAL,
    Refused,
    Term,
    degree,
    free,
    normal_form,
    sort_of,
    subterms,
)
from regret_exact.proof.moves import (
    BODY,
    INDICATORS,
    around,
    at_least_zero,
    end,
    instance_at,
    joined,
    monomials,
    multiplied,
    without,
)
from regret_exact.proof.symbols import A, E, Sum, Y, gap, i, indicator, max_gap, mu, t


class Facts:
    """Each says x >= y or x = y, for every round and arm. An equation uses only equations."""

    def __init__(self, term: Term, relation: str, assumed: Sequence[Theorem]) -> None:
        self.relation = relation
        given = (symmetry(x) if statement(x).relation == "<=" else x for x in assumed)
        known = chain(given, _facts_about(term))
        self.theorems = [x for x in known if statement(x).relation in ("=", relation)]

    def sign(self, term: Term) -> Theorem | None:
        """term >= 0."""
        return at_least_zero(term, self._sign_of_an_atom)

    def _sign_of_an_atom(self, atom: Term) -> Theorem | None:
        if atom[0] in ("T", "K"):
            return rules.nonnegative_count(atom)
        if atom[0] == "gap":
            return rules.nonnegative_gap(atom)
        if atom == max_gap:
            return joined(symmetry(rules.largest_gap(gap[i])), rules.nonnegative_gap(gap[i]))
        for theorem in self.theorems:
            match statement(theorem)[:3]:
                case ((kind, *_), _, ("number", least)) if kind == atom[0] and least >= 0:
                    for found in _instances(theorem, atom):
                        if statement(found).left == atom:
                            return joined(found, rules.nonnegative(end(found)))
        return None

    def multiples(self, factors: list[Term]) -> Iterator[Theorem]:
        """Facts, times other factors and under sums and expectations, that contain this product."""
        for enclosing, inside in _openings((), factors):
            facts = [x for fact in self.theorems for x in _instances(fact, multiplied(inside))]
            if self.relation != "=":
                facts += (symmetry(rules.drop_condition(x)) for x in inside if x[0] in INDICATORS)
            for fact in facts:
                for factor in dict.fromkeys(_cofactors(fact, inside)):
                    with suppress(Refused):
                        step = self.times(factor, fact)
                        for outer in reversed(enclosing):
                            whole = around(outer, statement(step).left)
                            step = congruence(whole, BODY[outer[0]], step)
                        yield step

    def times(self, factor: Term, fact: Theorem) -> Theorem:
        """The kernel refuses an inequality times a factor of unknown sign."""
        sign = statement(fact).relation != "=" and self.sign(factor)
        return scaling(sign, fact) if sign else congruence(factor * statement(fact).left, 2, fact)


def _facts_about(term: Term) -> Iterator[Theorem]:
    parts = list(dict.fromkeys(subterms(term)))
    for_any_arm = (with_arms(x, lambda y: i if y[0] in (ARM, "A") else None) for x in parts)
    for _, x, y in dict.fromkeys(x for x in for_any_arm if x[0] == ">"):
        yield rules.condition((x > y) * x)
        yield rules.condition((x <= y) * y)
    if any(x[0] == "same" for x in parts):
        at_most_one = symmetry(rules.drop_condition(indicator(A[t], i)))
        yield scaling(rules.nonnegative_gap(gap[A[t]]), at_most_one)
    if max_gap in parts:
        yield (largest := symmetry(rules.largest_gap(gap[i])))
        yield scaling(rules.nonnegative(gap[i] > 0), largest)
    if any(x[0] in ("E", "E|") and degree(x[1]) == 2 for x in parts):
        noise = mu[A[t]] - Y[t]
        yield rules.conditional_variance(E(noise * noise, given=t))
        yield rules.uncorrelated_noise(E(Sum(t, noise) * Sum(t, noise)))


def _instances(theorem: Theorem, term: Term) -> Iterator[Theorem]:
    """At the rounds and arms that the term mentions."""
    fact, unbound = statement(theorem), free(term)
    indices = sorted((x for x in free(fact.left - fact.right) if x[0] != REAL), key=tuple)
    parts = [x for x in dict.fromkeys(subterms(term)) if free(x) <= unbound]
    for values in product(*([x for x in parts if sort_of(x) == sort] for sort, _ in indices)):
        with suppress(Refused):
            yield instance_at(theorem, indices, values)


def _openings(
    enclosing: tuple[Term, ...], factors: list[Term]
) -> Iterator[tuple[tuple[Term, ...], list[Term]]]:
    """The product, and then the same with its other factors moved into a sum or an expectation."""
    yield enclosing, factors
    if factor := next((x for x in factors if x[0] in BODY), None):
        rest = without(factors, factor)
        outer = renamed(factor, multiplied(rest))
        for inside in monomials(outer[BODY[outer[0]]])[:1]:
            yield from _openings((*enclosing, outer), rest + inside)


def _cofactors(fact: Theorem, factors: list[Term]) -> Iterator[Term]:
    """What is left of the product when a part of the fact is divided out."""
    left, _, right = statement(fact)[:3]
    is_restricted = left[0] == right[0] == "*" and left[1] == right[1] and left[1][0] in COMPARISONS
    if is_restricted:
        factors, left, right = [x for x in factors if x != left[1]], left[2], right[2]
    spelled = {normal_form(x): x for x in factors}
    for part in monomials(end(normalized(left - right))):
        atoms = [x for x in part if x[0] != "number"]
        if atoms or is_restricted:
            with suppress(KeyError, ValueError):
                yield multiplied(without(factors, *(spelled[normal_form(x)] for x in atoms)))
