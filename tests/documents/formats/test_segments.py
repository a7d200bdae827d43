from pathlib import Path

import pytest

from regret_exact.documents import check_document
from regret_exact.documents.formats import segments
from regret_exact.exact.errors import InputError


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", "\n\\input{a}", r"a.tex:2: .*cycle"),
        ("a.tex", r"\def\a{\a\a} $\a=1$", r"a.tex:1: The macro \\a expands without end"),
        ("a.tex", r"\def\a#1{\a{#1#1#1#1}} $\a1=1$", "expands without end"),
        ("a.qmd", "\n{{< include a.qmd >}}", r"a.qmd:2: .*cycle"),
        ("a.ipynb", '{\n"cells": [\n<<<<<<< HEAD', "a.ipynb:3: It is not a notebook"),
        ("a.ipynb", "[1]", "not a notebook"),
        ("a.ipynb", '{"nbformat": 4, "cells": 3}', "not a notebook"),
        ("a.md", "1\0+\0", "UTF-8"),
        ("a.pdf", "", r"ends in \.tex"),
    ],
)
def test_what_cannot_be_read(checked, name, text, message):
    with pytest.raises(InputError, match=message):
        checked(text, name)


def test_a_missing_file():
    with pytest.raises(InputError, match=r"nowhere\.tex: Cannot read it"):
        check_document("nowhere.tex")


def test_inclusions_that_multiply_are_refused(checked, monkeypatch):
    monkeypatch.setattr(segments, "MAX_FILES", 100)
    for level in range(20):
        Path(f"{level}.tex").write_text(rf"\input{{{level + 1}}}" * 2)
    with pytest.raises(InputError, match="limit"):
        checked(r"\input{0}")
