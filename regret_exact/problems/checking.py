"""`check`: every claim of a problem against the truth."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Unpack

from regret_exact.model.allocation import UnbalancedCounts
from regret_exact.problems.claims import folded, one_or_more
from regret_exact.problems.decomposition import COUNTS_RULE, decomposition_checks
from regret_exact.problems.findings import CheckReport, Finding
from regret_exact.problems.problem import CountsProblem, Problem, Solving, singles
from regret_exact.problems.reader import (
    KINDS,
    about,
    checked_keys,
    claims_table,
    printable_text,
    problem_from,
    with_horizons,
)
from regret_exact.problems.relations import Judge
from regret_exact.problems.toml import read_toml
from regret_exact.problems.traces import TRACE_CLAIMS, is_trace, trace_findings, trace_from


def check(
    problem: Problem | Mapping[str, object] | str | PathLike[str],
    *statements: str,
    assume: str | Iterable[str] = (),
    strict: bool = False,
    **options: Unpack[Solving],
) -> CheckReport:
    """Judges the claims of a problem, a problem file or a mapping of its keys, and these too.

    `strict` rejects rounded decimals. The other options are those of `analyze`.
    """
    if isinstance(problem, str | PathLike):
        with about(problem):
            return check(read_toml(problem), *statements, assume=assume, strict=strict, **options)
    assumed, findings = one_or_more(assume, "assume"), list[Finding]()
    horizons: Sequence[int] = ()
    if isinstance(problem, Mapping):
        keys, horizons = with_horizons(checked_keys(problem))
        if statements and not keys.keys() & {*KINDS, "claims"}:
            judge = Judge(problem, strict, assume=assumed, **options)
            return CheckReport.of(map(judge.relation, statements))
        if is_trace(keys):
            claims = claims_table(keys)
            findings += trace_findings(trace_from(keys, options.get("budget")), claims, strict)
            # Any other claim is about the path alone.
            rest = {key: x for key, x in claims.items() if folded(key) not in TRACE_CLAIMS}
            if not (rest or statements):
                return CheckReport.of(findings, printable_text(keys.get("title"), "title"))
            keys, horizons = keys | {"claims": rest, "policy": None, "horizon": None}, ()
        try:
            problem = problem_from(keys)
        except UnbalancedCounts as error:
            notes = (str(error), "No claim was judged.")
            return CheckReport.of([Finding(COUNTS_RULE, "fails", notes=notes)])
    for single in singles(problem):
        with about(single.name):
            judge = Judge(single, strict, assume=assumed, horizons=horizons, **options)
            # A slip in the last statement should not wait for the proof of the first.
            found = list(map(judge.claim, [*single.claims, *map(judge.read, statements)]))
        if isinstance(single, CountsProblem):
            found += decomposition_checks(single, strict)
        prefix = f"{single.name}: " if single.name else ""
        findings += (replace(finding, text=prefix + finding.text) for finding in found)
    return CheckReport.of(findings, problem.title)
