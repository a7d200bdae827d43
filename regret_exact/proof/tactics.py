"""Finds where the cited rules apply between two lines. Nothing here is trusted: it asks the kernel.

Most rules only ever simplify, and are applied until none fits. Swapping sums, bounds and earlier
theorems are tried at one place at a time, outwards from both lines, until the two meet.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice, permutations, product, zip_longest
from typing import NamedTuple

from regret_exact.exact.errors import TooLarge
from regret_exact.proof.kernel.rules import (
    CONVERSE,
    RULES,
    WRONG_SHAPE,
    Theorem,
    algebra,
    condition,
    congruence,
    fixed,
    scaling,
    statement,
    symmetry,
    transitivity,
)
from regret_exact.proof.kernel.terms import (
    COMPARISONS,
    REAL,
    Form,
    Refused,
    Term,
    free,
    normal_form,
    sort_of,
    subterms,
)
from regret_exact.proof.moves import (
    BODY,
    ZERO,
    Rewriting,
    added,
    around,
    at_least_zero,
    bridged,
    end,
    factors_of,
    instance_at,
    joined,
    monomials,
    multiplied,
    real_positions,
    without,
)

Cited = str | Theorem
"""A rule's name, or an earlier theorem."""

SIMPLIFYING = {
    "definition": ("gap", "N", "pseudo", "realized", *COMPARISONS),
    **dict.fromkeys(["constant_sum", "one_arm"], ("sum",)),
    "same_arm": ("*",),
    "constant_expectation": ("E", "E|"),
    **dict.fromkeys(["tower", "uncorrelated_noise"], ("E",)),
    **dict.fromkeys(["conditional_mean", "conditional_variance"], ("E|",)),
    "zero_gap": ("*", ">"),
    # A rule that removes a sum goes before the one that would split it.
    "linear_sum": ("sum",),
    "linear_expectation": ("E", "E|"),
}
"""The rules that are applied until none fits, in order, and the operators at which to try them."""
MAX_VARIANTS = 64
"""Of each line, in the search for a meeting point."""
MAX_WORK = 10_000
"""Symbols written by the rules in one search. A step of a textbook writes a few hundred."""


class Trail(NamedTuple):
    end: Term
    steps: tuple[Theorem, ...]


