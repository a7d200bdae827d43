"""The general theorems, and users' own chains, as documents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from regret_exact.notes.blocks import NEW_PARAGRAPH, Block, Piece, Proof, Proposition, Section
from regret_exact.notes.derivations import derive
from regret_exact.notes.document import Document
from regret_exact.notes.glossary import defined, definitions
from regret_exact.notes.markup import listed, literal
from regret_exact.notes.printer import Printer
from regret_exact.notes.theorems.formulas import (
    assumed,
    grounds,
    label,
    proved,
    stated,
    tex,
    title,
)
from regret_exact.notes.wording import wording
from regret_exact.problems import PathProblem, Problem
from regret_exact.problems.notation import Notation
from regret_exact.proof import Chain, theorems
from regret_exact.proof.kernel.rules import FINITE_VARIANCE, INTEGRABLE, fixed
from regret_exact.proof.kernel.terms import ARM, REAL, ROUND, free
from regret_exact.proof.symbols import max_gap

_KINDS = {ROUND: "round", ARM: "arm", REAL: "constant"}


def general_theorems(
    notation: str | None = None,
    symbols: Mapping[str, str] | None = None,
    reasons: bool = False,
    only: Iterable[object] | None = None,
) -> Document:
    """Every theorem with its proof. By default each half has its usual notation.

    `only` picks theorems by number. Those that their proofs cite come with them.
    """
    chosen = theorems.with_cited(only)
    first, second = (Notation.of(notation or usual, symbols) for usual in ("bar", "script"))
    if not any(chain in chosen for chain in theorems.TWO_REGRETS):
        first = second
    blank = second.expected(r"\,\cdot\,")
    change = f"From here on, an expectation is written ${blank}$." * (first != second)
    groups = [
        ("The two regrets", theorems.TWO_REGRETS, first, []),
        ("Regret arm by arm", theorems.BY_ARM, second, [change]),
        ("Bounds and variance", theorems.FURTHER, second, []),
    ]
    sections: list[Block] = [definitions(first), Section("Setting", list(_setting(first)))]
    for heading, group, n, lead in groups:
        if blocks := [x for chain in group if chain in chosen for x in _theorem(chain, n, reasons)]:
            terms = ["pseudo_regret", *["count"] * (group is not theorems.TWO_REGRETS)]
            sections.append(Section(heading, [*lead, *defined(n, *terms), *blocks]))
    return Document("Regret identities for every policy", sections, first.words)


def proof_of(
    chain: Chain,
    notation: str = "bar",
    symbols: Mapping[str, str] | None = None,
    reasons: bool = False,
) -> Document:
    """One chain, shipped or a user's own, with its hypotheses."""
    n = Notation.of(notation, symbols)
    return Document("", _theorem(chain, n, reasons), n.words)


def theorems_for(problem: Problem) -> tuple[Chain, ...]:
    """The theorems that one path, or given counts, illustrate."""
    if isinstance(problem, PathProblem):
        return theorems.decomposition, theorems.arm_by_arm
    return theorems.arm_by_arm, theorems.expected_arm_by_arm


def applied_theorems(
    problem: Problem, reasons: bool, notation: str | None, symbols: Mapping[str, str]
) -> Document:
    """Those theorems with their proofs, and then the problem's own numbers."""
    is_path = isinstance(problem, PathProblem)
    notation, bandit = notation or ("bar" if is_path else "script"), problem.bandit
    n = wording(bandit.arms, notation, symbols, Printer().following(bandit.means)).notation
    general: list[Block] = [*defined(n, "gap", "count", "pseudo_regret")]
    general += defined(n, "realized_regret") if is_path else []
    general += (x for chain in theorems_for(problem) for x in _theorem(chain, n, reasons))
    values = derive(problem, title="Value for these numbers", notation=notation, symbols=symbols)
    parts = [Section("General theorem", general), values]
    return Document(literal(problem.title or ""), parts, n.words)


def _setting(n: Notation) -> Iterator[Block]:
    yield (
        rf"There are ${n.arms}\ge1$ arms with fixed means, and a fixed horizon ${n.horizon}\ge0$. "
        "The policy is arbitrary: it may adapt and it may randomize."
    )
    yield from defined(n, "mean", "gap", "round", "history", "pseudo_regret", "realized_regret")
    yield NEW_PARAGRAPH
    yield (
        f"Few of the results need ${n.best_mean}$ to be the largest mean. Each states exactly the "
        "hypotheses that its proof uses, and every step was checked from a short list of rules "
        f"with ${n.arms}$ and ${n.horizon}$ left free."
    )


def _theorem(chain: Chain, n: Notation, reasons: bool) -> list[Block]:
    fact = chain.statement
    variables = sorted((free(fact.left) | free(fact.right)) - fixed(fact), key=tuple)
    every = [f"for every {_KINDS[x[0]]} ${tex(x, n)}$" for x in variables]
    scope = listed([*every, *filter(None, [chain.scope])])
    implied = {INTEGRABLE} if FINITE_VARIANCE in fact.hypotheses else set()
    held = [assumed(x, n) for x in sorted(fact.hypotheses - implied, reverse=True)]
    if clauses := [f"that {x}" for x in held + [assumed(x, n) for x in chain.assumptions]]:
        opening = f"Suppose {listed(clauses)}. Then" + f", {scope}," * bool(scope)
    else:
        opening = listed(["For every policy", *filter(None, [scope])]) + ","
    number = theorems.ALL.index(chain) + 1 if chain in theorems.ALL else None
    suffix = f"-{number}" if number else ""
    claim: list[Block] = [opening, Piece(f"equation{suffix}", [stated(fact, n)])]
    if (largest := tex(max_gap, n)) in tex(fact.right, n):
        claim.insert(0, rf"Write ${largest}=\max_{{{n.arm}}}{n.gap_of()}$.")
    blocks: list[Block] = [
        Piece(f"theorem{suffix}", [Proposition(label(chain), number, title(chain), claim)])
    ]
    if chain.steps:
        lead = "Step by step," if reasons else f"By {listed(grounds(chain.steps, True))},"
        blocks.append(Piece(f"proof{suffix}", [Proof([lead, proved(chain, n, reasons)])]))
    return blocks
