"""Counterexamples as worked notes: the paths, both expectations, and the step that fails."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from regret_exact.notes.arithmetic import added, chain, inline, side_by_side, times
from regret_exact.notes.blocks import Block, Piece, Section, Tabular
from regret_exact.notes.derivations.rules import policy_name
from regret_exact.notes.document import Document
from regret_exact.notes.markup import capitalized, listed
from regret_exact.notes.printer import Printer
from regret_exact.notes.theorems.formulas import assumed, grounds, stated
from regret_exact.notes.wording import Wording
from regret_exact.problems.notation import Notation
from regret_exact.proof import theorems
from regret_exact.proof.counterexamples import Counterexample, Failure
from regret_exact.proof.kernel.rules import CONDITIONAL_MEAN, INTEGRABLE, LARGEST_MEAN
from regret_exact.proof.kernel.terms import is_known
from regret_exact.proof.symbols import E, N, gap, i, pseudo_regret, realized_regret

MAX_LISTED_PATHS = 16
MAX_SUMMED_PATHS = 4


def counterexample_notes(
    *examples: Counterexample, notation: str | None = None, symbols: Mapping[str, str] | None = None
) -> Document:
    """A section for each, after a list of the theorems that they are tested against."""
    # The stories name the arms, so no notation may number them.
    labels = [label for example in examples for label in example.bandit.arms]
    n = replace(Notation.of(notation or "bar", symbols, labels), numbered=False)
    rows = [
        [
            str(number),
            f"${stated(theorem.statement, n, '').tex}$",
            ", ".join(x for x in theorem.hypotheses if x != INTEGRABLE) or "none",
        ]
        for number, theorem in enumerate(theorems.BASIC, 1)
    ]
    return Document(
        "When a hypothesis is dropped",
        [
            f"Theorems 1 to {len(rows)}, below, hold for every policy under the hypotheses shown. "
            f"*Conditional mean* says that {assumed(CONDITIONAL_MEAN, n)}, and *largest mean* "
            f"that {assumed(LARGEST_MEAN, n)}. Each case that "
            "follows gives a law on finitely many paths, so that the rewards are integrable, and "
            "evaluates every line of every proof exactly under that law.",
            Tabular(["", "Theorem", "Hypotheses"], rows, "rll"),
            *(_section(example, n) for example in examples),
        ],
        n.words,
    )


def _section(example: Counterexample, n: Notation) -> Section:
    world, printer = example.world, Printer().following(example.bandit.means)
    policy = "" if example.policy is None else f" The policy is {policy_name(example.policy)}."
    blocks: list[Block] = [f"{example.story}{policy} The horizon is ${n.horizon}={world.horizon}$."]
    words = Wording(example.bandit.arms, n, printer)
    chances = [printer.number(p) for p in world.probabilities]
    pseudo, realized = (
        [printer.number(x) for x in world.values(term, {})]
        for term in (pseudo_regret, realized_regret)
    )
    names = n.pseudo(world.horizon), n.realized(world.horizon)
    if len(world.paths) <= MAX_LISTED_PATHS:
        rows = [
            [words.path(path) or "(empty)", *(term.marked for term in terms)]
            for path, *terms in zip(world.paths, chances, pseudo, realized)
        ]
        table = Tabular(["Path", "Probability", *(f"${x}$" for x in names)], rows, "lrrr")
        blocks.append(Piece("paths", [table]))
    means = example.expected_pseudo_regret, example.expected_realized_regret
    is_summed = len(chances) <= MAX_SUMMED_PATHS
    equations = (
        chain(n.expected(name), *[added(map(times, chances, x))] * is_summed, *printer.result(mean))
        for name, x, mean in zip(names, (pseudo, realized), means)
    )
    verdict = "agree" if means[0] == means[1] else "differ"
    blocks += [f"Over these {len(world.paths):,} paths the expectations {verdict}:"]
    blocks += [side_by_side(equations), _conditional_mean(example, words)]
    for failure in example.failures:
        blocks += _failure(failure, words)
    return Section(example.title, [*blocks, *_survivors(example, n, printer)])


def _survivors(example: Counterexample, n: Notation, printer: Printer) -> list[Block]:
    world, horizon = example.world, example.world.horizon
    verdict = "Every step of every proof holds."
    if example.broken:
        lost = f"{theorems.cited(*example.broken)} fail{'s' * (len(example.broken) == 1)}"
        verdict = f"{lost}, but {theorems.cited(*example.survivors)} still hold."
    pseudo, realized, noise = (
        printer.number(world.value(E(x))) for x in (pseudo_regret, realized_regret, theorems.noise)
    )
    by_arm = added(
        times(*(printer.number(world.value(x, i=arm)) for x in (gap[i], E(N[i]))))
        for arm in range(len(world.means))
    )
    first = chain(n.expected(n.realized(horizon)), added([pseudo, noise]), realized)
    return [
        f"**What survives.** {verdict} The noise has mean {noise.marked}, so the decomposition "
        "and the arm-by-arm identity read",
        side_by_side([first, chain(n.expected(n.pseudo(horizon)), by_arm, pseudo)]),
    ]


def _conditional_mean(example: Counterexample, words: Wording) -> str:
    witness, n, printer = example.biased_reward, words.notation, words.printer
    if witness is None:
        return "**The conditional mean** of every reward is the stated mean of its arm."
    t = witness.variables["t"]
    arm = words.index(witness.path[t][0])
    given = f"{n.history_at(t)}," * bool(t) + f"{n.assignment_at(t + 1)}={arm}"
    actual = n.expected(rf"{n.reward_at(t + 1)}\mid {given}")
    after = f"after the history {words.path(witness.path[:t])}, " if t else ""
    return (
        f"**The conditional mean** is not the stated one: {after}"
        f"{inline(actual, *printer.result(witness.left))}, but "
        f"{inline(n.mean_of(arm), printer.number(witness.right))}."
    )


def _failure(failure: Failure, words: Wording) -> list[Block]:
    n, printer = words.notation, words.printer
    fact, witness = failure.step.statement, failure.witness
    letters = {"t": n.round, "i": n.arm}
    where = [f"at ${letters.get(x, x)}={value + 1}$" for x, value in witness.variables.items()]
    if not (is_known(fact.left) and is_known(fact.right)):
        where.append(f"on the path {words.path(witness.path)}")
    left, right = (printer.number(x).marked for x in (witness.left, witness.right))
    place = capitalized(" ".join(where) or "here")
    return [
        f"**A step that fails.** By {listed(grounds([failure.step], True))}, the proof of "
        f"{theorems.cited(failure.chain)} claims that",
        stated(fact, n),
        f"{place} the left side is {left} and the right side is {right}.",
    ]
