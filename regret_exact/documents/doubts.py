"""A link that is false as read is wrong only if nothing casts doubt on the reading.

A calculation with its printed result speaks for itself. Anything else may be a label, a condition
or a fragment, and so needs more: its sentence must assert it, and a guess in its reading must be
borne out by a near miss.
"""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction

from regret_exact.documents.arithmetic import EQUALITIES, NEAR, Printed, midpoint, miss
from regret_exact.documents.givens import Lookup
from regret_exact.documents.prose.sentence import Sentence
from regret_exact.documents.report import skipped
from regret_exact.documents.symbols.spelling import CONSTANTS, Symbol
from regret_exact.documents.tex.chains import WrittenLink
from regret_exact.documents.values import is_numeric
from regret_exact.formulas.tree import Call, Formula, Name
from regret_exact.problems.findings import Finding

FAR = Fraction(1, 4)
CONDITION = skipped("it is taken for a condition")
_IN_WHOLE_NUMBERS = re.compile(
    r"(?i)\b(?:[pb]?mod|modul(?:o|ar)|binary(?! reward| outcome)|base[- ](?:2|two)|XOR"
    r"|(?<!the )remainder|integer division|round(?:ed|ing)? (?:up|down))\b"
)
_SCALE = re.compile(r"(?i)\b(?:per ?cent|thousand|[mbt]r?illion|cents?|dozen|hundred)|^[kM]$|%|万")
_ENDS_OPEN = re.compile(
    r"(?:[\d$][ ~]*(?:[+*/×x]|plus|minus|times|over)|\$[ ~]*[−-]|(?:[-+*/]|\\times|\\cdot) ?\$)"
    r"[ ~]*\Z|\d\Z"
)
_AFTER_OPERAND = re.compile(r"[\d$][ ~]*\Z")
_STARTS_OPEN = re.compile(r"[ ~]*(?:\\?%|[+*/×−-][ ~]*[\d$]|\$\s*(?:[+*/^]|\\times|\\cdot))|\d")


def weighed(
    link: WrittenLink, sentence: Sentence, found: Finding, lookup: Lookup | None = None
) -> Finding:
    """The finding, or else why it is skipped. `lookup` has the given values that it rests on."""
    if found.verdict != "wrong":
        return found
    if reason := _surroundings(link, sentence, found) or _spelling(link, sentence, found):
        return skipped(reason)
    is_a_calculation = lookup and not lookup.used and _is_worked_out(link)
    is_posed = sentence.supposes or sentence.has_alternatives
    if sentence.negates or (is_posed and not is_a_calculation):
        return CONDITION
    return _given_values(link, sentence, found, lookup) if lookup and lookup.used else found


def of_one_reading(link: WrittenLink, found: Finding) -> Finding:
    """For a judge that tries only the likeliest."""
    is_ambiguous = link.left.is_ambiguous or link.right.is_ambiguous
    if is_ambiguous and found.verdict in ("wrong", "inconclusive"):
        return skipped("it has several readings, and the likeliest could not be proved")
    return found


def _surroundings(link: WrittenLink, sentence: Sentence, found: Finding) -> str | None:
    """What stands around the link may be part of it."""
    chain, left, right = link.chain, link.left, link.right
    before = sentence.before[-20:] if left.first and not sentence.is_displayed else ""
    after = sentence.after if right.last and not sentence.is_displayed else ""
    tex = chain.source[max(link.start - 1000, 0) : link.start + 1000]
    nearby = f"{sentence.before[-60:]} {tex} {sentence.after[:30]}"
    is_whole = isinstance(found.claimed, Fraction) and found.claimed.denominator == 1
    if is_whole and _IN_WHOLE_NUMBERS.search(nearby):
        return "it may be in modular arithmetic, in another base, or rounded to a whole number"
    units = {side.unit for side in (left, right) if side.unit}
    converts = len(units) > 1 or (units and Printed.of(left.tree) and Printed.of(right.tree))
    if converts or any(map(_SCALE.search, units)) or _SCALE.match(after.lstrip(" ~")):
        return "it may convert between units"
    if chain.listed and (left.first or right.last):
        return "it is part of a list"
    is_attached = chain.words[0].kind in ("SIGN", "OPEN") and _AFTER_OPERAND.search(before)
    if is_attached or _ENDS_OPEN.search(before) or _STARTS_OPEN.match(after):
        return "the calculation goes on outside the formula"
    follows_a_bound = not left.first and chain.links[link.place - 1].sign not in EQUALITIES
    if follows_a_bound and link.sign in EQUALITIES and Printed.of(left.tree):
        return "the number on its left may end an event, whose chance follows"
    return None


