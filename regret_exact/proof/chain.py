"""Proofs as chains of lines. The shipped theorems and users' own are written the same way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add, sub
from textwrap import shorten

from regret_exact.exact.errors import InputError, quoted, suggestion
from regret_exact.proof.kernel.printing import plain_statement, plain_style, written_claim
from regret_exact.proof.kernel.rules import (
    HYPOTHESES,
    IMPLIED,
    RULES,
    Assumption,
    Statement,
    Theorem,
    algebra,
    assumption,
    statement,
)
from regret_exact.proof.kernel.terms import Refused, Term, arguments, as_term, is_known, normal_form
from regret_exact.proof.moves import end, joined, monomials, multiplied
from regret_exact.proof.symbols import comparison
from regret_exact.proof.tactics import Search

MAX_SYMBOLS = 300
MAX_DEPTH = 50
"""Of one line."""
MAX_SHOWN = 300
"""Characters of a difference in a message."""
MAX_REFUSALS = 30
"""Side conditions that are weighed for a message."""


class StepRefused(InputError):
    """A line that does not follow from the one above. The first line of a chain is line 1."""

    line: int


@dataclass(frozen=True)
class CheckedStep:
    theorem: Theorem
    reasons: tuple[str | Chain, ...]
    """Those cited that the step needed. Algebra goes without saying."""

    @property
    def statement(self) -> Statement:
        return statement(self.theorem)


@dataclass(frozen=True, repr=False, eq=False)
class Chain:
    """A first line, and checked steps from it. Each method returns a longer chain, or refuses."""

    start: Term
    name: str = ""
    steps: tuple[CheckedStep, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        vars(self)["start"] = _line(self.start, 1)

    def equals(self, line: object, by: str | Chain | Sequence[str | Chain] = ()) -> Chain:
        """`by` cites rules by name, and earlier chains. Algebra is always allowed."""
        return self._extended("=", line, by)

    def at_least(self, line: object, by: str | Chain | Sequence[str | Chain] = ()) -> Chain:
        return self._extended(">=", line, by)

    def at_most(self, line: object, by: str | Chain | Sequence[str | Chain] = ()) -> Chain:
        return self._extended("<=", line, by)

    @cached_property
    def theorem(self) -> Theorem:
        """First line against last, as the kernel joins the steps."""
        return joined(algebra(self.start, self.start), *(step.theorem for step in self.steps))

    @property
    def statement(self) -> Statement:
        return statement(self.theorem)

    @property
    def hypotheses(self) -> tuple[str, ...]:
        """By name: the kernel's own, and then the assumptions."""
        return (*sorted(self.statement.hypotheses), *(name for name, _ in self.assumptions))

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return tuple(sorted(self.statement.assumptions, key=repr))

    @property
    def is_assumption(self) -> bool:
        """Whether `assume` made this chain."""
        return self.hypotheses[-1:] == (self.name,) and not any(x.reasons for x in self.steps)

    @property
    def rules(self) -> tuple[str, ...]:
        used = self.statement.rules
        return tuple(name for name in ("algebra", *RULES) if name in used)

    @property
    def scope(self) -> str:
        """In what sense a statement about random quantities holds; empty for any other."""
        fact = self.statement
        if is_known(fact.left) and is_known(fact.right):
            return ""
        return "almost surely" if fact.almost_surely else "on every path"

    def __repr__(self) -> str:
        assuming = " and ".join(self.hypotheses_in_words)
        return plain_statement(self.statement) + f", assuming {assuming}" * bool(assuming)

    @property
    def hypotheses_in_words(self) -> tuple[str, ...]:
        """An assumption is shown with its claim, since its name could be anything."""
        own = (f"{name} ({written_claim(claim, plain_style)})" for name, claim in self.assumptions)
        return (*sorted(self.statement.hypotheses), *own)

    def _extended(self, relation: str, line: object, by: object) -> Chain:
        number = len(self.steps) + 2
        left = self.steps[-1].statement.right if self.steps else self.start
        right, cited = _line(line, number), _reasons(by, number)
        search = _search(cited, relation)
        try:
            theorem = search.prove(left, right)
            if theorem is None:
                raise InputError(_explanation(left, right, cited, search))
        except InputError as error:
            raise _refusal(number, error) from None
        # A reason that is not needed would bring its hypotheses along.
        for reason in sorted(cited, key=lambda reason: not _assumes(reason)):
            fewer = [other for other in cited if other is not reason]
            if shorter := _quick_proof(left, relation, right, fewer):
                cited, theorem = fewer, shorter
        longer = replace(self, steps=(*self.steps, CheckedStep(theorem, tuple(cited))))
        if {">=", "<="} <= {step.statement.relation for step in longer.steps}:
            raise _refusal(number, "a chain may use at_least or at_most, but not both")
        return longer


