"""What the package writes checks clean, and a changed digit or sign in a step of it is found."""

import random
import re
from pathlib import Path

import pytest

from regret_exact.documents import check_document
from regret_exact.notes import derive, exercises, general_theorems
from regret_exact.problems import example_files
from tests.notes.samples import random_options, random_result, symbolic_results

PROOFS = Path(__file__).parents[2] / "proofs"
DISPLAY = re.compile(r"\\\[\n.*?\\\]|\\begin\{align\*?\}.*?\\end\{align|\$\$.*?\$\$", re.DOTALL)
NO_NUMBER = re.compile(r"[_^] ?(\{[^{}]*\}|\w)(\(\d+\))?|\\(text|mathbf|label)\{[^{}]*\}|\[0\]")
NO_EFFECT = re.compile(
    r"(?<![\d.])0\([\d.]+\)|[\d.]+\(0\)|[-+]0(?![\d.(])|\+(?=0\()|\+(?=\(([\d.]+)-\1\))"
)
"""What is multiplied by 0, and the sign before a 0."""


def assert_clean(checked, document):
    for name, text in [("a.tex", document.latex()), ("a.md", document.markdown())]:
        report = checked(text, name)
        assert not [x for x in report.findings if x.verdict in ("wrong", "inconclusive")], text
        assert report


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.stem)
def test_the_worked_examples(checked, path):
    assert_clean(checked, derive(path))


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(PROOFS.glob("*.*")), ids=lambda path: path.name)
def test_the_proofs(path):
    check_document(path).assert_passed()


@pytest.mark.slow
@pytest.mark.parametrize("notation", ["bar", "script", "lattimore", "slivkins", "sutton"])
def test_each_notation(checked, notation):
    assert_clean(checked, exercises(len(notation), solutions=True, notation=notation))
    assert_clean(checked, general_theorems(notation=notation, reasons=True))


@pytest.mark.slow
def test_any_derivation(checked):
    for seed in range(25):
        assert_clean(checked, derive(random_result(seed), **random_options(seed)))
    for result in symbolic_results():
        assert_clean(checked, derive(result))


def mutants(text, generator):
    for display in DISPLAY.finditer(text):
        step = NO_NUMBER.sub(lambda found: " " * len(found[0]), display[0])
        step = NO_EFFECT.sub(lambda found: " " * len(found[0]), step)
        for found in re.finditer(r"[-+\d]", step) if re.search(r"\d", step) else ():
            others = "+-" if found[0] in "+-" else "0123456789"
            at = display.start() + found.start()
            yield text[:at] + generator.choice(others.replace(found[0], "")) + text[at + 1 :]


@pytest.mark.parametrize("share", [0.03, pytest.param(0.4, marks=pytest.mark.slow)])
def test_a_changed_digit_or_sign_is_found(checked, share):
    generator, tried = random.Random(0), 0
    for number, path in enumerate(example_files()):
        name, document = ("a.tex", "a.md")[number % 2], derive(path)
        text = document.markdown() if number % 2 else document.latex()
        for mutant in mutants(text, generator):
            if generator.random() < share:
                tried += 1
                assert checked(mutant, name).verdict == "failed", set(mutant.split()) - set(
                    text.split()
                )
    assert tried > 200 * share
