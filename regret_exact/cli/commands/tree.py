"""`regret-exact tree`."""

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import BudgetOptions, File, ProblemOptions
from regret_exact.cli.output import emit
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.results import ResultOptions, Values, check_values, within
from regret_exact.engine.tree import tree
from regret_exact.problems.reader import about
from regret_exact.problems.records import record, values_record

PURPOSE = Purpose.COMPUTE


def command(
    options: ProblemOptions,
    limits: BudgetOptions,
    results: ResultOptions,
    file: File = None,
    values: Values = None,
) -> None:
    """Every assignment-outcome path, with its probability, both regrets and the noise.

    With --value, those values alone, as sums over the paths.
    For course notes, use derive --piece tree.

    Example: regret-exact tree --means 0.60,0.40 --policy 'Fixed([0.75, 0.25])' --horizon 1
    """
    problems, records = options.read_policy_problems(file), {}
    budget = limits.read()["budget"]
    with within(budget, len(problems), "Lower the horizon, or use analyze."):
        for each in problems:
            check_values(each, values or ())
            with about(each.name), progress_bar(each.name or "Walking") as progress:
                paths = tree(
                    each.bandit, each.policy, each.horizon, budget=budget, progress=progress
                )
                records[each.name] = values_record(paths.value, values) if values else record(paths)
        text = results.text(records, problems[0].title, problems[0].unit)
    emit(text, results.output)
