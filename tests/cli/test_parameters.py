from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import click
import pytest

from regret_exact.cli.parameters import Argument, Option, call, parameters_of


@dataclass
class Group:
    size: Annotated[int, Option(help="")] = 3
    shown: Annotated[bool, Option(help="")] = True


def command(
    group: Group,
    file: Annotated[Path, Argument(help="", metavar="FILE")],
    names: Annotated[list[str] | None, Option("--name", help="")] = None,
    dry_run: Annotated[bool, Option(help="")] = False,
):
    return group, file, names, dry_run


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("f", (Group(), Path("f"), None, False)),
        (
            "--size 0 --no-shown f --name -1,2 --name b --dry-run",
            (Group(0, False), Path("f"), ["-1,2", "b"], True),
        ),
    ],
)
def test_a_signature_is_called_with_what_was_typed(line, expected):
    parser = click.Command("", params=[each for _, each in parameters_of(command)])
    assert call(command, parser.make_context("", line.split()).params) == expected
