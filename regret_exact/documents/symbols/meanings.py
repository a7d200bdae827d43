"""The meanings that symbols usually have, as trees in the model's own quantities.

Those quantities are the calls named in `PRIMITIVES`. A range is `sum`, `largest` or `smallest` of
(index, first, last, body), and conditions on its index make the body `where(*conditions, body)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from regret_exact.documents.symbols.spelling import Shifted, is_arm, is_round
from regret_exact.documents.tex.building import NOTHING
from regret_exact.formulas.tree import Call, Formula, Name, call, calls, substitute, walk

PRIMITIVES = {"mean", "best mean", "gap", "variance", "played", "reward", "shortfall"}
"""A round's shortfall is what it adds to the realized regret."""
REGRETS = ("realized_regret", "pseudo_regret", "expected_regret")
ARM, TIME, END = Name("i"), Name("T"), call("horizon")


class Sense(NamedTuple):
    """One meaning of a symbol."""

    role: str | None
    parameters: tuple[Formula, ...]
    body: Formula
    words: str = ""
    """How a note names it, if it is one of several."""

    def at(self, indices: Sequence[Formula]) -> Formula:
        """A parameter may be shifted, as in a definition of N_{t+1}(a)."""
        values = {}
        for place, index in zip(map(Shifted.of, self.parameters), indices):
            assert place
            sign = "-" if place.offset > 0 else "+"
            values[place.letter] = call(sign, index, abs(place.offset)) if place.offset else index
        return substitute(self.body, values)


def _over_rounds(body: Formula, last: Formula = TIME) -> Call:
    return call("sum", Name("t#"), NOTHING, last, body)


def _over_arms(function: str, body: Formula) -> Sense:
    return Sense("extreme gap", (), call(function, Name("i#"), NOTHING, NOTHING, body))


_PLAYED, _GAP = call("played", Name("t#")), call("gap", Name("i#"))
_CHOSEN = call("indicator", call("=", _PLAYED, ARM))
_PSEUDO = _over_rounds(call("gap", _PLAYED))
_REALIZED = _over_rounds(call("shortfall", Name("t#")))
STANDARD = {
    x.role: x
    for x in (
        Sense("mean", (ARM,), call("mean", ARM)),
        Sense("best_mean", (), call("best mean")),
        Sense("gap", (ARM,), call("gap", ARM)),
        Sense("assignment", (TIME,), call("played", TIME)),
        Sense("reward", (TIME,), call("reward", TIME)),
        Sense("count", (ARM, TIME), _over_rounds(_CHOSEN)),
        Sense("realized_regret", (TIME,), _REALIZED, "the realized regret"),
        Sense("pseudo_regret", (TIME,), _PSEUDO, "the pseudo-regret"),
        Sense("expected_regret", (TIME,), call("E", _PSEUDO), "the expected regret"),
    )
}
COUNT = STANDARD["count"]
COUNT_BEFORE = COUNT._replace(
    body=_over_rounds(_CHOSEN, call("-", TIME, 1)), words="the count before that round"
)
COUNT_EXPECTED = COUNT._replace(body=call("E", COUNT.body), words="the expected count")
COUNT_AT_THE_END = Sense("count", (ARM,), _over_rounds(_CHOSEN, END))
EXTREME_GAPS = {
    r"\Delta_max": _over_arms("largest", _GAP),
    r"\Delta_min": _over_arms("smallest", call("where", call(">", _GAP, 0), _GAP)),
}


def primitives(*trees: Formula) -> set[str]:
    return {function for tree in trees for function in PRIMITIVES & calls(tree)}


def is_over_rounds(index: Name, last: Formula, body: Formula) -> bool:
    """Or else over arms: by what the index of a range indexes, or failing that by its spelling."""
    for node in walk(body):
        if isinstance(node, Call) and node.arguments == (index,):
            if node.function in ("played", "reward", "shortfall"):
                return True
            if node.function in ("mean", "gap", "variance") and not is_round(index):
                return False
    return is_round(index) or (not is_arm(index) and last in (Name("T"), Name("n")))
