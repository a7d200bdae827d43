"""The finding on a step that is proved, and on one that is refuted."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction

from regret_exact.documents.derivations.readings import Assumed, Interpretation
from regret_exact.documents.derivations.refuting import Refutation
from regret_exact.exact.formatting import decimal_places, fixed_text, short_text
from regret_exact.formulas.tree import names
from regret_exact.problems.findings import Finding
from regret_exact.proof.kernel.rules import Theorem, statement
from regret_exact.proof.kernel.terms import REAL, is_known

MAX_PLACES = 6


def proved_step(
    sign: str, readings: Sequence[Interpretation], assumed: Collection[Assumed] = ()
) -> Finding | None:
    """Under the first reading that has a proof."""
    return next((_proved(x, y) for y in readings if (x := y.proof(sign, assumed))), None)


def _proved(theorem: Theorem, reading: Interpretation) -> Finding:
    fact, unfolding, terms = statement(theorem), reading.unfolding, reading.terms
    assumed = (name for name, _ in fact.assumptions if name)
    named = sorted({*fact.hypotheses, *terms.indices.taken_for_granted, *assumed})
    letters = sorted(terms.constants.letters)
    named += ["losses in place of rewards"] * terms.losses
    named += [f"{', '.join(letters)} not random"] * bool(letters)
    senses = ((x, unfolding.sense(x).words) for x, y in unfolding.glosses.items() if y.senses[1:])
    chosen = "".join(f" {name.strip()} is read as {words}." for name, words in senses if words)
    return Finding("", "proved", notes=(f"Hypotheses: {'; '.join(named) or 'none'}.{chosen}",))


def refuted_step(found: Refutation, readings: Sequence[Interpretation]) -> Finding:
    """The refutation is of the first reading."""
    (world, play, witness), terms = found, readings[0].terms
    sign, values = -1 if terms.losses else 1, witness.variables
    means = [sign * mean for mean in world.means]
    given = [f"Bernoulli arms with means {_listed(means)}", f"{world.horizon} rounds", str(play)]
    for letter, index in terms.indices.free.items():
        if index[1] in values and index in readings[0].parts:
            number, is_a_label = values[index[1]] + 1, index in terms.indices.labels
            given.append(f"arm {number} as {letter}" if is_a_label else f"{letter} = {number}")
    for tree, constant in terms.constants.terms.items():
        if constant not in terms.constants.facts and constant[0] == REAL:
            given.append(f"{tree} = {_text(values[constant[1]])}")
        elif constant not in terms.constants.facts:
            given.append(f"{max(names(tree))} = {_listed(values[f'{constant[0]}_'])}")
    lead = "The"
    if not is_known(terms.sides[0] - terms.sides[1]):
        arms, rewards = zip(*((arm + 1, sign * reward) for arm, reward in witness.path))
        lead = f"After arms {_listed(arms)} and rewards {_listed(rewards)}, the"
    note = f"Take {'; '.join(given)}. {lead} left side is {_text(witness.left)} "
    note += f"and the right side is {_text(witness.right)}."
    note += " It fails under the other usual readings too." * bool(readings[1:])
    bandit = {f"mu_{arm}": x for arm, x in enumerate(means, 1)} | {"horizon": world.horizon}
    return Finding("", "wrong", counterexample=bandit, notes=(note,))


def _listed(values: Iterable[Fraction | int]) -> str:
    return ", ".join(map(_text, values))


def _text(value: Fraction | int) -> str:
    places = decimal_places(value)
    return short_text(value) if places is None or places > MAX_PLACES else fixed_text(value, places)
