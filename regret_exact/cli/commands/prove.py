"""`regret-exact prove`."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.document_options import PageOptions
from regret_exact.cli.options import (
    BudgetOptions,
    File,
    NotationName,
    PolicyOptions,
    Symbols,
    read_symbols,
)
from regret_exact.cli.output import emit
from regret_exact.cli.parameters import Option
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.proof_screen import (
    applied_lines,
    counterexample_lines,
    instance_lines,
    theorem_lines,
)
from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import whole
from regret_exact.model.bandit import Bandit
from regret_exact.notes.document import Document
from regret_exact.notes.theorems.counterexamples import counterexample_notes
from regret_exact.notes.theorems.general import applied_theorems, general_theorems
from regret_exact.notes.theorems.instances import instance_notes
from regret_exact.problems.lists import items, listed
from regret_exact.problems.reader import about, bandit_from, problem_from
from regret_exact.proof import Instance, prove_instance, theorems
from regret_exact.proof.counterexamples import standard

PURPOSE = Purpose.WRITE


def command(
    problem: PolicyOptions,
    limits: BudgetOptions,
    page: PageOptions,
    file: File = None,
    only: Annotated[
        str | None,
        Option(
            "--theorems", metavar="LIST", help="Only these, as in 3,6, and those that they cite."
        ),
    ] = None,
    counterexamples: Annotated[
        bool, Option(help="Show what fails without each hypothesis.")
    ] = False,
    reasons: Annotated[bool, Option(help="Show the reason beside each step of a proof.")] = False,
    notation: NotationName = None,
    symbol: Symbols = None,
) -> int:
    """Check the general theorems, or the identities for one K and T.

    With a horizon and no policy, the instance covers every policy. Without means, --arms is K.

    Examples:

    regret-exact prove --format latex --standalone --reasons -o theorems.tex

    regret-exact prove --arms 2 --horizon 4

    regret-exact prove --means 0.60,0.45 --policy ucb1 --horizon 5
    """
    format = page.screen_format(notation or symbol)
    symbols = read_symbols(symbol, notation)
    keys = problem.read_keys(file)
    if only is not None and (keys or file or counterexamples):
        raise InputError("--theorems chooses among the general theorems, and takes no problem.")
    instances = []
    lines: Iterator[str]
    if counterexamples:
        if keys or file:
            raise InputError("--counterexamples takes no problem. Use Python for other numbers.")
        examples = standard()
        lines = (line for example in examples for line in counterexample_lines(example))
        document = partial(counterexample_notes, *examples, notation=notation, symbols=symbols)
    elif keys.keys() & {"assignments", "expected_counts"}:
        with about(file):
            stated = problem_from(keys)
        lines = applied_lines(stated)
        document = partial(applied_theorems, stated, reasons, notation, symbols)
    elif keys or file:
        with about(file):
            instances = _instances(keys, limits)
        lines = (line for instance in instances for line in instance_lines(instance))
        document = partial(_joined, instances, notation, symbols)
    else:
        numbers = items(only, "--theorems")
        lines = theorem_lines(theorems.with_cited(numbers), reasons)
        document = partial(general_theorems, notation, symbols, reasons, numbers)
    if format == "text":
        emit("\n".join(lines).rstrip("\n") + "\n", page.output)
    else:
        page.write(document(), format)
    return 0 if all(instance.holds for instance in instances) else 1


def _instances(keys: Mapping[str, object], limits: BudgetOptions) -> list[Instance]:
    if "horizon" not in keys:
        raise InputError("An instance needs a horizon, as in --arms 2 --horizon 4.")
    horizon, outcomes = whole(keys["horizon"], "horizon"), None
    if keys.keys() & {"means", "probabilities"}:
        arms: Bandit | int = bandit_from(keys)
    elif str(count := keys.get("arms", 2)).isdecimal():
        arms = whole(count, "arms")
        outcomes = listed(keys["outcomes"], "outcomes") if "outcomes" in keys else None
    else:
        raise InputError("Without means, arms is their number, as in --arms 3.")
    policy = keys.get("policy")
    with progress_bar("Proving") as progress:
        return [
            prove_instance(
                arms, horizon, each, outcomes=outcomes, **limits.read(), progress=progress
            )
            for each in (policy.values() if isinstance(policy, dict) else [policy])
        ]


def _joined(instances: list[Instance], notation: str | None, symbols: dict[str, str]) -> Document:
    return Document("", [instance_notes(instance, notation, symbols) for instance in instances])
