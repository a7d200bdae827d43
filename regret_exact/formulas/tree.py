"""A formula as an immutable tree. Equal trees mean the same, wherever they were typed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from regret_exact.exact.errors import InputError
from regret_exact.exact.formatting import exact_text
from regret_exact.exact.gate import labelled
from regret_exact.exact.numbers import Written

MAX_DEPTH = 100
MAX_SIZE = 200_000
RELATIONS = ("<", "<=", "=", ">=", ">", "!=")
_CONTEXT = 36


class Place(NamedTuple):
    """Where a node stands in what was typed. `what` names the whole text in errors."""

    source: str
    start: int
    stop: int
    what: str = "the formula"

    def part(self, start: int, stop: int) -> Place:
        return Place(self.source, start, stop, self.what)

    def error(self, message: str, kind: type[InputError] = InputError) -> InputError:
        """An error to raise: the message, and under it the text with this place marked."""
        first = max(self.start - _CONTEXT, 0)
        last = min(self.stop, self.start + _CONTEXT)
        shown = "".join(c if c.isprintable() else " " for c in self.source[first : last + _CONTEXT])
        before, after = "…" * (first > 0), "…" * (last + _CONTEXT < len(self.source))
        marks = " " * (len(before) + self.start - first) + "^" * max(last - self.start, 1)
        return kind(f"In {self.what}: {message}\n    {before}{shown}{after}\n    {marks}")


@dataclass(frozen=True)
class Formula:
    """A node. `str` gives the text at its place, or writes it out if it has none."""

    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)
    depth: int = field(init=False, compare=False, repr=False)
    size: int = field(init=False, compare=False, repr=False)

    @property
    def parts(self) -> tuple[Formula, ...]:
        return ()

    def __post_init__(self) -> None:
        depth, size = 0, 1
        for part in self.parts:
            depth, size = max(depth, part.depth + 1), size + part.size
        if depth > MAX_DEPTH:
            raise self.error(f"This is nested more than {MAX_DEPTH} deep. Simplify it.")
        if size > MAX_SIZE:
            raise self.error(f"This has more than {MAX_SIZE:,} parts. Simplify it.")
        self.__dict__.update(depth=depth, size=size)

    def error(self, message: str, kind: type[InputError] = InputError) -> InputError:
        """An error to raise, which points at this node."""
        return self.place.error(message, kind) if self.place else kind(message)

    def __str__(self) -> str:
        place = self.place
        return place.source[place.start : place.stop] if place else written_out(self)


@dataclass(frozen=True)
class Numeral(Formula):
    """A fraction. One that was typed is `Written`, and remembers its digits."""

    value: Fraction


@dataclass(frozen=True)
class Name(Formula):
    name: str


@dataclass(frozen=True)
class Text(Formula):
    """Quoted text, such as an arm's label."""

    text: str


@dataclass(frozen=True)
class Call(Formula):
    """A function or an operator.

    `+`, `*`, `and` and `or` take any number of arguments, and `-` one or two. The chain a < b < c
    is `and` of its links. `x | event` is the function `|`, and a list is the function `[]`.
    """

    function: str
    arguments: tuple[Formula, ...]

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.arguments


@dataclass(frozen=True)
class OverArms(Formula):
    """`function(body for variable in arms if condition)`, where the function is sum, min or max."""

    function: str
    body: Formula
    variable: str
    condition: Formula | None = None

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.body,) if self.condition is None else (self.body, self.condition)

    def at(self, arm: str) -> tuple[Formula, ...]:
        """The body, and the condition if there is one, for one arm."""
        return tuple(substitute(part, {self.variable: Text(arm)}) for part in self.parts)


def call(function: str, *arguments: Formula | Fraction | int) -> Call:
    """A call built in code, where plain numbers stand for themselves."""
    return Call(function, tuple(map(_node, arguments)))


def walk(formula: Formula) -> Iterator[Formula]:
    """Every node, each before its parts."""
    yield formula
    for part in formula.parts:
        yield from walk(part)


