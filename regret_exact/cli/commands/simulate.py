"""`regret-exact simulate`"""

from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import File, PolicyOptions, Seed
from regret_exact.cli.oracle_options import one_problem
from regret_exact.cli.output import Output, emit, ending
from regret_exact.cli.parameters import Option
from regret_exact.cli.progress import progress_bar
from regret_exact.cli.tables import csv_label
from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import one_of, whole

PURPOSE = Purpose.TEST

FORMATS = ("csv", "tsv", "jsonl")


def command(
    options: PolicyOptions,
    file: File = None,
    runs: Annotated[str, Option(metavar="N", help="How many runs.")] = "1000",
    seed: Seed = 0,
    format: Annotated[
        str | None,
        Option(metavar="csv|tsv|jsonl", help="By default the file's ending, or else csv."),
    ] = None,
    summary: Annotated[bool, Option(help="Show a few runs and the averages, not the log.")] = False,
    output: Output = None,
) -> None:
    """Simulate runs of a policy, and write the log that audit reads.

    Example: regret-exact simulate --means 0.6,0.45 --policy thompson --horizon 20 --summary
    """
    from regret_exact.oracle.simulation import simulate

    problem, count = one_problem(options, file), whole(runs, "runs", 1)
    named = ending(output).replace("ndjson", "jsonl")
    format = one_of(format or (named if named in FORMATS else "csv"), "--format", FORMATS)
    if format != "jsonl" and not summary:
        for label in problem.bandit.arms:
            if csv_label(label) != label:
                raise InputError(
                    f"A spreadsheet would take the label {label!r} for a formula. "
                    "Rename the arm, or use --format jsonl."
                )
    with progress_bar("Simulating") as progress:
        result = simulate(
            problem.bandit,
            problem.policy,
            problem.whole_horizon,
            count,
            seed=seed,
            progress=progress,
        )
    emit(f"{result}\n" if summary else result.text(format), output)
