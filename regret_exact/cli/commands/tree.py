"""`regret-exact tree`."""

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import BudgetOptions, File, ProblemOptions
from regret_exact.cli.results import ResultOptions
from regret_exact.engine.tree import tree
from regret_exact.exact.budget import Progress
from regret_exact.problems.problem import PolicyProblem
from regret_exact.problems.records import Record, record, values_record

PURPOSE = Purpose.COMPUTE


def command(
    options: ProblemOptions, limits: BudgetOptions, results: ResultOptions, file: File = None
) -> None:
    """Every assignment-outcome path, with its probability, both regrets and the noise.

    With --value, those values alone, as sums over the paths.

    Example: regret-exact tree --means 0.60,0.40 --policy 'Fixed([0.75, 0.25])' --horizon 1
    """
    problems, budget = options.read_policy_problems(file), limits.read()["budget"]

    def answer(each: PolicyProblem, progress: Progress) -> Record:
        paths = tree(each.bandit, each.policy, each.whole_horizon, budget=budget, progress=progress)
        return values_record(paths.value, results.formulas) if results.values else record(paths)

    results.write(problems, answer, budget, "Lower the horizon, or use analyze.")
