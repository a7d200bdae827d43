"""`regret-exact plot`."""

from pathlib import Path
from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.document_options import Width
from regret_exact.cli.options import (
    EngineOptions,
    File,
    NotationName,
    ProblemOptions,
    Symbols,
    read_symbols,
)
from regret_exact.cli.output import replacing
from regret_exact.cli.parameters import Option
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.results import Values
from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import one_of
from regret_exact.problems.lists import items
from regret_exact.problems.problem import CountsProblem, PolicyProblem, Solving, singles

PURPOSE = Purpose.WRITE

KINDS = ("laws", "contributions", "time", "mean", "map")


def command(
    options: ProblemOptions,
    engine: EngineOptions,
    output: Annotated[Path, Option("--output", "-o", help="A .png, .svg or .pdf file.")],
    file: File = None,
    kind: Annotated[
        str | None,
        Option(
            metavar="|".join(KINDS),
            help="By default laws for a policy, time for several, contributions for given counts.",
        ),
    ] = None,
    vary: Annotated[
        str | None,
        Option(metavar="ARMS", help="The arm whose mean varies or, for a map, two: A,B."),
    ] = None,
    value: Values = None,
    notation: NotationName = None,
    symbol: Symbols = None,
    width: Width = "article",
) -> None:
    """A figure: the two laws, the arms' contributions, or any value against time or the means.

    Each --value is a curve, so a bound can be drawn beside what it bounds.

    Examples:

    regret-exact plot --means 0.60,0.45 --policy ucb1 --horizon 20 -o laws.pdf

    regret-exact plot problem.toml --value 'E(count(B))' --value '8*ln(T)/gap(B)^2' -o bound.pdf
    """
    problem = options.read_problem(file)
    problems, varied = singles(problem), items(vary, "arms") or []
    policies = {x.name or repr(x.policy): x for x in problems if isinstance(x, PolicyProblem)}
    default = "contributions" if not policies else "time" if len(policies) > 1 or value else "laws"
    kind = one_of(kind or ("map" if varied[1:] else "mean" if varied else default), "kind", KINDS)
    first = problems[0]
    if not policies and (kind != "contributions" or not isinstance(first, CountsProblem)):
        raise InputError("A figure needs a policy or, for contributions, given counts.")
    if varied and (kind not in ("mean", "map") or (kind == "mean" and varied[1:])):
        raise InputError("--vary takes one arm with --kind mean, and two with --kind map.")
    if value and kind in ("laws", "contributions"):
        raise InputError("--value goes with --kind time, mean or map.")
    try:
        from regret_exact.notes import plots
        from regret_exact.notes.plots.style import LookOptions, file_format
        from regret_exact.notes.plots.values import REGRET
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from None
    file_format(output)

    look = LookOptions(title=problem.title, unit=problem.unit, notation=notation, width=width)
    look["symbols"] = read_symbols(symbol, notation)
    with progress_bar() as progress:
        limits = Solving(**engine.read(), progress=progress)
        if isinstance(first, PolicyProblem) and (value or kind in ("mean", "map")):
            chosen = {name: x.policy for name, x in policies.items()}
            subject, values = (first.bandit, chosen, first.whole_horizon), value or REGRET
            if kind == "time":
                figure = plots.plot_against_horizon(*subject, values, **look, **limits)
            elif kind == "mean":
                figure = plots.plot_against_mean(*subject, vary, values, **look, **limits)
            else:
                figure = plots.plot_map(*subject, varied or None, values, **look, **limits)
        elif policies:
            draw = {"laws": plots.plot_laws, "time": plots.plot_over_time}
            found = {name: x.solve(**limits, rounds=kind == "time") for name, x in policies.items()}
            figure = draw.get(kind, plots.plot_contributions)(found, **look)
        else:
            counts = {x.name or "": x.allocation for x in problems if isinstance(x, CountsProblem)}
            figure = plots.plot_contributions(counts, **look)
    with replacing(output) as scratch:
        plots.save_figure(figure, scratch)
