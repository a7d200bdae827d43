"""How `analyze`, `tree` and `grid` hand over their records: as tables, JSON or CSV."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from regret_exact.cli.output import Output, ending
from regret_exact.cli.parameters import Option
from regret_exact.cli.screen import screen
from regret_exact.cli.spreadsheet import spreadsheet
from regret_exact.engine.values.names import label_and_formula
from regret_exact.engine.values.run import Run
from regret_exact.exact.budget import Budget
from regret_exact.exact.errors import InputError
from regret_exact.problems.problem import PolicyProblem, Single
from regret_exact.problems.records import Record, comparison
from regret_exact.problems.storage import to_json

Values = Annotated[
    list[str] | None,
    Option(
        "--value",
        metavar="[LABEL:]FORMULA",
        help="Such as 'E(average(B) | count(B) > 0)'.",
    ),
]


@contextmanager
def within(budget: Budget, jobs: int, advice: str) -> Iterator[None]:
    """Printing can cost more than computing, so a command's budget covers both."""
    with Budget(budget.seconds * jobs, budget.gigabytes).enforced(advice, interrupt=True):
        yield


def check_values(problem: Single, formulas: Sequence[str]) -> None:
    """Refuses a bad formula before the sweep, which may be long."""
    labels = [label for label, _ in map(label_and_formula, formulas) if label]
    if len(set(labels)) < len(labels):
        raise InputError("Two values have the same label. Give each its own.")
    if isinstance(problem, PolicyProblem):
        numbers = problem.policy.symbolic_parameters
        for formula in formulas:
            Run(problem.bandit, problem.horizon, numbers).read(label_and_formula(formula)[1])


@dataclass(frozen=True)
class ResultOptions:
    json: Annotated[bool, Option(help="Write JSON, with whole fractions.")] = False
    csv: Annotated[bool, Option(help="Write CSV, with whole fractions.")] = False
    output: Output = None

    def __post_init__(self) -> None:
        if self.json and self.csv:
            raise InputError("Choose one of --json and --csv.")

    @property
    def format(self) -> str:
        return "json" if self.json else "csv" if self.csv else ending(self.output)

    @property
    def on_screen(self) -> bool:
        return self.format not in ("json", "csv")

    def text(
        self,
        records: Mapping[str | None, Record],
        title: str | None,
        unit: str | None,
        footnote: str = "",
    ) -> str:
        """The records are keyed by the names of the alternatives, or by None if there is one."""
        data = records.get(None) or comparison({str(name): x for name, x in records.items()})
        labels = {key: text for key, text in (("title", title), ("unit", unit)) if text}
        data = {"format": data["format"]} | labels | data
        if self.on_screen:
            return screen(data) + (footnote and f"\n{footnote}\n")
        return to_json(data) if self.format == "json" else spreadsheet(data)
