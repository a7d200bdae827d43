"""`regret-exact analyze`."""

from typing import Annotated, Any

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import Assume, EngineOptions, File, ProblemOptions
from regret_exact.cli.output import emit
from regret_exact.cli.parameters import Option
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.results import ResultOptions, Values, check_values, within
from regret_exact.engine.all_means import questions
from regret_exact.engine.analysis import Analysis
from regret_exact.engine.values.results import run_of
from regret_exact.exact.errors import InputError
from regret_exact.formulas.exactly import probability
from regret_exact.model.allocation import Allocation
from regret_exact.problems.lists import items
from regret_exact.problems.problem import PolicyProblem, Single, singles
from regret_exact.problems.reader import about
from regret_exact.problems.records import (
    Record,
    extremum_record,
    holds_symbols,
    record,
    values_record,
)

PURPOSE = Purpose.COMPUTE

MAX_SCREEN_VALUES = 101
MAX_SCREEN_SYMBOLIC_HORIZON = 3
ROUNDED_COUNTS = "The counts miss the horizon by their rounding. These figures use them as typed."


def command(
    options: ProblemOptions,
    engine: EngineOptions,
    results: ResultOptions,
    file: File = None,
    values: Values = None,
    maximize: Annotated[
        str | None, Option(metavar="FORMULA", help="Its largest value over symbolic means.")
    ] = None,
    minimize: Annotated[str | None, Option(metavar="FORMULA", help="Its smallest.")] = None,
    assume: Assume = None,
    laws: Annotated[
        bool | None, Option(help="The laws. By default long ones are left off the screen.")
    ] = None,
    rounds: Annotated[
        bool, Option(help="Add arm probabilities and regret for each round.")
    ] = False,
    counts: Annotated[bool, Option(help="Add each count's law.")] = False,
    joint: Annotated[bool, Option(help="Add the regrets' joint law.")] = False,
    quantiles: Annotated[
        str, Option(metavar="LIST", help="Add quantiles at these levels: 0.05,0.5,0.95.")
    ] = "",
) -> None:
    """The laws of both regrets and the table of arms; also one path, or given counts.

    With --value, those values alone. Repeat --policy or --expected-counts to compare.

    Example: regret-exact analyze --means 0.60,0.45 --policy ucb1 --horizon 20
    """
    problem = options.read_problem(file)
    levels = [probability(x, "a quantile's level") for x in items(quantiles, "quantiles")]
    asked = {"rounds": rounds, "counts": counts, "joint": joint, "quantiles": levels, "laws": laws}
    details = {name: value for name, value in asked.items() if value}
    searches = [formula for formula in (maximize, minimize) if formula is not None]
    if bool(details) + bool(values) + len(searches) > 1:
        raise InputError(
            "--value, --maximize and --minimize each give their answer alone. Use one of them, "
            "and leave out --laws, --rounds, --counts, --joint and --quantiles."
        )
    if assume and not searches:
        raise InputError("--assume narrows --maximize or --minimize. Add one, or leave it out.")
    limits, records, footnote = engine.read(), {}, ""
    advice = "Lower the horizon." if values else "Add --no-laws, or lower the horizon."
    with within(limits["budget"], len(singles(problem)), advice):
        for single in singles(problem):
            check_values(single, values or ())
            with about(single.name), progress_bar(single.name or "Computing") as progress:
                if searches:
                    search = {"assume": assume or (), "budget": limits["budget"]}
                    records[single.name] = _extremum(
                        single, searches[0], bool(maximize), search | {"progress": progress}
                    )
                    footnote = f"This is the {'largest' if maximize else 'smallest'} {searches[0]}."
                    continue
                result = single.solve(**limits, progress=progress)
                if isinstance(result, Allocation) and result.unrounded:
                    footnote = ROUNDED_COUNTS
                if values:
                    records[single.name] = values_record(run_of(result).value, values)
                    continue
                shown = {}
                if isinstance(result, Analysis) and not laws and result.gives("laws"):
                    if laws is False:
                        shown["laws"] = False
                    elif results.on_screen and (single.name or _is_long(result)):
                        shown["laws"], footnote = False, "Add --laws to see the laws."
                records[single.name] = record(result, **shown | details)
        text = results.text(records, problem.title, problem.unit, footnote)
    emit(text, results.output)


def _extremum(problem: Single, formula: str, largest: bool, search: dict[str, Any]) -> Record:
    if not isinstance(problem, PolicyProblem):
        raise InputError("A search over the means needs --policy and --horizon.")
    find = questions.maximize if largest else questions.minimize
    found = find(problem.bandit, problem.policy, problem.horizon, formula, **search)
    return extremum_record(found.value, found.at)


def _is_long(result: Analysis) -> bool:
    if holds_symbols(result):
        return result.horizon > MAX_SCREEN_SYMBOLIC_HORIZON
    laws = [result.total_reward, *([] if result.bandit.priors else [result.pseudo_regret])]
    return any(len(law.values) > MAX_SCREEN_VALUES for law in laws)
