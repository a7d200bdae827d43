"""`regret-exact check`."""

from collections import Counter
from dataclasses import replace
from json import dumps
from os.path import realpath
from pathlib import Path
from typing import Annotated

from regret_exact import documents
from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import (
    Assume,
    EngineOptions,
    Examples,
    Json,
    NotationName,
    ProblemOptions,
    Symbols,
    expanded,
    read_symbols,
)
from regret_exact.cli.output import Output, complain, emit, ending
from regret_exact.cli.parameters import Argument, Option
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.tables import text_table
from regret_exact.exact.errors import InputError
from regret_exact.exact.formatting import describe, short_text
from regret_exact.problems.checking import check
from regret_exact.problems.findings import CheckReport, Finding
from regret_exact.problems.judging import places_typed
from regret_exact.problems.problem import Solving
from regret_exact.problems.reader import about, example_files, printable
from regret_exact.problems.report import FAILED, INCONCLUSIVE, PASSED, Verdict, worst

PURPOSE = Purpose.CHECK

NOT_CHECKED = "not checked"
EMPTY = "with nothing to check"
"""Such a document, beside one that passes, is no reason to stop a commit."""


def command(
    options: ProblemOptions,
    engine: EngineOptions,
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE...]",
            help=f"Problem files, or documents: {' '.join(documents.SUFFIXES)}.",
        ),
    ] = None,
    claim: Annotated[
        list[str] | None,
        Option(
            metavar="RELATION",
            help="Such as 'E(pseudo_regret) <= 3'. With symbolic means, for all of them; "
            "with --horizon 1:100, at each.",
        ),
    ] = None,
    assume: Assume = None,
    strict: Annotated[bool, Option(help="Reject rounded decimals.")] = False,
    skipped: Annotated[bool, Option(help="List the skipped steps of a document, and why.")] = False,
    allow_empty: Annotated[
        bool,
        Option("--allow-empty", help="Exit 0 even if no document has anything to check."),
    ] = False,
    notation: NotationName = None,
    symbol: Symbols = None,
    examples: Examples = False,
    json: Json = False,
    output: Output = None,
) -> int:
    """Judge claims, problem files and documents: exact, rounded, proved or wrong.

    Exit status: 0 all are right, 1 one is wrong, 2 bad input, 3 undecided or no claims.

    Example: regret-exact check --means p,q --policy ucb1 --horizon 9 --claim 'E(count(B)) < 8'
    """
    sources: list[tuple[str, Path | None]] = [(printable(x), x) for x in expanded(files or [])]
    sources += [(file.name, file) for file in example_files() if examples]
    if not sources and not claim:
        raise InputError("Name the files to check, or give --claim or --examples.")
    if output is not None and realpath(output) in (realpath(x) for _, x in sources if x):
        raise InputError(f"-o would write over {printable(output)}, which is being checked.")
    limits = engine.read()

    def checked(name: str, file: Path | None, solving: Solving) -> tuple[CheckReport, str]:
        if file is None or not _is_document(file):
            keys = options.read_keys(file, keep=["claims"])
            with about(file):
                found = check(keys, *claim or (), assume=assume or (), strict=strict, **solving)
            return found, _section(name, found)
        if claim or assume:
            raise InputError(f"{printable(file)}: --claim and --assume are not for a document.")
        problem, symbols = options.read_keys(), read_symbols(symbol, notation)
        report = documents.check_document(
            file, problem=problem, notation=notation, symbols=symbols, strict=strict, **solving
        )
        return report, report.text(skipped)

    sections, findings, tally, verdicts = [], list[Finding](), Counter[str](), list[Verdict]()
    for name, file in sources or [("", None)]:
        try:
            budget = limits["budget"].enforced(interrupt=True)
            with progress_bar(name or "Checking") as progress, budget:
                report, section = checked(name, file, {**limits, "progress": progress})
        except InputError as error:
            complain(str(error))
            tally[NOT_CHECKED] += 1
            continue
        is_empty = _is_document(file) and all(x.verdict == "skipped" for x in report.findings)
        tally[EMPTY if is_empty else report.verdict] += 1
        verdicts += [report.verdict] if not is_empty else [PASSED] if allow_empty else []
        findings += (replace(x, file=x.file or name or None) for x in report.findings)
        sections.append(section)
    verdicts += [INCONCLUSIVE] * tally[NOT_CHECKED]
    overall = CheckReport(worst(verdicts), None, tuple(findings))
    if len(sources) > 1 and sections:
        kinds = (x for x in (PASSED, INCONCLUSIVE, FAILED, NOT_CHECKED, EMPTY) if tally[x])
        sections.append(f"{len(sources)} files: {', '.join(f'{tally[x]} {x}' for x in kinds)}\n")
    if sections:
        as_json = json or ending(output) == "json"
        emit(dumps(overall.record(), indent=2) + "\n" if as_json else "\n".join(sections), output)
    return 2 if tally[NOT_CHECKED] else overall.exit_status


def _is_document(file: Path | None) -> bool:
    return file is not None and file.suffix.lower() in documents.SUFFIXES


def _section(name: str, report: CheckReport) -> str:
    title = f" ({report.title})" if name and report.title else report.title or ""
    lines = [f"{name}{title}: {report.verdict}".removeprefix(": ")]
    if all(finding.verdict == "holds" for finding in report.findings):
        lines.append("  There are no claims to check. Add them below a line [claims].")
    width = max((len(finding.verdict) for finding in report.findings), default=0)
    # Claimed values line up as a table; statements and rules each take a line.
    valued = [x for x in report.findings if x.claimed is not None]
    rows = iter(text_table([x.text, *_values(x)] for x in valued).splitlines())
    for finding in report.findings:
        row = finding.text if finding.claimed is None else next(rows)
        lines.append(f"  {finding.verdict:{width}}  {row}")
        lines += (" " * (width + 4) + note for note in finding.notes)
    return "\n".join(lines) + "\n"


def _values(finding: Finding) -> tuple[str, str]:
    # Enough digits to see where the claim and the value part.
    claimed = "" if finding.claimed is None else short_text(finding.claimed)
    digits = max(6, len(claimed) + 1 if places_typed(finding.claimed) else 0)
    value = "" if finding.value is None else f"value {describe(finding.value, digits)}"
    return f"claimed {claimed}", value
