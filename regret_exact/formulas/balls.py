"""Formulas in Arb's balls, at rising precision."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from regret_exact.exact import flint
from regret_exact.exact.enclosure import BITS, Enclosure, ball_of
from regret_exact.exact.reals.intervals import Operand
from regret_exact.exact.reals.irrational import Irrational, to_ball
from regret_exact.formulas.exactly import enclosed, exact_value
from regret_exact.formulas.functions import Function
from regret_exact.formulas.reading import Reading, Scope
from regret_exact.formulas.tree import Formula


class Balls(Reading["flint.arb"]):
    def constant(self, value: Operand | flint.arb) -> flint.arb:
        if isinstance(value, flint.arb):
            return value
        assert isinstance(value, Irrational | Enclosure | Fraction | int)
        return to_ball(value) if isinstance(value, Irrational) else ball_of(value)

    def apply(self, function: Function, arguments: Sequence[flint.arb]) -> flint.arb:
        return (
            function.ball(*arguments) if all(x.is_finite() for x in arguments) else flint.arb.nan()
        )

    def choose(
        self,
        condition: flint.arb,
        then: Callable[[], flint.arb],
        otherwise: Callable[[], flint.arb],
    ) -> flint.arb:
        if not condition.is_finite():
            return condition
        if condition.is_exact():
            return otherwise() if condition.is_zero() else then()
        return then().union(otherwise())


def ball(
    formula: Formula, scope: Scope = None, arms: Sequence[str] = (), bits: int = BITS
) -> flint.arb:
    """A ball around the value. It is not finite where the value may be undefined."""
    with flint.precision(bits):
        return Balls(scope, arms).read(formula)


def enclose(
    formula: Formula, scope: Scope = None, arms: Sequence[str] = (), bits: int = BITS
) -> Enclosure:
    """The value to about so many bits, or as tightly as the scope's own enclosures allow."""
    for precision in (bits + 16, 4 * bits):
        value = ball(formula, scope, arms, precision)
        if value.is_finite() and value.rel_accuracy_bits() >= bits:
            return Enclosure.from_ball(value)
    # No precision settles a tie, an exact 0 or the edge of a domain.
    return enclosed(exact_value(formula, scope, arms), bits)