def names(formula: Formula) -> frozenset[str]:
    """The free names. These include arms named without quotes, but no function."""
    if isinstance(formula, Name):
        return frozenset([formula.name])
    found = frozenset[str]().union(*map(names, formula.parts))
    return found - {formula.variable} if isinstance(formula, OverArms) else found


def calls(formula: Formula) -> frozenset[str]:
    """The functions and operators that are called."""
    return frozenset(node.function for node in walk(formula) if isinstance(node, Call))


def rewrite(formula: Formula, change: Callable[[Formula], Formula | None]) -> Formula:
    """From the top down, each node replaced by what `change` gives, unless that is None."""
    if (changed := change(formula)) is not None:
        return changed
    return _with_parts(formula, [rewrite(part, change) for part in formula.parts])


def substitute(formula: Formula, values: Mapping[str, Formula | Fraction | int]) -> Formula:
    """The formula with these in place of its free names. Errors still point into its text."""
    if isinstance(formula, Name) and formula.name in values:
        value = _node(values[formula.name])
        return value if value.place else replace(value, place=formula.place)
    if isinstance(formula, OverArms):
        values = {name: value for name, value in values.items() if name != formula.variable}
    return _with_parts(formula, [substitute(part, values) for part in formula.parts])


def placed(formula: Formula, place: Place | None) -> Formula:
    """The formula with every node at this place, as for a definition and the name that it has."""
    return replace(_with_parts(formula, [placed(x, place) for x in formula.parts]), place=place)


def keyword(argument: Formula) -> tuple[str, Formula] | None:
    """The two sides of an argument written `name=value`."""
    match argument:
        case Call("=", (Name(name), value)):
            return name, value
    return None


def label(node: Formula) -> str:
    """What a node says when taken as a word: quoted text without its quotes, or else its text."""
    if isinstance(node, Name):
        return node.name
    return node.text if isinstance(node, Text) else str(node)


def arm_of(node: Formula, arms: Sequence[str]) -> int:
    """The arm that an argument such as B, "drug 2" or a loop's variable names."""
    try:
        return labelled(label(node), arms)
    except InputError as error:
        raise node.error(str(error)) from None


def _node(value: Formula | Fraction | int) -> Formula:
    if isinstance(value, Formula):
        return value
    return Numeral(value if isinstance(value, Fraction) else Fraction(value))


def _with_parts(formula: Formula, parts: Sequence[Formula]) -> Formula:
    if all(new is old for new, old in zip(parts, formula.parts)):
        return formula
    if isinstance(formula, OverArms):
        return replace(formula, body=parts[0], condition=parts[1] if parts[1:] else None)
    assert isinstance(formula, Call)
    return Call(formula.function, tuple(parts), place=formula.place)


def written_out(formula: Formula) -> str:
    """Text that parses to the same meaning, whatever was typed or substituted."""

    def operand(part: Formula) -> str:
        text = written_out(part)
        bare = isinstance(part, Call) and _is_operator(part.function)
        fraction = isinstance(part, Numeral) and not text.replace(".", "").isdigit()
        return f"({text})" if bare or fraction else text

    match formula:
        case Numeral(value):
            return value.text if isinstance(value, Written) else exact_text(value)
        case Name(name):
            return name
        case Text(text):
            return repr(text)
        case Call("-" | "not" as sign, (only,)):
            return f"{sign}{' ' * (sign == 'not')}{operand(only)}"
        case Call(function, arguments) if _is_operator(function):
            return f" {function} ".join(map(operand, arguments))
        case Call(function, arguments):
            inside = ", ".join(map(written_out, arguments))
            return f"[{inside}]" if function == "[]" else f"{function}({inside})"
    assert isinstance(formula, OverArms)
    clause = f" if {written_out(formula.condition)}" if formula.condition else ""
    return f"{formula.function}({written_out(formula.body)} for {formula.variable} in arms{clause})"


def _is_operator(function: str) -> bool:
    return function in ("and", "or", "not") or not (function.isidentifier() or function == "[]")
