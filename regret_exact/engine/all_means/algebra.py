"""Functions and comparisons of sums, simplified by what is known in one region of the symbols.

A fact is a polynomial, such as a gap, that is positive throughout the region. Textbook bounds are
met exactly where a gap is 0, so no enclosure could settle them there. With the gap divided out,
there is room to spare.
"""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from functools import reduce
from math import ceil
from operator import mul

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from regret_exact.engine.all_means.terms import Factor, Powers, Sum, product, raised

MAX_EXPANDED_POWER = 4
MAX_EXPANDED_DEGREE = 1000
MAX_SPLIT_EXTREMES = 4


class Algebra:
    """With `expands`, polynomials are kept whole until they are compared, so that all cancels."""

    def __init__(self, ring: fmpq_mpoly_ctx, expands: bool) -> None:
        self.ring, self.expands = ring, expands
        self.zero, self.one = self.number(0), self.number(1)
        self._atoms: dict[Hashable, Factor] = {}
        self._facts: list[tuple[fmpq_mpoly, Factor]] = []
        self._zeros: list[fmpq_mpoly] = []

    def number(self, value: Fraction | int) -> Sum:
        return Sum.of(self.ring.constant(fmpq(value.numerator, value.denominator)))

    def atom(
        self, function: str, *arguments: Sum, content: Hashable = None, is_positive: bool = False
    ) -> Sum:
        key = (function, tuple(x.key for x in arguments), content, is_positive)
        atom = self._atoms.setdefault(
            key, Factor(len(self._atoms), function, arguments, content, is_positive)
        )
        return Sum.of(self.ring.constant(1), frozenset([(atom, Fraction(1))]))

    def learn(self, relation: str, value: Sum) -> None:
        """From here on, take it as given that the value is "=" or ">" 0."""
        polynomial = value.polynomial
        if polynomial is None or (polynomial := self._reduced(polynomial)).is_constant():
            return
        if relation == "=":
            self._zeros.append(polynomial)
        elif relation == ">":
            (fact,) = self.atom("fact", Sum.of(polynomial), is_positive=True).atoms
            self._facts.append((polynomial, fact))

    def factored(self, value: Sum) -> Sum:
        """With each fact that divides a term's polynomial moved among its atoms."""
        terms = []
        for monomial, polynomial in self._cleared(value, keep_value=True):
            rest, facts = self._reduced(polynomial), []
            for divisor, fact in self._facts:
                while not rest.is_constant() and (parts := divmod(rest, divisor))[1].is_zero():
                    rest = parts[0]
                    facts.append((fact, Fraction(1)))
            terms.append((product(monomial, facts), rest))
        return Sum(self.ring, terms)

    def simple(self, value: Sum) -> Sum:
        """A gap as it is to be read."""
        if self.expands:
            return Sum(self.ring, ((monomial, self._reduced(x)) for monomial, x in value))
        return self.factored(value)

    def compare(self, relation: str, value: Sum) -> Sum:
        """1 if the value is ">", ">=" or "=" 0, and otherwise 0."""
        _, value = self._split(self._cleared(value, keep_value=False))
        if (sign := value.sign) is not None:
            return self.number({">": sign > 0, ">=": sign >= 0, "=": sign == 0}[relation])
        extremes = [x for x in value.atoms if x.function in ("max", "min") and not x.columns]
        for atom in extremes if relation != "=" and len(extremes) <= MAX_SPLIT_EXTREMES else ():
            # Against each rival in turn, so that a gap can be divided out of each comparison.
            own = frozenset([(atom, Fraction(1))])
            part = Sum(self.ring, (term for term in value if atom in dict(term[0])))
            factor = part.times(raised(own, -1))
            if atom not in factor.atoms and factor.sign:
                first, second = (
                    self.compare(relation, value - part + factor * x) for x in atom.arguments
                )
                if (factor.sign > 0) == (atom.function == "max"):
                    return self.choice(first, self.one, second)
                return self.choice(first, second, self.zero)
        return self.atom(relation, value)

    def choice(self, condition: Sum, then: Sum, otherwise: Sum) -> Sum:
        if condition.number is not None:
            return then if condition.number else otherwise
        if then.key == otherwise.key:
            return then
        if then.number == 1 and otherwise.number == 0:
            return condition
        return self.atom("if", condition, self.factored(then), self.factored(otherwise))

    def extreme(self, function: str, first: Sum, second: Sum) -> Sum:
        """The "max" or the "min"."""
        if (sign := self.factored(first - second).sign) is not None:
            return first if (sign > 0) == (function == "max") else second
        rivals = self.factored(first), self.factored(second)
        is_positive = (any if function == "max" else all)(x.sign == 1 for x in rivals)
        return self.atom(function, *rivals, is_positive=is_positive)

    def power(self, value: Sum, exponent: int, is_positive: bool = False) -> Sum:
        """Where it is defined. A caller that says `is_positive` must guard that."""
        if 0 <= exponent <= MAX_EXPANDED_POWER:
            return reduce(mul, [value] * exponent, self.one)
        common, value = self._split(value)
        if not value.terms:
            return value
        (monomial, polynomial), *others = value
        if others or not polynomial.is_constant():
            is_positive = is_positive or value.sign == 1
            ((monomial, polynomial),) = self.atom("group", value, is_positive=is_positive)
        factor = self.ring.constant(polynomial.leading_coefficient() ** exponent)
        return Sum.of(factor, raised(product(monomial, common), exponent))

    def root(self, value: Sum) -> Sum:
        common, value = self._split(value)
        if value.number not in (0, 1):
            value = self.atom("sqrt", value, is_positive=value.sign == 1)
        return value.times(raised(common, Fraction(1, 2)))

    def _split(self, value: Sum) -> tuple[Powers, Sum]:
        """The facts that all terms share, and what is left without them."""
        value = self.factored(value)
        return value.common_facts, value.times(raised(value.common_facts, -1))

    def _reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        for zero in self._zeros:
            polynomial = divmod(polynomial, zero)[1]
        return polynomial

    def _cleared(self, value: Sum, keep_value: bool) -> Sum:
        """With facts and groups multiplied out; unless `keep_value`, times its denominators."""
        for atom in value.atoms if self.expands else ():
            base = atom.arguments[0].polynomial if atom.function in ("fact", "group") else None
            exponents = [dict(monomial).get(atom, Fraction(0)) for monomial in value.terms]
            highest = max(map(abs, exponents), default=0)
            if base is None or int(base.total_degree()) * highest > MAX_EXPANDED_DEGREE:
                continue
            # An even power keeps the sign.
            step = 1 if atom.is_positive else 2
            lift = 0 if keep_value else step * ceil(max(-min(exponents, default=0), 0) / step)
            terms = []
            for (monomial, polynomial), exponent in zip(value, exponents):
                whole = max(int(exponent + lift), 0)
                rest = product(monomial, [(atom, Fraction(lift - whole))])
                terms.append((rest, polynomial * base**whole))
            value = Sum(self.ring, terms)
        return value
