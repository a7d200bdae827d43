"""Worked derivations. Each kind of problem has a module with a `statement` and its `working`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import TypeAlias, Unpack

from regret_exact.engine.analysis import Analysis
from regret_exact.engine.trace import Trace
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.gate import whole
from regret_exact.model.allocation import Allocation
from regret_exact.model.path import Path
from regret_exact.notes.blocks import NEW_PARAGRAPH, Block
from regret_exact.notes.derivations import arms, comparison, counts, path, policy, traces
from regret_exact.notes.derivations.rules import short_names
from regret_exact.notes.derivations.source import source
from regret_exact.notes.derivations.style import Style
from regret_exact.notes.document import Document
from regret_exact.notes.glossary import definitions
from regret_exact.notes.markup import literal
from regret_exact.notes.printer import Printer
from regret_exact.notes.wording import Wording, wording
from regret_exact.problems import Alternatives, Problem, load_problem
from regret_exact.problems.notation import Notation
from regret_exact.problems.problem import Result, Single, Solving

Subject: TypeAlias = Result | comparison.Rivals
ProblemOrFile: TypeAlias = Problem | str | PathLike[str]


def derive(
    problem: ProblemOrFile | Subject | Trace,
    *,
    title: str | None = None,
    unit: str | None = None,
    compact: bool = False,
    notation: str | None = None,
    symbols: Mapping[str, str] | None = None,
    numbers: str = "auto",
    decimal_comma: bool = False,
    digits: int = Printer.digits,
    **computation: Unpack[Solving],
) -> Document:
    """The worked derivation of a problem, a problem file, or a result.

    A result is a `Path`, an `Allocation`, an `Analysis`, a `Trace`, or a mapping from names to
    allocations or to analyses, as `compare` gives. Any other keyword (`arithmetic`, `budget`,
    `progress`) is for `analyze`.
    """
    if unknown := computation.keys() - Solving.__optional_keys__:
        raise TypeError(f"derive() got an unexpected keyword argument {min(unknown)!r}")
    printer = Printer(numbers, decimal_comma, digits)
    Notation.of(notation or "bar", symbols)  # A mistake in these should not wait for a long job.
    problem = load_problem(problem) if isinstance(problem, str | PathLike) else problem
    if isinstance(problem, Single | Alternatives):
        title, unit = problem.title if title is None else title, unit or problem.unit
    subject = problem if isinstance(problem, Trace) else solved(problem, computation)
    words: Wording
    blocks: list[Block]
    if not isinstance(subject, Trace):
        results = results_in(subject)
        words = style = Style.of(results, unit, printer, notation, symbols, compact)
        statement, working = parts(subject, style)
        blocks = [source(results, style), *statement, NEW_PARAGRAPH, *working]
    elif subject.path is not None and subject.played:
        words = style = Style.of([subject.path], unit, printer, notation, symbols, compact=True)
        blocks = [*traces.followed(subject, style), NEW_PARAGRAPH, source([subject.path], style)]
        blocks += [*arms.means(style), *path.regrets(subject.path, style)]
    else:
        printer = printer.following((), (each.reward for each in subject.played))
        words = wording(subject.arms, notation or "bar", symbols, printer)
        blocks = list(traces.followed(subject, words))
    n = words.notation
    return Document(literal(title or ""), [definitions(n), *blocks], n.words)


def solved(problem: ProblemOrFile | Subject, computation: Solving) -> Subject:
    """The result of a problem or of its file. A result stays as it is."""
    problem = load_problem(problem) if isinstance(problem, str | PathLike) else problem
    if isinstance(problem, Alternatives):
        return rivals({x.name or "": x.solve(**computation) for x in problem.problems})
    if isinstance(problem, Mapping):
        return rivals(problem)
    return problem.solve(**computation) if isinstance(problem, Single) else problem


def parts(subject: Subject, style: Style) -> tuple[Iterator[Block], Iterator[Block]]:
    """What is given, and what follows from it."""
    match subject:
        case Path():
            return path.statement(subject, style), path.working(subject, style)
        case Allocation():
            return counts.statement(subject, style), counts.working(subject, style)
        case Analysis():
            return policy.statement(subject.policy, style), policy.working(subject, style)
    return comparison.statement(subject, style), comparison.working(subject, style)


def results_in(subject: Result | Mapping[str, Result]) -> Sequence[Result]:
    results = list(subject.values()) if isinstance(subject, Mapping) else [subject]
    if not results or not all(isinstance(result, Result) for result in results):
        raise InputError(
            "derive needs a problem, its file, a Path, an Allocation, an Analysis or a comparison, "
            f"not {quoted(subject)}."
        )
    if len({(type(result), result.bandit, result.horizon) for result in results}) > 1:
        raise InputError(
            "What is compared must be of one kind, with the same arms and horizon. "
            "Derive the others one by one."
        )
    if whole(results[0].horizon, "horizon") == 0:
        raise InputError("There is nothing to derive in 0 rounds. Give at least one.")
    return results


def rivals(named: Mapping[str, Result]) -> Subject:
    """By their short names, or else by number. One alone is no comparison."""
    results = results_in(named)
    if len(results) == 1:
        return results[0]
    if not (compared := [x for x in results if not isinstance(x, Path)]):
        raise InputError("Only counts and policies can be compared. Derive paths one by one.")
    names = short_names({name: getattr(x, "policy", None) for name, x in named.items()})
    return dict(zip(names or map(str, range(1, len(results) + 1)), compared))
