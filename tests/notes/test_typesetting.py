"""Real pdfLaTeX, KaTeX, Pandoc and Quarto."""

import json
import re
import subprocess
from itertools import islice
from pathlib import Path as File

import pytest

from regret_exact import Allocation, Bandit, Path, analyze, compare
from regret_exact.engine.trace import trace
from regret_exact.notes import Document, derive, exercises, general_theorems, macros
from regret_exact.notes.blocks import Equation
from regret_exact.problems import example_files
from regret_exact.problems.notation import NOTATIONS
from tests.notes.samples import (
    BERNOULLI_POLICIES,
    HOSTILE,
    POLICIES,
    random_options,
    random_result,
    symbolic_results,
)

pytestmark = pytest.mark.external

PROOFS = File(__file__).parents[2] / "proofs"
KATEX = """
const katex = require("katex");
const fontFallbacks = ["unknownSymbol", "symbolNotInFont"];
const strict = (code) => (fontFallbacks.includes(code) ? "ignore" : "error");
for (const [tex, displayMode] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  try { katex.renderToString(tex, {displayMode, strict}); }
  catch (error) { console.log(error.message, tex); }
}
"""


def latex_faults(source, folder):
    (folder / "main.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "main.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "main.log").read_text(encoding="latin-1")
    faults = re.findall(r"^(?:!|Overfull|Missing character).*\n.*", log, re.MULTILINE)
    return faults + ["pdflatex failed"] * done.returncode


def converter_faults(command, name, source, folder):
    """Of Pandoc or Quarto, which warn of mathematics and references that they cannot read."""
    (folder / name).write_text(source, encoding="utf-8")
    done = subprocess.run([*command, name], cwd=folder, capture_output=True, text=True)
    return re.findall(r"WARN.*", done.stderr) + [done.stderr] * bool(done.returncode)


