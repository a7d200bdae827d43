import json
from importlib import import_module

import click

from regret_exact.cli.commands import COMMANDS
from regret_exact.cli.parameters import parameters_of
from regret_exact.problems import example_files


def test_options_override_the_file(run):
    def data(options, number):
        return json.loads(run(f"analyze --json {options}", example_files()[number - 1]).out)

    assert data("--horizon 2", 3)["pseudo_regret"]["mean"] == "1/10"
    assert data("--assignments B,B", 3)["pseudo_regret"] == "2/5"
    assert data("--total-reward 3", 1)["realized_regret"] == "-6/5"
    assert data("--policy uniform --horizon 2", 1)["pseudo_regret"]["mean"] == "3/20"
    assert data("--outcomes 0,2 --probabilities '1,0; 0,1'", 3)["pseudo_regret"]["mean"] == "3/2"
    compared = data("--expected-counts 50,0,0 --expected-counts '?,1,1'", 5)["alternatives"]
    assert [each["expected_pseudo_regret"] for each in compared] == ["0", "5"]


MEAN_SOMETHING_ELSE = {
    # An agent is tried on many problems, so these say which.
    "check-policy": {"--arms", "--horizon", "--policy", "--rewards"},
    "audit": {"--budget"},  # Of one optional part.
    "simulate": {"--format"},  # Of a log, not a document.
    "plot": {"--kind", "--output"},  # A figure needs a file.
}


def declared_options():
    for name, module in COMMANDS.items():
        command = import_module(f"regret_exact.cli.commands.{module}").command
        for declared, parameter in parameters_of(command):
            if isinstance(parameter, click.Option):
                yield name, parameter, declared.help


def test_one_spelling_has_one_meaning_in_every_command():
    usual, others = {}, []
    for name, option, _ in declared_options():
        flag, meaning = option.opts[0], (option.opts, option.metavar, option.help, option.multiple)
        if flag in MEAN_SOMETHING_ELSE.get(name, ()):
            others.append((flag, meaning))
        else:
            assert usual.setdefault(flag, meaning) == meaning, f"{name} {flag}"
    assert [flag for flag, meaning in others if usual[flag] == meaning] == []


def test_one_meaning_has_one_spelling():
    flags = {}
    for name, option, text in declared_options():
        assert flags.setdefault(text, option.opts) == option.opts, name
