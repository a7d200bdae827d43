import pytest

from regret_exact.documents import check_document


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """The report on a document with this text."""
    monkeypatch.chdir(tmp_path)

    def report(text, name="a.tex", **options):
        (tmp_path / name).write_bytes(text.encode())
        return check_document(name, **options)

    return report


@pytest.fixture
def verdicts(checked):
    """Its verdicts in order, with a space between."""
    return lambda *given, **options: " ".join(
        x.verdict for x in checked(*given, **options).findings
    )


@pytest.fixture
def last(checked):
    """The findings on the last line of a Markdown text."""

    def of(text, **options):
        findings = checked(text, "a.md", **options).findings
        return [x for x in findings if x.line == text.count("\n") + 1]

    return of


@pytest.fixture
def wrong_lines(checked):
    return lambda *given: [x.line for x in checked(*given).findings if x.verdict == "wrong"]


@pytest.fixture
def marked():
    """The lines of a text that say WRONG."""
    return lambda text: [n for n, line in enumerate(text.split("\n"), 1) if "WRONG" in line]
