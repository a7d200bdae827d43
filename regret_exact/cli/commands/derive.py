"""`regret-exact derive`."""

from pathlib import Path
from typing import Annotated

from regret_exact.cli.commands import Purpose
from regret_exact.cli.document_options import LayoutOptions, PageOptions
from regret_exact.cli.options import EngineOptions, Examples, ProblemOptions, expanded, read_pairs
from regret_exact.cli.output import emit
from regret_exact.cli.parameters import Argument, Option
from regret_exact.cli.progress import progress_bar
from regret_exact.exact.errors import InputError
from regret_exact.notes import Document, derive, macros
from regret_exact.problems import example_files
from regret_exact.problems.reader import about

PURPOSE = Purpose.WRITE


def command(
    options: ProblemOptions,
    engine: EngineOptions,
    layout: LayoutOptions,
    page: PageOptions,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE...]", help="Problem files. Options override their keys."),
    ] = None,
    examples: Examples = False,
    macro: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=FORMULA",
            help="Write only values: as LaTeX macros, or as Quarto's _variables.yml.",
        ),
    ] = None,
) -> None:
    """Write a worked derivation for course notes.

    Example: regret-exact derive --means 0.60,0.45 --assignments A,B,B --rewards 1,0,1
    """
    format = page.read_format()
    sources: list[Path | None] = [*expanded(files or []), *(example_files() if examples else ())]
    settings, limits = layout.read(), engine.read()
    if macro and (sources[1:] or page.piece or page.standalone):
        raise InputError("--macro takes one problem, and neither --piece nor --standalone.")
    with limits["budget"].enforced(interrupt=True), progress_bar() as progress:
        if macro:
            problem = options.read_problem(*sources)
            formulas = read_pairs(macro, "--macro", "Regret=E(pseudo_regret)")
            form = layout.numbers.replace("auto", "decimals"), layout.decimal_comma, layout.digits
            text = macros(problem, formulas, format, *form, **limits, progress=progress)
        else:
            documents = []
            for file in sources or [None]:
                problem = options.read_problem(file)
                # Among several derivations, each needs a heading.
                title = problem.title or (file.stem if file and len(sources) > 1 else None)
                with about(file):
                    documents.append(
                        derive(problem, title=title, **settings, **limits, progress=progress)
                    )
            text = page.text(Document("", documents), format)
    emit(text, page.output)