def assume(name: str, claim: Term, where: Term | None = None) -> Chain:
    """A comparison to cite as a reason. Every chain that needs it carries it as a hypothesis.

    It is assumed for every round and arm, or for those `where` another comparison holds.
    """
    if not isinstance(name, str) or not name.strip() or name in HYPOTHESES:
        raise InputError(
            f'An assumption needs a name of its own, such as "count bound", not {quoted(name)}.'
        )
    sign, left, right = _line(comparison(claim), 1)
    if where is not None:
        claim = Term(IMPLIED[sign], _line(comparison(where), 1) * left, where * right)
    theorem = assumption(name, claim)
    return Chain(statement(theorem).left, name, steps=(CheckedStep(theorem, ()),))


def _search(cited: Sequence[str | Chain], relation: str) -> Search:
    return Search([x if isinstance(x, str) else x.theorem for x in cited], relation)


def _quick_proof(
    left: Term, relation: str, right: Term, cited: Sequence[str | Chain]
) -> Theorem | None:
    try:
        return _search(cited, relation).prove(left, right)
    except InputError:
        return None


def _assumes(reason: str | Chain) -> bool:
    return isinstance(reason, Chain) and bool(reason.hypotheses)


def _refusal(number: int, cause: object) -> StepRefused:
    refusal = StepRefused(f"Line {number} is refused: {str(cause).rstrip('.')}.")
    refusal.line = number
    return refusal


def _line(line: object, number: int) -> Term:
    try:
        term = as_term(line)
        level, size = [term], 0
        for _ in range(MAX_DEPTH):
            size += len(level)
            level = [part for x in level for part in arguments(x)] if size <= MAX_SYMBOLS else level
        if level:
            raise InputError(
                f"a line may have {MAX_SYMBOLS} symbols, nested {MAX_DEPTH} deep. "
                "Prove its parts as chains of their own"
            )
        algebra(term, term)
    except InputError as error:
        raise _refusal(number, error) from None
    return term


def _reasons(by: object, number: int) -> list[str | Chain]:
    cited: list[str | Chain] = []
    for reason in by if isinstance(by, list | tuple) else [by]:
        if isinstance(reason, Chain) or (isinstance(reason, str) and reason in RULES):
            cited.append(reason)
        elif reason != "algebra":
            advice = suggestion(str(reason), RULES)
            raise _refusal(number, f"{quoted(reason)} is neither a rule nor a chain. {advice}")
    return list(dict.fromkeys(cited))


def _explanation(left: Term, right: Term, cited: list[str | Chain], search: Search) -> str:
    """What is left over, and the side condition or the missing rule that most likely matters."""
    difference = _collected(end(search.simplified(left)) - end(search.simplified(right)))
    shown = shorten(str(difference), MAX_SHOWN, placeholder=" ...")
    text = f"the line above, less this one, leaves {shown}"
    for name in RULES:
        if name not in cited and _quick_proof(left, search.relation, right, [*cited, name]):
            return f'{text}. It follows if you also cite "{name}"'
    for relation, method in (">=", "at_least"), ("<=", "at_most"):
        if relation != search.relation and _quick_proof(left, relation, right, cited):
            return f"{text}. These reasons give the relation {relation}: use {method}"
    for name, refusal in search.refusals[:MAX_REFUSALS]:
        if _was_moved(name, refusal, difference):
            return f"{text}. Side condition of {name}: {refusal}"
    return f"{text}. No rule cited removes that"


def _was_moved(name: str, refusal: Refused, difference: Term) -> bool:
    """Linearity is tried on every factor. A refusal matters if that factor also stands outside."""
    if not name.startswith(("linear", "constant")):
        return True
    culprit, place = refusal.args[1], refusal.args[-1]

    def stands_outside(term: Term) -> bool:
        if term[0] == culprit[0] and normal_form(term) == normal_form(culprit):
            return True
        encloses = term[:2] == ("sum", place) if name.endswith("sum") else term[0] == place[0]
        return not encloses and any(map(stands_outside, arguments(term)))

    return stands_outside(difference)


def _collected(term: Term) -> Term:
    """Multiplied out and written as one would, with the terms that are added first."""
    added, subtracted = [], []
    for factors in monomials(term):
        if factors and factors[0][0] == "number" and (size := -factors[0][1]) > 0:
            subtracted.append(multiplied([as_term(size)] * (size != 1) + factors[1:]))
        else:
            added.append(multiplied(factors))
    if not added:
        added.append(-subtracted.pop(0) if subtracted else as_term(0))
    return reduce(sub, subtracted, reduce(add, added))
