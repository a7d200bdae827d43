"""Runs a command line, and turns errors into one line and an exit status."""

import inspect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

import click

from regret_exact.cli.commands import COMMANDS, Purpose
from regret_exact.cli.output import complain, emit
from regret_exact.cli.parameters import call, parameters_of
from regret_exact.exact.errors import InputError

PROGRAM = "regret-exact"
ABOUT = """Exact answers about finite-horizon bandits.

Example: regret-exact analyze --means 0.60,0.45 --policy ucb1 --horizon 20"""
HELP = ("-h", "--help")
_HELP_ROW = (", ".join(HELP), "Show this message and exit.")


def run(arguments: list[str]) -> int:
    name, *rest = arguments or HELP[:1]
    try:
        if name in COMMANDS:
            return _command(name, rest)
        emit(_about_the_program(name), None)
        return 0
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except InputError as error:
        complain(str(error))
    except click.UsageError as error:
        message = " ".join(error.format_message().split())
        if "extra argument" in message:
            message += ". A list is one word with no spaces, as in --means 0.6,0.45"
        stop_mark = "" if message.rstrip(")")[-1] in ".?" else "."
        complain(f"{message}{stop_mark} See {PROGRAM}{f' {name}' * (name in COMMANDS)} --help.")
    return 2


def _module(name: str) -> ModuleType:
    """Only the command that runs is imported, to keep start-up short."""
    return import_module(f"regret_exact.cli.commands.{COMMANDS[name]}")


def _command(name: str, arguments: list[str]) -> int:
    function = _module(name).command
    parameters = list(parameters_of(function))

    def show_help(context: click.Context, option: click.Parameter, asked: bool) -> None:
        if not asked:
            return
        panels = defaultdict[str, list[tuple[str, str]]](list, Arguments=[], Options=[])
        for declared, each in parameters:
            row = each.get_help_record(context) if isinstance(each, click.Option) else None
            panels[declared.panel].append(row or (str(declared.metavar), declared.help))
        panels["Options"].append(_HELP_ROW)
        usage = " ".join([name, *command.collect_usage_pieces(context)])
        emit(_help(usage, inspect.cleandoc(function.__doc__), panels), None)
        context.exit()

    helping = click.Option(HELP, is_flag=True, is_eager=True, callback=show_help)
    options = [*(each for _, each in parameters), helping]
    command = click.Command(name, params=options, add_help_option=False)
    status = call(function, command.make_context(name, arguments).params)
    return status if isinstance(status, int) else 0


def _about_the_program(asked: str) -> str:
    if asked == "--version":
        from importlib.metadata import version

        return f"{PROGRAM} {version(PROGRAM)}\n"
    if asked.startswith("-") and asked not in HELP:
        raise click.UsageError(f"Name a command before {asked!r}.")
    if asked not in HELP:
        raise click.exceptions.NoSuchCommand(asked, possibilities=COMMANDS)
    panels: dict[str, list[tuple[str, str]]] = {purpose: [] for purpose in Purpose}
    for name in COMMANDS:
        module = _module(name)
        panels[module.PURPOSE].append((name, module.command.__doc__.partition("\n\n")[0]))
    panels["Options"] = [("--version", "Show the version and exit."), _HELP_ROW]
    return _help("COMMAND [OPTIONS]", ABOUT, panels)


def _help(usage: str, about: str, panels: Mapping[str, Sequence[tuple[str, str]]]) -> str:
    page = click.HelpFormatter(max_width=100)
    page.write_usage(PROGRAM, usage)
    page.write_paragraph()
    text, mark, example = about.partition("Example:")
    page.write_text(text.strip())
    page.write(f"\n{mark}{example}\n")  # Unwrapped, so that it can be pasted.
    for title, rows in panels.items():
        if rows:
            with page.section(title):
                page.write_dl(rows)
    return page.getvalue()