class Search(Rewriting):
    """An attempt to get from one line to the next by the given reasons, and algebra."""

    def __init__(self, reasons: Sequence[Cited], relation: str) -> None:
        super().__init__()
        self.rules = [name for name in SIMPLIFYING if name in reasons]
        self.placed: list[Cited] = []
        """The other rules, and each theorem read either way."""
        for reason in (x for x in reasons if x not in SIMPLIFYING):
            self.placed += [reason] if isinstance(reason, str) else [reason, symmetry(reason)]
        self.relation = relation
        self.refusals: list[tuple[str, Refused]] = []
        """The side conditions that stopped a rule, with its name."""
        self._work = 0

    def prove(self, left: Term, right: Term) -> Theorem | None:
        ahead: dict[Form, Trail] = {}
        behind: dict[Form, Trail] = {}
        variants = (
            self._variants(left, self.relation),
            self._variants(right, CONVERSE[self.relation]),
        )
        for pair in zip_longest(*variants):
            for trail, reached in zip(pair, (ahead, behind)):
                if trail is not None:
                    reached.setdefault(form := normal_form(trail.end), trail)
                    if form in ahead and form in behind:
                        there, back = ahead[form], behind[form]
                        meeting = algebra(there.end, back.end)
                        return joined(*there.steps, meeting, *map(symmetry, back.steps[::-1]))
        if self.relation == "=":
            return None
        # What is left: one line is the other, plus something that is not negative.
        larger, smaller = (left, right) if self.relation == ">=" else (right, left)
        excess = added(monomials(larger - smaller))
        if (sign := at_least_zero(excess, self._sign)) is None:
            return None
        found = bridged(larger, congruence(smaller + excess, 2, sign), smaller)
        return found if self.relation == ">=" else symmetry(found)

    def step_at(self, term: Term) -> Theorem | None:
        for name in self.rules:
            for shaped in _shapes(name, term):
                if step := self._attempt(name, RULES[name], shaped):
                    return bridged(term, step)
        return None

    def _variants(self, term: Term, relation: str) -> Iterator[Trail]:
        """Breadth first. Most searches fail or end early, so the steps are joined only later."""
        queue, seen = [Trail(term, ())], {term}
        yield queue[0]
        for start, steps in queue:
            placed = self._one_step(start) if self.placed else ()
            for step in filter(None, chain([self.rewritten(start)], placed)):
                if end(step) not in seen and statement(step).relation in ("=", relation):
                    seen.add(end(step))
                    queue.append(Trail(end(step), (*steps, step)))
                    yield queue[-1]
                    if len(queue) == MAX_VARIANTS:
                        return

    def _one_step(self, term: Term) -> Iterator[Theorem]:
        """Each way to apply one of the placed reasons once, anywhere in the term."""
        yield from self._here(term)
        for position in real_positions(term):
            for inner in self._one_step(term[position]):
                if step := self._within(term, position, inner):
                    yield step
        # What holds under a condition applies to it and some other factors, wherever they stand.
        factors = factors_of(term)
        groups = (group for size in range(2, len(factors)) for group in combinations(factors, size))
        for group in islice(groups, MAX_VARIANTS):
            if any(factor[0] in COMPARISONS for factor in group):
                regrouped = multiplied(without(factors, *group)) * multiplied(group)
                for inner in self._here(regrouped[2]):
                    if step := self._within(regrouped, 2, inner):
                        yield bridged(term, step)

    def _here(self, term: Term) -> Iterator[Theorem]:
        for reason in self.placed:
            if not isinstance(reason, str):
                yield from self._matches(reason, term)
            elif reason == "condition":
                for holds in factors_of(term):
                    if holds[0] in COMPARISONS:
                        bound = condition(holds * holds[2 if holds[0].startswith("<") else 1])
                        yield from _starting_at(term, bound, symmetry(bound))
            elif step := self._attempt(reason, RULES[reason], term):
                yield step

    def _within(self, term: Term, position: int, inner: Theorem) -> Theorem | None:
        """A step on one part, as a step on the whole."""
        is_scaled = term[0] == "*" and statement(inner).relation != "="
        if is_scaled and (sign := at_least_zero(term[3 - position], self._sign)):
            result = Term(*term[:position], end(inner), *term[position + 1 :])
            return self._attempt("scaling", bridged, term, scaling(sign, inner), result)
        return self._attempt("congruence", congruence, term, position, inner)

    def _sign(self, term: Term) -> Theorem | None:
        """term >= 0, if a cited reason bounds it from below by a number that is."""
        for step in self._here(term):
            fact = statement(step)
            is_bound = fact.relation != "<=" and fact.right[0] == "number"
            if is_bound and (rest := at_least_zero(fact.right, lambda _: None)):
                return transitivity(step, rest)
        return None

    def _matches(self, lemma: Theorem, term: Term) -> Iterator[Theorem]:
        """The instances of a theorem that start at this term."""
        fact = statement(lemma)
        if fact.left[0] in (term[0], REAL):
            variables = sorted(free(fact.left) - fixed(fact), key=tuple)
            parts = list(dict.fromkeys(subterms(term)))
            options = ([x for x in parts if sort_of(x) == sort] for sort, _ in variables)
            for values in islice(product(*options), MAX_VARIANTS):
                if fitted := self._attempt("instance", instance_at, lemma, variables, values):
                    yield from _starting_at(term, fitted)

    def _attempt(self, name: str, rule: Callable[..., Theorem], *given: object) -> Theorem | None:
        try:
            theorem = rule(*given)
        except Refused as refusal:
            if refusal.args[0] != WRONG_SHAPE:
                self.refusals.append((name, refusal))
            return None
        self._work += sum(1 for _ in subterms(end(theorem)))
        if self._work > MAX_WORK:
            raise TooLarge("this step is too large. Split it, or cite less")
        return theorem


def _starting_at(term: Term, *readings: Theorem) -> Iterator[Theorem]:
    for reading in readings:
        if normal_form(statement(reading).left) == normal_form(term):
            yield bridged(term, reading)


def _go_together(name: str, first: Term, second: Term) -> bool:
    if name == "zero_gap":
        return (first[0], second[0]) == (">", "gap")
    return first[0] == "same" and first[1][0] == "A" and first[2] in free(second)


def _shapes(name: str, term: Term) -> Iterator[Term]:
    """Rearrangements of a term, by algebra alone, into the shapes to which a rule might apply."""
    if term[0] not in SIMPLIFYING[name]:
        return
    if term[0] == "*":
        factors = factors_of(term)
        for first, second in permutations(factors, 2):
            if _go_together(name, first, second):
                yield first * (second * multiplied(without(factors, first, second)))
        return
    if term[0] not in BODY:
        yield term
        return
    products = monomials(term[BODY[term[0]]])
    if name == "one_arm":
        for factor in products[0] if products else ():
            if factor[0] == "same" and all(factor in factors for factors in products):
                yield around(term, factor * added([without(x, factor) for x in products]))
    elif not name.startswith("linear"):
        yield term
        yield around(term, added(products))
    elif len(products) > 1:
        yield around(term, added(products))
    else:
        factors = products[0] if products else [ZERO]
        for factor in factors:
            yield around(term, factor * multiplied(without(factors, factor)))
        if term[0] != "sum" and len(factors) == 1 and factors[0][0] == "sum":
            yield around(term, factors[0])
