"""`regret-exact exercises`."""

from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.document_options import LayoutOptions, PageOptions
from regret_exact.cli.options import BudgetOptions, File, ProblemOptions, Seed
from regret_exact.cli.parameters import Option
from regret_exact.notes import exercises
from regret_exact.notes.sheets.kinds import KINDS
from regret_exact.problems.lists import items

PURPOSE = Purpose.WRITE


def command(
    options: ProblemOptions,
    layout: LayoutOptions,
    page: PageOptions,
    limits: BudgetOptions,
    file: File = None,
    seed: Seed = 0,
    count: Annotated[int | None, Option(help="By default one of each kind, or 5 variants.")] = None,
    kind: Annotated[list[str] | None, Option(help=f"Any of {', '.join(KINDS)}.")] = None,
    solutions: Annotated[bool, Option(help="Follow each exercise with its solution.")] = False,
    multiple_choice: Annotated[
        bool, Option(help="Offer wrong answers from common mistakes.")
    ] = False,
) -> None:
    """Write a seeded exercise sheet, for students or with solutions.

    Given a problem, it writes variants of that.

    Example: regret-exact exercises --seed 7 --count 5 --solutions --standalone -o sheet.tex
    """
    format = page.read_format()
    has_problem = file or options != ProblemOptions(title=options.title)
    sheet = exercises(
        seed,
        count,
        [x for text in kind for x in items(text, "--kind")] if kind else None,
        like=options.read_problem(file) if has_problem else None,
        solutions=solutions,
        multiple_choice=multiple_choice,
        title=options.title,
        **layout.read(),
        **limits.read(),
    )
    page.write(sheet, format)
