"""What the kernel has no term for, such as ln T or a threshold, taken as a number that is fixed."""

from __future__ import annotations

import re
from collections.abc import Container

from regret_exact.documents.symbols.spelling import FUNCTIONS, Foreign, is_arm, is_round
from regret_exact.formulas.tree import Call, Formula, Name, calls, names, rewrite, walk
from regret_exact.proof.kernel.terms import LETTERS, REAL, Term
from regret_exact.proof.symbols import i

SMALLEST_GAP = Name(r"\Delta_min")
_NOT_RANDOM = {*FUNCTIONS, "_", "apply", "mean", "gap", "best mean"}
_SPELLING = re.compile(r"[a-rv-zCL]|\\(?!hat|bar|tilde|math|infty|tau)[a-z]+|\\Delta(?:_min)?")
"""Of a number that a book means to be fixed."""
_ANY_ARM = Name("#")


class Constants:
    def __init__(self, sizes: Container[str]) -> None:
        """`sizes` are the letters for the horizon and the number of arms."""
        self._sizes = sizes
        self.terms: dict[Formula, Term] = {}
        """One that depends on an arm is given for the arm i."""
        self.facts: dict[Term, Term] = {}
        """What is known of a constant from its spelling."""

    @property
    def letters(self) -> set[str]:
        """Those that the model gives no meaning."""
        known = (_ANY_ARM.name, SMALLEST_GAP.name, r"\pi", "e")
        used = {name for tree in self.terms for name in names(tree)}
        return {name for name in used if name not in known and name not in self._sizes}

    def of(self, tree: Formula, bound: Container[str]) -> tuple[Term, Formula | None]:
        """The constant, and the arm that it depends on. `bound` has the indices of sums."""
        arms = {Name(name) for name in names(tree) if name in bound} | _indices(tree)
        key = rewrite(tree, lambda node: _ANY_ARM if node in arms else None)
        letters = (x for x in names(key) if x != _ANY_ARM.name and x not in self._sizes)
        is_fixed = calls(key) <= _NOT_RANDOM and all(map(_SPELLING.fullmatch, letters))
        if not is_fixed or len(arms) > 1 or any(map(is_round, arms)):
            raise Foreign
        if not arms:
            return self.terms.setdefault(key, Term(REAL, f"c{len(self.terms)}")), None
        if key not in self.terms:
            unused = [Term(x, i) for x in LETTERS[REAL] if Term(x, i) not in self.terms.values()]
            if not unused:
                raise Foreign
            self.terms[key] = unused[0]
        return self.terms[key], arms.pop()


def _indices(tree: Formula) -> set[Formula]:
    found: set[Formula] = set()
    for node in walk(tree):
        match node:
            case Call("_", (_, *indices)) | Call("mean" | "gap", [*indices]):
                found.update(indices)
            case Call("apply", (_, index)) if is_arm(index):
                found.add(index)
    return found
