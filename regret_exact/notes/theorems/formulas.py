"""Checked terms and chains as TeX. Every formula is read from a kernel theorem."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from regret_exact.exact.formatting import exact_text
from regret_exact.notes.arithmetic import bracketed
from regret_exact.notes.blocks import Equation, Link
from regret_exact.notes.markup import citation, literal
from regret_exact.notes.printer import fraction_tex
from regret_exact.problems.notation import Notation, product, subscripted
from regret_exact.proof import theorems
from regret_exact.proof.chain import Chain, CheckedStep
from regret_exact.proof.kernel import rules
from regret_exact.proof.kernel.printing import Printable, Spelling, written, written_claim
from regret_exact.proof.kernel.rules import (
    CONDITIONAL_MEAN,
    CONDITIONAL_VARIANCE,
    FINITE_VARIANCE,
    INTEGRABLE,
    LARGEST_MEAN,
    Assumption,
    Statement,
    statement,
)
from regret_exact.proof.kernel.terms import REAL, ROUND, Term, free
from regret_exact.proof.symbols import E, Y, gap, i, t

RELATIONS = {"=": "=", ">=": r"\ge", "<=": r"\le", ">": ">", "<": "<"}
REASONS: Mapping[str, tuple[str, str]] = {
    "definition": ("definition", "the definitions"),
    "linear_sum": ("linearity", "linearity"),
    "constant_sum": ("sum of a constant", "summing a constant"),
    "swap_sums": ("swapping sums", "swapping the sums"),
    "one_arm": ("one arm a round", "the fact that each round has exactly one arm"),
    "same_arm": ("same arm", "naming the arm that the indicator picks"),
    "linear_expectation": ("linearity", "linearity"),
    "constant_expectation": ("constant", "taking the expectation of a constant"),
    "tower": ("tower property", "the tower property"),
    "conditional_mean": ("conditional mean", "the hypothesis on the conditional mean"),
    "conditional_variance": ("conditional variance", "the hypothesis on the conditional variance"),
    "uncorrelated_noise": (
        "uncorrelated rounds",
        "the fact that the rounds' noises are uncorrelated",
    ),
    "nonnegative": ("not negative", "leaving out what is not negative"),
    "nonnegative_count": ("no count is negative", "the fact that no count is negative"),
    "drop_condition": ("more terms", "dropping the condition"),
    "condition": ("the condition", "the condition on the sum"),
    "largest_gap": ("largest gap", "bounding each gap by the largest"),
    "nonnegative_gap": ("no gap is negative", "the hypothesis on the gaps"),
    "zero_gap": ("no gap is negative", "the hypothesis on the gaps"),
}
"""Each rule beside a line, and in a sentence after "by"."""


def tex(term: Term, notation: Notation) -> str:
    return written(term, _style(notation))


def _style(n: Notation) -> Spelling:
    def variable(name: str) -> str:
        letter = {"t": n.round, "i": n.arm}.get(name[0]) or n.unused(name[0])
        return subscripted(letter, name[1:]) if name[1:] else letter

    def style(term: Printable, parts: list[str]) -> str:
        match term:
            case ("number", value):
                return fraction_tex(exact_text(value))  # Never rounded, however long.
            case ("round" | "arm" | "real", name):
                return variable(name)
            case ("b" | "c" | "d" as letter, _):
                return subscripted(n.unused(letter), *parts)
            case ("sum", (sort, _), _):
                return (n.over_time if sort == ROUND else n.over_arms)(parts[0]) + parts[1]
            case (sign, _, _) if sign in RELATIONS:
                return parts[0] + product(RELATIONS[sign], parts[1])
        return forms[term[0]](*parts)

    forms: Mapping[str, Callable[..., str]] = {
        "T": lambda: n.horizon,
        "K": lambda: n.arms,
        "mu*": lambda: n.best_mean,
        "max gap": lambda: subscripted(n.gap, r"\max"),
        "mu": n.mean_of,
        "variance": lambda arm: subscripted(n.unused(r"\sigma"), arm) + "^2",
        "A": n.assignment_at,
        "Y": n.reward_at,
        "+": "{}+{}".format,
        "-": "{}-{}".format,
        "*": lambda x, y: product(x, r"\," * y.startswith(n.expectation), y),
        "same": lambda x, y: n.whether(f"{x}={y}"),
        "E": lambda x: n.expected_pseudo() if x == n.pseudo() else n.expected(x),
        "E|": lambda x, t: n.expected(rf"{x}\mid {n.history_at(f'{t}-1')},{n.assignment_at(t)}"),
        "gap": n.gap_of,
        "N": n.count_of,
        "pseudo": n.pseudo,
        "realized": n.realized,
        "()": lambda x: rf"\left({x}\right)" if r"\sum" in x else bracketed(x),
        "negative": "-{}".format,
        "square": "{}^2".format,
        "Var": lambda x: r"\operatorname{Var}" + n.expected(x).removeprefix(n.expectation),
        "indicator": n.whether,
        "sum where": r"\sum_{{{}:{}}}{}".format,
        "where": "{}$ wherever ${}".format,
    }
    return style


def stated(fact: Statement, notation: Notation, end: str = ".") -> Equation:
    step = Link(tex(fact.right, notation), RELATIONS[fact.relation])
    return Equation(tex(fact.left, notation), [step], end)


def assumed(hypothesis: str | Assumption, notation: Notation) -> str:
    """A hypothesis, as a clause."""
    if isinstance(hypothesis, Assumption):
        indices = sorted((x for x in free(hypothesis.claim) if x[0] != REAL), key=tuple)
        every = "".join(f"for every {x[0]} ${tex(x, notation)}$, " for x in indices)
        claim = written_claim(hypothesis.claim, _style(notation))
        return f"{every}${claim}$ ({literal(hypothesis.name)})"
    if hypothesis == FINITE_VARIANCE:
        return "the rewards have finite variance"
    if hypothesis == INTEGRABLE:
        return "the rewards are integrable"
    theorem, where = {
        CONDITIONAL_MEAN: (rules.conditional_mean(E(Y[t], given=t)), "in every round"),
        CONDITIONAL_VARIANCE: (
            rules.conditional_variance(E(theorems.squared_noise, given=t)),
            "in every round",
        ),
        LARGEST_MEAN: (rules.nonnegative_gap(gap[i]), "for every arm"),
    }[hypothesis]
    return f"${stated(statement(theorem), notation, '').tex}$ {where}"


def proved(chain: Chain, notation: Notation, reasons: bool) -> Equation:
    """The chain, line by line."""
    steps = [
        Link(
            tex(step.statement.right, notation),
            RELATIONS[step.statement.relation],
            ", ".join(grounds([step], False)) * reasons,
        )
        for step in chain.steps
    ]
    return Equation(tex(chain.statement.left, notation), steps, ".", stacked=True)


def grounds(steps: Iterable[CheckedStep], in_sentence: bool) -> list[str]:
    """Why these steps hold, each reason once."""
    found = []
    for step in steps:
        for x in step.reasons:
            if isinstance(x, Chain):
                found.append(cited(x))
            # In prose, linearity covers what happens to a constant.
            elif not (x.startswith("constant") and x.replace("constant", "linear") in step.reasons):
                found.append(REASONS[x][in_sentence])
    return list(dict.fromkeys(found)) or ["algebra"]


def cited(chain: Chain) -> str:
    if chain in theorems.ALL:
        return citation(label(chain), title(chain))
    if chain.is_assumption:
        return f"the assumption ({literal(chain.name)})"
    return literal(chain.name) or "an earlier result"


def label(chain: Chain) -> str:
    """Empty for a user's own chain."""
    return next((name.replace("_", "-") for name, x in theorems.NAMED.items() if x == chain), "")


def title(chain: Chain) -> str:
    name = chain.name[:1].lower() + chain.name[1:]
    return name if chain in theorems.ALL else literal(name)
