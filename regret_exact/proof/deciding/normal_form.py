"""One spelling for a term, reached by the kernel's rules.

Definitions are unfolded, a mean is written mu* less a gap, and all is multiplied out. A factor
stands as far out as it can. Sums over rounds go outside expectations, and sums over arms inside,
where they meet the indicator of the arm played and vanish.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import permutations

from regret_exact.exact.errors import InputError
from regret_exact.proof.kernel import rules
from regret_exact.proof.kernel.rules import Theorem, algebra, congruence, symmetry
from regret_exact.proof.kernel.terms import (
    ARM,
    ROUND,
    Term,
    free,
    fresh,
    is_known,
    normal_form,
    substitute,
    subterms,
)
from regret_exact.proof.moves import (
    BODY,
    Rewriting,
    added,
    around,
    bridged,
    end,
    joined,
    monomials,
    multiplied,
    replaced,
    without,
)

MAX_PRODUCTS = 40
"""Of one polynomial. The variance of the noise has 16."""
_DEFINED = ("N", "pseudo", "realized", "<", "<=", ">=", "=")


@lru_cache(maxsize=4096)
def normalized(term: Term, with_hypotheses: bool = True) -> Theorem:
    """term = its normal form. The hypotheses are the conditional mean and the largest mean."""
    return _REWRITINGS[with_hypotheses].of(term)


class _NormalForm(Rewriting):
    def __init__(self, with_hypotheses: bool) -> None:
        super().__init__()
        self.with_hypotheses = with_hypotheses

    def of(self, term: Term) -> Theorem:
        proof = self.simplified(term)
        for factors in (products := _products(end(proof))):
            if step := self._product(factors):
                regrouped = (end(proof) - multiplied(factors)) + multiplied(factors)
                step = bridged(end(proof), congruence(regrouped, 2, step))
                return joined(proof, step, self.of(end(step)))
        return bridged(term, proof, added(products))

    def step_at(self, term: Term) -> Theorem | None:
        match term:
            case (operator, *_) if operator in _DEFINED:
                return rules.definition(term)
            case ("mu", arm):
                unfolded = rules.definition(gap := Term("gap", arm))
                return bridged(term, symmetry(congruence(Term("mu*") - gap, 2, unfolded)))
            case (">", ("number", 0), ("gap", _)) if self.with_hypotheses:
                return rules.zero_gap(term)
            case (operator, *_) if operator in BODY:
                return self._distributed(term)
        return None

    def _product(self, factors: Sequence[Term]) -> Theorem | None:
        """What two factors of one product make of each other."""
        for first, second in permutations(factors, 2):
            rest = multiplied(without(factors, first, second))
            match first, second:
                case (">", ("gap", _) as gap, ("number", 0)), _ if second == gap:
                    if self.with_hypotheses:
                        step = rules.zero_gap(first * (second * rest))
                        return bridged(multiplied(factors), step)
                case ("same", ("A", _) as played, ("arm", _) as arm), (kind, *_) if kind != "same":
                    named = with_arms(second, {played: arm}.get)
                    if named != second and arm not in free(second):
                        step = symmetry(rules.same_arm(first * named))
                        whole = congruence((first * second) * rest, 1, step)
                        return bridged(multiplied(factors), whole)
        return None

    def _distributed(self, term: Term) -> Theorem | None:
        is_sum = term[0] == "sum"
        linear = rules.linear_sum if is_sum else rules.linear_expectation
        products = _products(term[BODY[term[0]]])
        shaped = around(term, added(products))
        if len(products) > 1:
            return bridged(term, linear(shaped))
        factors = products[0] if products else []
        if step := self._product(factors):
            return bridged(term, congruence(shaped, BODY[term[0]], step))
        inside = [
            x for x in factors if (term[1] in free(x) if is_sum else not is_known(x, term[2:]))
        ]
        if not inside:
            constant = rules.constant_sum if is_sum else rules.constant_expectation
            return bridged(term, constant(shaped))
        if outside := without(factors, *inside):
            return bridged(term, linear(around(term, multiplied(outside) * multiplied(inside))))
        step = _sum(shaped, inside) if is_sum else self._mean(shaped, inside)
        return bridged(term, step) if step else algebra(term, shaped) if shaped != term else None

    def _mean(self, term: Term, factors: list[Term]) -> Theorem | None:
        for factor in factors:
            rest = without(factors, factor)
            if factor[:1] == ("sum",) and factor[1][0] == ROUND:
                inner = absorbed(rest, renamed(factor, term))
                step = congruence(around(term, rules.statement(inner).left), 1, inner)
                return bridged(term, joined(step, rules.linear_expectation(end(step))))
            if factor[0] == "Y" and self.with_hypotheses and term[2:] == factor[1:] and not rest:
                return rules.conditional_mean(term)
            settles = factor[0] == "E|" or (factor[0] == "Y" and self.with_hypotheses)
            if term[0] == "E" and settles and is_known(multiplied(rest), [when := factor[-1]]):
                body = factor[1] if factor[0] == "E|" else factor
                given = Term("E|", multiplied(rest) * body, when)
                # E[rest body] = E[E[rest body | ...]] = E[rest E[body | ...]]
                outer = rules.tower(Term("E", given))
                step = congruence(Term("E", given), 1, rules.linear_expectation(given))
                if factor[0] == "E|":
                    return bridged(term, joined(symmetry(step), outer))
                mean = congruence(end(step)[1], 2, rules.conditional_mean(end(step)[1][2]))
                return bridged(term, joined(symmetry(outer), step, congruence(end(step), 1, mean)))
        return None


_REWRITINGS = _NormalForm(False), _NormalForm(True)


def _products(term: Term) -> list[list[Term]]:
    if len(found := monomials(term)) > MAX_PRODUCTS:
        raise InputError(f"A term may multiply out to at most {MAX_PRODUCTS} products.")
    return found


def _sum(term: Term, factors: list[Term]) -> Theorem | None:
    """Every factor depends on the index."""
    index = term[1]
    if index[0] == ROUND:
        match factors:
            case [("sum", ("round", _), _)]:
                step = rules.swap_sums(term)
                # Of the two orders of a double sum, either will do if it is always the same one.
                return step if normal_form(end(step)) < normal_form(term) else None
        return None
    in_a_mean = any(x[0] in ("E", "E|") and index in free(x) for x in subterms(multiplied(factors)))
    for factor in factors:
        rest = without(factors, factor)
        if factor[0] == "same" and factor[2] == index != factor[1] and not in_a_mean:
            return bridged(term, rules.one_arm(around(term, factor * multiplied(rest))))
    enclosing = [x for x in factors if x[0] == "E" or (x[0] == "sum" and x[1][0] != ARM)]
    if len(enclosing) != 1:
        return None
    factor, rest = enclosing[0], without(factors, enclosing[0])
    if factor[0] == "E" and not is_known(multiplied(rest)):
        return None
    inner = absorbed(rest, renamed(factor, term))
    step = congruence(around(term, rules.statement(inner).left), 2, inner)
    if factor[0] == "sum":
        return bridged(term, joined(step, rules.swap_sums(end(step))))
    outside = rules.linear_expectation(Term("E", around(term, end(inner)[1])))
    return bridged(term, joined(step, symmetry(outside)))


def absorbed(factors: Sequence[Term], term: Term) -> Theorem:
    """The factors times a sum or an expectation = the same with the factors inside."""
    linear = rules.linear_sum if term[0] == "sum" else rules.linear_expectation
    return symmetry(linear(around(term, multiplied(factors) * term[BODY[term[0]]])))


def renamed(term: Term, beside: Term) -> Term:
    """A sum with an index that clashes with nothing `beside` it."""
    if term[0] != "sum" or term[1] not in free(beside):
        return term
    index = fresh(term[1][0], free(beside) | free(term))
    return Term("sum", index, substitute(term[2], term[1], index))


def with_arms(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """The term with other names for some arms, outside sums and expectations."""
    return replaced(term, lambda part: part if part[0] in BODY else change(part))