def _spelling(link: WrittenLink, sentence: Sentence, found: Finding) -> str | None:
    """A letter need not be a constant, nor a number a quantity."""
    a, b = Printed.of(link.left.tree), Printed.of(link.right.tree)
    has_a_letter = any(_has_a_letter(x) for x in (link.left.tree, link.right.tree) if x)
    # Only a decimal that nearly fits shows that the author worked with the constant.
    if has_a_letter and (miss(found) > FAR or any(x and x.is_whole for x in (a, b))):
        return "its e or pi may be a variable"
    if a and b:
        near = [side.tree for side in link.chain.sides[max(link.place - 1, 0) : link.place + 3]]
        is_idle = link.sign == "=" and all(Printed.of(x) or Symbol.of(x) for x in near)
        is_a_ranking = len(near) > 2 and all(map(Printed.of, near))
        are_whole, are_apart = a.is_whole and b.is_whole, a.scale == b.scale and miss(found) > FAR
        if (is_idle and (are_whole or are_apart)) or (is_a_ranking and are_whole):
            return "nothing is calculated in it, and its numbers may be labels"
        if sentence.denies and len(near) == 2:
            return "it looks false on purpose"
        is_shortened = 0 < (b.digits.places or 0) < (a.digits.places or 0)
        if link.sign == "≈" and not is_shortened and miss(found) <= NEAR:
            return "its numbers are near, and it may compare them or round one up"
    return None


def _has_a_letter(tree: Formula) -> bool:
    """Whether e or pi stands where a variable of that name could."""
    match tree:
        case Call("^", (Name("e"), _)) | Call("/", (_, Name("e"))) | Call("ln" | "log" | "sqrt"):
            return False
        case Name(name):
            return name in CONSTANTS
    return any(map(_has_a_letter, tree.parts))


def _is_worked_out(link: WrittenLink) -> bool:
    """Whether something is calculated in it, and one side is just a number or a fraction."""
    trees = [side.tree for side in (link.left, link.right) if side.tree]
    parts = (x.parts if isinstance(x, Call) and x.function == "/" else [x] for x in trees)
    return any(all(map(Printed.of, x)) for x in parts) and not all(map(Printed.of, trees))


def _given_values(link: WrittenLink, sentence: Sentence, found: Finding, lookup: Lookup) -> Finding:
    """A value may have lapsed, and a passage may give only some of the means."""
    givens, is_an_equation = lookup.givens, link.sign in EQUALITIES
    age = givens.paragraph - min(given.paragraph for given in lookup.used)
    is_derived = givens.derives(link.left.tree)
    has_a_value = link.right.tree is not None and is_numeric(link.right.tree)
    # An equation of two means, or of their difference with 0, is mostly a hypothesis.
    is_a_result = is_derived or (has_a_value and found.claimed != 0)
    is_claimed = (is_a_result or sentence.concludes) if is_an_equation else sentence.is_displayed
    if not is_claimed or sentence.sets_a_value or (age and sentence.changes_the_example):
        return CONDITION
    # Further arms can only raise the best mean, and with it every gap.
    is_too_low = is_derived and is_an_equation and midpoint(found.claimed) < midpoint(found.value)
    if lookup.guessed and not is_too_low:
        return skipped("it is false of the means that are given, but they may not be all")
    if lookup.variables:
        is_steady = age <= 1 and not any(given.changed for given in lookup.variables)
        is_announced = sentence.concludes or (link.sign == "≈" and sentence.has_values and not age)
        if not (is_steady and is_announced and has_a_value):
            return skipped("it is false of the values given earlier, which may no longer hold")
    return replace(found, notes=(*found.notes, "This follows from the values given above."))
