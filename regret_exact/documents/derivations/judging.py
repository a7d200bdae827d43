"""The verdict on each symbolic link of a document, in reading order."""

from __future__ import annotations

from collections.abc import Sequence

from regret_exact.documents.derivations.definitions import Definitions
from regret_exact.documents.derivations.readings import WrittenStep, readings
from regret_exact.documents.derivations.steps import StepJudge
from regret_exact.documents.prose.cues import Cue
from regret_exact.documents.prose.sentence import Sentence
from regret_exact.documents.symbols.glossary import Glossary
from regret_exact.documents.symbols.spelling import Symbol
from regret_exact.documents.tex.chains import WrittenLink
from regret_exact.formulas.tree import Formula, Name, Numeral, call, names, walk
from regret_exact.problems.findings import Finding
from regret_exact.proof.kernel.rules import IMPLIED

MAX_NODES = 200
"""Of one side. The longest step of a textbook has about 60."""
_TELLING = [{r"\mu", "A"}, {r"\mu", r"\mu^*"}, {r"\bar{R}", "T"}, {r"\mathcal{R}^{ps}"}]
_A_COUNT = call("apply", call("_", Name("N"), Name("i")), Name("T"))


class Derivations:
    def __init__(self, glossary: Glossary) -> None:
        self._glossary, self._steps = glossary, StepJudge()
        self._definitions = Definitions(glossary, self._steps)

    def heading(self) -> None:
        self._glossary.heading()
        self._steps.assumed.clear()

    def judge(self, links: Sequence[WrittenLink], sentence: Sentence) -> dict[int, Finding | None]:
        """By place in the chain. There is none for a condition, or for other mathematics."""
        sides = (side.tree for side in links[0].chain.sides)
        trees = [x if x and x.size <= MAX_NODES else None for x in sides]
        glossary = self._glossary
        if not (glossary.has_options or glossary.prose.says(Cue.BANDITS) or _is_telling(trees)):
            return {}
        glossary.take_in_descriptions()
        if {x.sign for x in links} <= {"=", ":="} and (head := Symbol.of(trees[0])):
            for tree in filter(None, trees[1:]):
                self._definitions.take_in_means(head, tree, sentence)
        return {link.place: self._link(link, trees, sentence) for link in links}

    def _link(
        self, link: WrittenLink, trees: Sequence[Formula | None], sentence: Sentence
    ) -> Finding | None:
        place, has_colon = link.place, link.sign in (":=", "=:")
        left, right = trees[place : place + 2][:: -1 if link.sign == "=:" else 1]
        if left is None or not (has_colon or link.sign in IMPLIED):
            return None
        if right and not has_colon and _is_arithmetic(left, link.sign, right):
            return None
        found = readings(self._glossary, left, right) if right else []
        if has_colon or (link.sign == "=" and place == 0):
            defines, goes_on = has_colon or sentence.defines, len(trees) > 2
            judged = self._definitions.verdict(left, right, found, sentence, defines, goes_on)
            if judged or has_colon:
                return judged
        if right is None or not found:
            return None
        neighbours = filter(
            None, (*trees[max(place - 2, 0) : place], *trees[place + 2 : place + 4])
        )
        beside = (x for tree in neighbours for x in readings(self._glossary, tree)[:1])
        is_ours = found[0].is_about_a_run or any(x.is_about_a_run for x in beside)
        return self._steps.verdict(WrittenStep(left, link.sign, right), found, sentence, is_ours)


def _is_arithmetic(left: Formula, sign: str, right: Formula) -> bool:
    """Whether it gives or works out a value, which is for the other depths to judge."""
    for value, other in (left, right), (right, left):
        if not names(value) and not (isinstance(value, Numeral) and value.value in (0, 1)):
            return sign == "=" and (not isinstance(value, Numeral) or bool(Symbol.of(other)))
    return False


def _is_telling(trees: Sequence[Formula | None]) -> bool:
    """Whether a chain is about a bandit, even though no word has said so."""
    letters = {name for tree in trees if tree for name in names(tree)}
    return any(pair <= letters for pair in _TELLING) or (
        "N" in letters and any(_A_COUNT in walk(x) for x in trees if x)
    )
