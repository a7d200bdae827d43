"""`regret-exact vectors`"""

import json
from typing import Annotated, Any

from regret_exact.cli.commands import Purpose
from regret_exact.cli.options import EngineOptions, File, PolicyOptions
from regret_exact.cli.oracle_options import Tolerance, one_problem
from regret_exact.cli.output import Output, emit
from regret_exact.cli.parameters import Option
from regret_exact.cli.progress import progress_bar
from regret_exact.oracle.histories.export import vectors, vectors_schema

PURPOSE = Purpose.TEST


def command(
    options: PolicyOptions,
    engine: EngineOptions,
    file: File = None,
    depth: Annotated[int | None, Option(help="List the histories of this many rounds.")] = None,
    tolerance: Tolerance = None,
    schema: Annotated[bool, Option(help="Give the JSON Schema instead.")] = False,
    output: Output = None,
) -> None:
    """Export test vectors as JSON: action probabilities by history, and the regret laws.

    Example: regret-exact vectors --means 0.6,0.45 --policy ucb1 --horizon 20 -o ucb1.json
    """
    if schema:
        emit(json.dumps(vectors_schema(), indent=2) + "\n", output)
        return
    problem = one_problem(options, file)
    with progress_bar() as progress:
        document = vectors(
            problem.bandit,
            problem.policy,
            problem.whole_horizon,
            depth=depth,
            tolerance=tolerance,
            progress=progress,
            **engine.read(),
        )
    emit(_text(document), output)


def _text(document: dict[str, Any]) -> str:
    """A line for each key and each decision, so that the file can be read and compared."""
    lines = {key: json.dumps(value) for key, value in document.items()}
    lines["decisions"] = "[\n  " + ",\n  ".join(map(json.dumps, document["decisions"])) + "\n ]"
    return "{\n" + ",\n".join(f' "{key}": {text}' for key, text in lines.items()) + "\n}\n"
