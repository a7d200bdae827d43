"""A command's signature as Click's parameters. A dataclass in it is a group of options."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import get_args, get_origin

import click


class Option:
    """In `name: Annotated[TYPE, Option(...)]`, this declares `--name`, or the flags given.

    A list may be repeated. A bool is a flag, and also has `--no-name` unless it starts out false.
    `check` refuses a path before any work is done.
    """

    def __init__(
        self,
        *flags: str,
        help: str,
        metavar: str | None = None,
        panel: str = "Options",
        check: Callable[[Path], None] | None = None,
    ) -> None:
        self.flags, self.help, self.metavar = flags, help, metavar
        self.panel, self.check = panel, check


class Argument(Option):
    """Declares a parameter that is given by its position."""

    def __init__(self, *, help: str, metavar: str) -> None:
        super().__init__(help=help, metavar=metavar, panel="Arguments")


def parameters_of(command: Callable[..., object]) -> Iterator[tuple[Option, click.Parameter]]:
    for each in inspect.signature(command, eval_str=True).parameters.values():
        if _is_group(each):
            yield from parameters_of(each.annotation)
        else:
            kind, declared = get_args(each.annotation)
            kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
            yield declared, _parameter(each, kind, declared)


def call(command: Callable[..., object], parsed: Mapping[str, object]) -> object:
    """With what Click has parsed. What was not given keeps its default."""
    given = {}
    for name, each in inspect.signature(command, eval_str=True).parameters.items():
        if _is_group(each):
            given[name] = call(each.annotation, parsed)
        elif (value := parsed[name]) not in (None, ()):
            given[name] = list(value) if isinstance(value, tuple) else value
    return command(**given)


def _is_group(parameter: inspect.Parameter) -> bool:
    return is_dataclass(parameter.annotation)


def _parameter(each: inspect.Parameter, kind: type, declared: Option) -> click.Parameter:
    is_list, required = get_origin(kind) is list, each.default is each.empty
    kind = get_args(kind)[0] if is_list else kind
    read = click.Path(path_type=Path, readable=False) if kind is Path else kind
    if isinstance(declared, Argument):
        count, metavar = -1 if is_list else 1, declared.metavar
        return click.Argument([each.name], required, type=read, nargs=count, metavar=metavar)
    flags = declared.flags or (f"--{each.name.replace('_', '-')}",)
    if kind is bool:
        both = flags[0] if each.default is False else f"{flags[0]}/--no-{flags[0][2:]}"
        return click.Option([both, each.name], is_flag=True, default=None, help=declared.help)

    def checked(context: click.Context, option: click.Parameter, value: object) -> object:
        if declared.check and isinstance(value, Path):
            declared.check(value)
        return value

    default = "" if required or each.default in (None, "") else f" Default: {each.default}."
    return click.Option(
        [*flags, each.name],
        type=read,
        multiple=is_list,
        required=required,
        metavar=declared.metavar or {Path: "FILE", int: "N"}.get(kind, "TEXT"),
        help=declared.help + " Repeatable." * is_list + default,
        callback=checked,
    )
