"""Small derived moves that every search shares. Nothing here is trusted: it asks the kernel."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul

from regret_exact.proof.kernel import rules
from regret_exact.proof.kernel.rules import (
    Theorem,
    algebra,
    congruence,
    instance,
    scaling,
    statement,
    transitivity,
)
from regret_exact.proof.kernel.terms import (
    COMPARISONS,
    Form,
    Term,
    as_term,
    fresh,
    normal_form,
    polynomial,
    subterms,
)

ZERO, ONE = as_term(0), as_term(1)
INDICATORS = ("same", *COMPARISONS)
BODY = {"sum": 2, "E": 1, "E|": 1}
"""The position of what is summed or averaged."""


def end(theorem: Theorem) -> Term:
    return statement(theorem).right


def joined(*steps: Theorem) -> Theorem:
    return reduce(transitivity, steps)


def bridged(left: Term, theorem: Theorem, right: Term | None = None) -> Theorem:
    """The theorem with its sides rearranged by algebra."""
    fact = statement(theorem)
    before = [algebra(left, fact.left)] if left != fact.left else []
    after = [algebra(fact.right, right)] if right is not None and right != fact.right else []
    return joined(*before, theorem, *after)


def real_positions(term: Term) -> tuple[int, ...]:
    if term[0] in BODY:
        return (BODY[term[0]],)
    return (1, 2) if term[0] in ("+", "-", "*", *COMPARISONS) else ()


def around(term: Term, body: Term) -> Term:
    """The same sum or expectation, of another body."""
    position = BODY[term[0]]
    return Term(*term[:position], body, *term[position + 1 :])


class Rewriting(ABC):
    """Applies steps, innermost first, until none fits."""

    def __init__(self) -> None:
        self.rewritten = lru_cache(maxsize=10_000)(self._rewriting)
        """None where no step fits."""

    @abstractmethod
    def step_at(self, term: Term) -> Theorem | None:
        """An equation that starts at this term, whose parts are already rewritten."""

    def simplified(self, term: Term) -> Theorem:
        return self.rewritten(term) or algebra(term, term)

    def _rewriting(self, term: Term) -> Theorem | None:
        steps, current = [], term
        # A gap in a condition stays folded, since zero_gap must see it.
        for position in () if term[0] in COMPARISONS else real_positions(term):
            if inner := self.rewritten(term[position]):
                steps.append(congruence(current, position, inner))
                current = end(steps[-1])
        if step := self.step_at(current):
            steps += filter(None, [step, self.rewritten(end(step))])
        return joined(*steps) if steps else None


def coefficients(term: Term, atoms: dict[object, Term]) -> dict[Form, Fraction]:
    """Of each product of atoms, by their normal forms. `atoms` gains a spelling of each."""

    def key(atom: Term) -> Form:
        atoms.setdefault(form := normal_form(atom), atom)
        return form

    return {product: Fraction(weight) for product, weight in polynomial(term, key).items()}


def monomials(term: Term) -> list[list[Term]]:
    """The factors of each term once multiplied out. A coefficient other than 1 comes first."""
    atoms: dict[object, Term] = {}
    return [
        [Term("number", weight)] * (weight != 1) + [atoms[form] for form in product]
        for product, weight in coefficients(term, atoms).items()
    ]


def replaced(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """From the outside in. Where `change` gives None, it is tried on the arguments."""
    if (changed := change(term)) is not None:
        return changed
    return Term(*(replaced(x, change) if isinstance(x, Term) else x for x in term))


def factors_of(term: Term) -> list[Term]:
    return [*factors_of(term[1]), *factors_of(term[2])] if term[0] == "*" else [term]


def multiplied(factors: Sequence[Term]) -> Term:
    return reduce(mul, factors) if factors else ONE


def added(products: Sequence[Sequence[Term]]) -> Term:
    """Balanced, so that a long sum is not a deep one."""
    if len(products) <= 1:
        return multiplied(products[0]) if products else ZERO
    half = len(products) // 2
    return added(products[:half]) + added(products[half:])


def without(factors: Sequence[Term], *removed: Term) -> list[Term]:
    rest = list(factors)
    for factor in removed:
        rest.remove(factor)
    return rest


def instance_at(theorem: Theorem, variables: Sequence[Term], values: Sequence[Term]) -> Theorem:
    """All variables at once: each passes through an unused name, so that none is replaced twice."""
    if list(values) == list(variables):
        return theorem
    fact = statement(theorem)
    claims = [claim for _, claim in fact.assumptions]
    taken = {part for term in [fact.left, fact.right, *values, *claims] for part in subterms(term)}
    stand_ins: list[Term] = []
    for variable in variables:
        stand_ins.append(fresh(variable[0], {*taken, *stand_ins}))
    for old, new in [*zip(variables, stand_ins), *zip(stand_ins, values)]:
        theorem = instance(theorem, old, new)
    return theorem


def at_least_zero(term: Term, known: Callable[[Term], Theorem | None]) -> Theorem | None:
    """term >= 0, if it is built by +, *, sums and expectations from parts `known` to be so."""
    if term[0] in INDICATORS or (term[0] == "number" and term[1] >= 0):
        return rules.nonnegative(term)
    if (found := known(term)) or term[0] not in ("+", "*", *BODY):
        return found
    signs = []
    for position in real_positions(term):
        if (sign := at_least_zero(term[position], known)) is None:
            return None
        signs.append(sign)
    if term[0] == "*":
        return bridged(term, scaling(*signs), ZERO)
    steps = [algebra(term, term)]
    for position, sign in zip(real_positions(term), signs):
        steps.append(congruence(end(steps[-1]), position, sign))
    if term[0] != "+":
        vanishes = rules.constant_sum if term[0] == "sum" else rules.constant_expectation
        steps.append(vanishes(end(steps[-1])))
    return bridged(term, joined(*steps), ZERO)
