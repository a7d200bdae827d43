"""`regret-exact grid`."""

from fractions import Fraction
from math import prod
from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import EngineOptions, File, PolicyOptions
from regret_exact.cli.output import emit
from regret_exact.cli.parameters import Option
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.results import ResultOptions, Values, check_values, within
from regret_exact.engine.grid import analyze_grid
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.gate import positive, rational, sequence
from regret_exact.problems.lists import items
from regret_exact.problems.problem import PolicyProblem, singles
from regret_exact.problems.reader import about, problem_from
from regret_exact.problems.records import grid_record

PURPOSE = Purpose.COMPUTE

MAX_STEPS = 100_000
BYTES_PER_NUMBER = 300


def command(
    options: PolicyOptions,
    engine: EngineOptions,
    results: ResultOptions,
    file: File = None,
    values: Values = None,
    worst: Annotated[bool, Option(help="Give only the worst case.")] = False,
) -> None:
    """Expected regret over a grid of Bernoulli means, and its worst case.

    Each mean is a number or a range FIRST:LAST:STEP. Repeat --policy to compare.
    --value adds any formula at each point, such as a power curve.

    Example: regret-exact grid --means 0.5,0:1:0.1 --policy ucb1 --horizon 20
    """
    keys = options.read_keys(file)
    with about(file):
        if "means" not in keys or "policy" not in keys:
            raise InputError("A grid needs a policy, and means with ranges such as 0.5,0:1:0.1.")
        axes = [_axis(mean) for mean in sequence(items(keys["means"], "means"), "means")]
        problem = problem_from(keys | {"means": [axis[0] for axis in axes], "best": None})
    records, arms = {}, list(problem.bandit.arms)
    policies = [each for each in singles(problem) if isinstance(each, PolicyProblem)]
    limits = engine.read()

    points = 0 if worst else prod(map(len, axes)) * len(policies)
    with within(limits["budget"], len(policies), "Add --worst, or take longer steps."):
        # A point has its means, its expected counts and its regret.
        checkpoint(allocating=BYTES_PER_NUMBER * points * (2 * len(axes) + 1))
        for each in policies:
            check_values(each, values or ())
            with about(each.name), progress_bar(each.name or "Computing") as progress:
                grid = analyze_grid(
                    axes, each.policy, each.horizon, **limits, progress=progress, arms=arms
                )
                records[each.name] = grid_record(grid, arms, not worst, values or ())
        text = results.text(records, problem.title, problem.unit)
    emit(text, results.output)


def _axis(mean: object) -> list[Fraction]:
    if not isinstance(mean, str) or ":" not in mean:
        return [rational(mean, "a mean")]
    if len(parts := mean.split(":")) != 3:
        raise InputError(f"A range is FIRST:LAST:STEP, as in 0:1:0.1, not {quoted(mean)}.")
    first, last = (rational(end, "the end of a range") for end in parts[:2])
    step = positive(parts[2], "the step of a range")
    steps = (last - first) / step
    if steps.denominator != 1 or not 0 <= steps <= MAX_STEPS:
        raise InputError(
            f"The range {quoted(mean)} must rise from its first value to its last in a whole "
            f"number of steps, at most {MAX_STEPS:,}. Write FIRST:LAST:STEP, as in 0:1:0.1."
        )
    return [first + index * step for index in range(int(steps) + 1)]
