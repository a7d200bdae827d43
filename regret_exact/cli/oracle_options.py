"""The options that the commands for testing other programs share."""

import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from regret_exact.cli.parameters import Option
from regret_exact.exact.errors import InputError, quoted
from regret_exact.oracle.reports.false_alarms import FALSE_ALARM_RATE


def option(panel: str, metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, panel=panel)


RATE = f"{FALSE_ALARM_RATE:g}"
Rate = Annotated[str, option("Tests", "RATE", "The chance that a correct program fails.")]
Tolerance = Annotated[
    str | None, option("Tests", "NUMBER", "Scores this close, relatively, count as tied.")
]


@dataclass(frozen=True)
class TableOptions:
    columns: Annotated[
        list[str] | None, option("Log", "ROLE=NAME,...", "The column to read for each role.")
    ] = None
    names: Annotated[
        str | None, option("Log", "LIST", "Every column of a file that has no header.")
    ] = None
    where: Annotated[
        list[str] | None, option("Log", "NAME=VALUE", "Keep only such rows; may be repeated.")
    ] = None

    def read(self) -> dict[str, Any]:
        """Keyword arguments, with those of a subclass as they were typed."""
        mappings = [pair for text in self.columns or () for pair in text.split(",")]
        return vars(self) | {
            "columns": _pairs(mappings, "--columns", "arm=choice"),
            "where": _pairs(self.where or [], "--where", "agent=UCB1"),
            "names": self.names and [name.strip() for name in self.names.split(",")],
        }


def table_at(path: Path, output: Path | None) -> Path | io.TextIOWrapper:
    if output is not None and output.resolve() == path.resolve():
        raise InputError("The report would replace the log. Choose another file for --output.")
    return io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig") if str(path) == "-" else path


def _pairs(texts: list[str], flag: str, example: str) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals) or name in pairs:
            raise InputError(f"{flag} takes each name once, as in {example}, not {quoted(text)}.")
        pairs[name] = value
    return pairs