def katex_faults(markdown):
    pattern = r"\\.|\$\$\n(.*?)\n\$\$|\$((?:\\.|[^\\$\n])+)\$"
    found = [(a or b, bool(a)) for a, b in re.findall(pattern, markdown, re.DOTALL) if a or b]
    assert found
    done = subprocess.run(
        ["node", "-e", KATEX], input=json.dumps(found), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def hostile():
    for text in HOSTILE:
        arms = [text, text[:5] + "'"]
        means = Bandit.from_means([0.6, 0.45], arms)
        yield derive(Path(means, arms, [1, 0]), title=text, unit=text)
        yield derive({name: Allocation(means, [1, 2]) for name in arms}, unit=text[:9])
        bandit = Bandit.bernoulli([0.6, 0.45], [text[:3], text[-5:] + "'"])
        yield derive(analyze(bandit, "thompson", 2), unit=text[-9:])
        yield derive(compare(bandit, {text: "ucb1", "other": "greedy"}, 3))


def large():
    named = Bandit.bernoulli(["mu_1", "mu_1 - delta"], best="A")
    yield derive(analyze(named, "EpsilonGreedy(0.1)", 14))
    yield derive(analyze(Bandit.bernoulli(["p", "q"]), "thompson", 9))
    yield derive(Allocation(Bandit.from_means(range(60)), [3] * 60))
    yield derive(Path(Bandit.from_means(["1e40", "1e-40", "0." + "123" * 30]), [0, 1, 2], [1] * 3))
    bandit = Bandit.bernoulli(["0.60", "0.45"])
    for horizon in (20, 40, 60):
        yield derive(analyze(bandit, "EpsilonGreedy(0.1)", horizon), digits=horizon // 4)
    yield derive(analyze(bandit, "thompson", 30, arithmetic="bounds"), digits=15)
    yield derive(analyze(Bandit.bernoulli(["Beta(1,1)", "Beta(0.5,2)"]), "greedy", 4))
    yield derive(
        analyze(bandit, "ucb1", 3), symbols={"mean": r"\theta", "count": r"n_{\mathrm{a}}"}
    )


def books():
    for notation in ("lattimore", "slivkins", "sutton"):
        yield from (derive(file, notation=notation) for file in example_files()[:4])
        yield derive(analyze(Bandit.bernoulli([0.6, 0.45]), "ucb1", 3), notation=notation)
        yield general_theorems(notation, only=[3, 13])


def traces():
    steps = ["A", "B", "A", "B", "B", "A"], [1, 0, 1, 0, 1, 1]
    wrapped = ["Clipped(Thompson(), floor=0.2)", "EpsilonGreedy('1/t', step=0.1, opening=none)"]
    more = ["UCBTuned", "UCBV", "MOSS", "BayesUCB", "Gittins(0.5)", "SuccessiveElimination"]
    more += ["GaussianThompson", "GradientBandit(0.1)", "RandomizedPlayTheWinner", *wrapped]
    for at, policy in enumerate([*POLICIES, *BERNOULLI_POLICIES, *more]):
        bandit = Bandit.bernoulli([0.6, 0.45]) if at % 2 else None
        notation = list(NOTATIONS)[at % len(NOTATIONS)]
        yield derive(trace(policy, *steps, horizon=20, bandit=bandit), notation=notation)
    yield derive(trace("ucb1", list(range(5)) * 4, ["-12.25", 3, "1/7", 1000] * 5))


COLLECTIONS = {
    "traces": traces,
    "examples": lambda: (derive(x, compact=c) for x in example_files() for c in (False, True)),
    "random": lambda: (derive(random_result(x), **random_options(x)) for x in range(150)),
    "symbolic": lambda: map(derive, symbolic_results()),
    "large": large,
    "hostile": hostile,
    "theorems": lambda: [general_theorems(reasons=True)],
    "books": books,
    "exercises": lambda: (
        exercises(seed, solutions=seed > 1, multiple_choice=seed % 2, **random_options(seed))
        for seed in range(14)
    ),
}


@pytest.mark.parametrize("name", COLLECTIONS)
def test_documents(name, tmp_path):
    document = Document("", list(COLLECTIONS[name]()))
    faults = latex_faults(document.latex(standalone=True), tmp_path)
    assert faults + katex_faults(document.markdown()) == []


@pytest.mark.parametrize("width", ["beamer", "twocolumn"])
@pytest.mark.parametrize("name", [x for x in COLLECTIONS if x != "hostile"])
def test_slides_and_columns(name, width, tmp_path):
    document = Document("", list(islice(COLLECTIONS[name](), 30)))
    assert not latex_faults(document.latex(standalone=True, width=width), tmp_path)


def test_every_piece_fits_one_slide(tmp_path):
    documents = [*COLLECTIONS["examples"](), *books(), general_theorems()]
    documents += (derive(analyze(Bandit.bernoulli([0.6, 0.45]), "thompson", t)) for t in (2, 12))
    pieces = {x.piece(name).latex(width="beamer") for x in documents for name in x.pieces}
    frames = "".join(f"\\begin{{frame}}{{Title}}\n{x}\\end{{frame}}\n" for x in sorted(pieces))
    preamble = r"\documentclass{beamer}\usepackage{booktabs, forest}\begin{document}"
    assert not latex_faults(f"{preamble}{frames}\\end{{document}}", tmp_path)


def awkward():
    """What Pandoc has trouble with: signs in a unit, and a deep tree."""
    for unit in ("$", "<{a}|b>", r"\ ~ ^ 5% & #_"):
        yield derive(Path(Bandit.from_means([1, 2], [unit[:3], "B"]), [0], [1]), unit=unit)
    yield derive(analyze(Bandit.bernoulli([0.6, 0.45]), "greedy", 3))


@pytest.mark.parametrize("name", [*(x for x in COLLECTIONS if x != "hostile"), "awkward"])
def test_pandoc(name, tmp_path):
    text = Document("", list(islice(COLLECTIONS.get(name, awkward)(), 30))).markdown()
    for options in (["--mathml", "-o", "main.html"], ["-s", "-o", "main.tex"]):
        assert not converter_faults(["pandoc", *options], "notes.md", text, tmp_path)
    assert not latex_faults((tmp_path / "main.tex").read_text(encoding="utf-8"), tmp_path)
    assert not katex_faults(text)


def test_slides_through_pandoc(tmp_path):
    parts = [*COLLECTIONS["examples"](), general_theorems(), exercises(solutions=True)]
    text = Document("", parts).markdown(width="beamer")
    command = ["pandoc", "-s", "-t", "beamer", "-o", "main.tex"]
    assert not converter_faults(command, "notes.md", text, tmp_path)
    source = (tmp_path / "main.tex").read_text(encoding="utf-8")
    assert source.count(r"\begin{frame}") == len(re.findall("(?m)^##", text))
    assert not latex_faults(source, tmp_path)


def test_quarto(tmp_path):
    parts = [general_theorems(), *COLLECTIONS["examples"](), *awkward()]
    text = Document("", parts).render("quarto") + "\nIt is {{< var loss >}}!"
    values = macros(example_files()[0], {"loss": "pseudo_regret"}, "quarto")
    (tmp_path / "_variables.yml").write_text(values)
    (tmp_path / "_quarto.yml").touch()
    for to in ("html", "latex"):
        assert not converter_faults(
            ["quarto", "render"], "main.qmd", f"---\nformat: {to}\n---\n{text}", tmp_path
        )
    assert "It is 0.3!" in (tmp_path / "main.tex").read_text(encoding="utf-8")
    assert 'href="#thm-arm-by-arm"' in (tmp_path / "main.html").read_text(encoding="utf-8")
    assert not latex_faults((tmp_path / "main.tex").read_text(encoding="utf-8"), tmp_path)


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_other_sizes_of_type(size, tmp_path):
    document = Document("", [*COLLECTIONS["examples"](), *COLLECTIONS["symbolic"](), *large()])
    assert not latex_faults(document.latex(standalone=True).replace("11pt", size, 1), tmp_path)


@pytest.mark.parametrize("file", sorted(PROOFS.glob("*.tex")), ids=lambda file: file.stem)
def test_each_stored_fragment_needs_only_what_it_says(file, tmp_path):
    needs = file.read_text(encoding="utf-8").splitlines()[0]
    packages = "".join(re.findall(r"\\usepackage(?:\[\w+\])?\{.*?\}", needs))
    source = rf"\documentclass[11pt]{{article}}{packages}\begin{{document}}\input{{{file}}}"
    assert not latex_faults(source + r"\end{document}", tmp_path)


def test_stored_markdown():
    assert not katex_faults("\n".join(x.read_text(encoding="utf-8") for x in PROOFS.glob("*.md")))


def test_every_latin_letter_and_sign_compiles(tmp_path):
    text = " ".join(map(chr, [*range(33, 127), *range(161, 0x400), *range(0x1E00, 0x2130)]))
    path = Path(Bandit.from_means([1, 2]), [0], [1])
    assert not latex_faults(derive(path, unit=text).latex(standalone=True), tmp_path)


def test_users_text_reads_back_from_the_pdf(tmp_path):
    path = Path(Bandit.from_means([1, 2]), [0], [1])
    titles = [*HOSTILE[:4], "Café Größe ñ"]
    document = Document("", [derive(path, title=title) for title in titles])
    assert not latex_faults(document.latex(standalone=True), tmp_path)
    text = subprocess.check_output(["pdftotext", "main.pdf", "-"], cwd=tmp_path, text=True)
    for title in titles:
        assert "".join(title.split()) in "".join(text.replace("‘", "`").split())


def test_the_checks_can_fail(tmp_path):
    broken = Document("", [Equation(r"\nosuchcommand")])
    wide = broken.latex(standalone=True).replace(r"\nosuchcommand", "x" * 99)
    assert "Overfull" in latex_faults(wide, tmp_path)[0]
    assert "Undefined" in latex_faults(broken.latex(standalone=True), tmp_path)[0]
    assert katex_faults(broken.markdown())
    assert converter_faults(["pandoc", "--mathml"], "notes.md", broken.markdown(), tmp_path)
