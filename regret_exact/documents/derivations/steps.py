"""One relation: proved under some reading, wrong under every reading, or neither."""

from __future__ import annotations

from collections.abc import Sequence

from regret_exact.documents.derivations import wording
from regret_exact.documents.derivations.allowances import Allowances
from regret_exact.documents.derivations.readings import Assumed, Interpretation, WrittenStep
from regret_exact.documents.derivations.refuting import Conjecture, fits_a_special_case, refutation
from regret_exact.documents.prose.sentence import Sentence
from regret_exact.documents.report import skipped
from regret_exact.formulas.tree import Name, Numeral
from regret_exact.problems.findings import Finding
from regret_exact.proof.deciding.certificates import proof_of, value_of
from regret_exact.proof.kernel.rules import IMPLIED, statement
from regret_exact.proof.kernel.terms import ARM, subterms

COUNT_BOUND = "the bound on the counts"
_UNKNOWN = skipped("it was not proved, and it has a symbol whose meaning is not certain")


def _inconclusive(note: str) -> Finding:
    return Finding("", "inconclusive", notes=(note,))


class StepJudge:
    def __init__(self) -> None:
        self.assumed: dict[str, Assumed] = {}
        """The section's latest word on the sign of each constant, and on the counts."""
        self._last_condition = -2
        """The paragraph of the latest relation that may be an assumption of the steps after it."""

    def verdict(
        self,
        relation: WrittenStep,
        found: Sequence[Interpretation],
        sentence: Sentence,
        is_ours: bool,
    ) -> Finding | None:
        """None for a condition. `is_ours` if it, or a step next to it, is about a run."""
        left, sign, right = relation
        if not (is_ours or found[0].primitives):
            if isinstance(left, Name) and isinstance(right, Numeral) and sign != "=":
                name = f"{left} {sign} {right}"
                self.assumed[left.name] = Assumed(name, relation, sentence.introduces_freely)
            return None
        if bounds_a_count := _bounds_a_count(found[0], sign):
            # Otherwise a bound that is stated twice would prove itself.
            self.assumed.pop(COUNT_BOUND, None)
        proved = self.proof(IMPLIED[sign], found)
        if proved and sign == IMPLIED[sign]:
            return proved
        paragraph, judged = found[0].glossary.prose.length, None
        allowed = Allowances(relation, found[0], sentence, paragraph <= self._last_condition + 1)
        is_claimed = is_ours and sentence.is_displayed and not sentence.supposes
        if is_claimed and not allowed.is_a_condition():
            weaker = _inconclusive(f"Only {IMPLIED[sign]} follows from the rules.")
            judged = weaker if proved else self._unproved(IMPLIED[sign], found, allowed)
        if judged and judged.verdict == "wrong":
            return judged
        if bounds_a_count:
            self.assumed[COUNT_BOUND] = Assumed(COUNT_BOUND, relation, sentence.introduces_freely)
        if not (allowed.only_sorts_the_arms() or (bounds_a_count and sentence.introduces_freely)):
            self._last_condition = paragraph
        return judged

    def proof(self, sign: str, found: Sequence[Interpretation]) -> Finding | None:
        for reading in (x for x in found if not x.terms.indices.out_of_reach):
            facts = [*reading.facts(self.assumed.values())]
            facts += reading.unit_rewards() if sign != "=" else ()
            for left, right in reading.terms.spellings():
                if theorem := proof_of(left, sign, right, tuple(facts)):
                    return wording.proved(statement(theorem), reading)
        return None

    def _unproved(
        self, sign: str, found: Sequence[Interpretation], allowed: Allowances
    ) -> Finding | None:
        is_out_of_reach = any(x.terms.indices.out_of_reach for x in found)
        if allowed.has_an_unknown(self.assumed.values()):
            return _UNKNOWN
        if allowed.is_about_an_example():
            # It may still fail by the same amount, whatever the example's numbers are.
            left, right = found[0].terms.sides
            excess = None if is_out_of_reach else value_of(left - right)
            if not excess or sign == (">=" if excess > 0 else "<="):
                return None
        elif is_out_of_reach:
            return _inconclusive("It has an index or a range that the rules do not cover.")
        elif reason := allowed.excuse():
            return _inconclusive(f"It is not proved, and may rest on {reason}.")
        return self._refuted(sign, found, allowed)

    def _refuted(self, sign: str, found: Sequence[Interpretation], allowed: Allowances) -> Finding:
        refutations = []
        for reading in found:
            terms = reading.terms
            facts = reading.facts(self.assumed.values()) if terms.constants.terms else ()
            claim = Conjecture(
                terms.sides[0], sign, terms.sides[1], tuple(x.claim for x in facts), terms.losses
            )
            refuted = refutation(claim, allowed.latitude())
            if not refuted or (
                allowed.may_be_special and fits_a_special_case(claim, reading.summands)
            ):
                return _inconclusive(
                    "It is not proved, nor false in every case that the text may mean."
                )
            refutations.append(refuted)
        return wording.refuted(refutations[0], found)


def _bounds_a_count(reading: Interpretation, sign: str) -> bool:
    """Whether it bounds the expected count of any arm by something that the run does not affect."""
    match reading.terms.sides:
        case [("E", ("sum", index, ("same", ("A", time), arm))), bound] if time == index:
            is_general = arm[0] == ARM and arm not in reading.terms.indices.labels
            is_fixed = not any(x[0] in ("A", "Y") for x in subterms(bound))
            return is_general and is_fixed and sign.startswith("<")
    return False
