"""`regret-exact grid`."""

from fractions import Fraction
from math import prod
from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import Assume, EngineOptions, File, PolicyOptions
from regret_exact.cli.parameters import Option
from regret_exact.cli.results import ResultOptions
from regret_exact.engine.grid import analyze_grid
from regret_exact.exact.budget import Progress, checkpoint
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.gate import positive, rational
from regret_exact.problems.claims import ClaimReader
from regret_exact.problems.lists import listed
from regret_exact.problems.problem import PolicyProblem, singles
from regret_exact.problems.reader import about, problem_from
from regret_exact.problems.records import Record, grid_record

PURPOSE = Purpose.COMPUTE

MAX_STEPS = 100_000
BYTES_PER_NUMBER = 300


def command(
    options: PolicyOptions,
    engine: EngineOptions,
    results: ResultOptions,
    file: File = None,
    assume: Assume = None,
    worst: Annotated[bool, Option(help="Give only the worst case.")] = False,
) -> None:
    """Expected regret over a grid of Bernoulli means, and its worst case.

    Each mean is a number or a range FIRST:LAST:STEP. Repeat --policy to compare.
    --value adds any formula at each point, such as a power curve.
    --assume keeps some points, as 'mu(A) = mu(B)' does for a type I error.

    Example: regret-exact grid --means 0.5,0:1:0.1 --policy ucb1 --horizon 20
    """
    keys = options.read_keys(file)
    with about(file):
        if "means" not in keys or "policy" not in keys:
            raise InputError("A grid needs a policy, and means with ranges such as 0.5,0:1:0.1.")
        axes = [_axis(mean) for mean in listed(keys["means"], "means")]
        problem = problem_from(keys | {"means": [axis[0] for axis in axes], "best": None})
    policies = [each for each in singles(problem) if isinstance(each, PolicyProblem)]
    limits, arms = engine.read(), problem.bandit.arms
    for assumption in assume or ():
        ClaimReader(arms, ()).assumption(assumption)

    def answer(each: PolicyProblem, progress: Progress) -> Record:
        if each is policies[0] and not worst:
            # A point has its means, its expected counts and its regret.
            numbers = prod(map(len, axes)) * len(policies) * (2 * len(axes) + 1)
            checkpoint(allocating=BYTES_PER_NUMBER * numbers)
        grid = analyze_grid(
            axes, each.policy, each.whole_horizon, **limits, progress=progress, arms=arms
        )
        return grid_record(grid, arms, not worst, results.formulas, assume or ())

    results.write(policies, answer, limits["budget"], "Add --worst, or take longer steps.")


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
