import pathlib
import re

import pytest

from regret_exact import Bandit, InputError, Path, analyze
from regret_exact.notes import Document, derive, exercises, general_theorems
from regret_exact.problems import example_files

COINS = Bandit.bernoulli(["0.60", "0.45"])
TREE = "derive --means 0.60,0.45 --policy thompson --horizon 2"


def test_a_piece_is_the_same_as_in_the_whole_with_no_prose():
    document = derive(analyze(COINS, "thompson", 2), title="A title")
    for name in ("tree", "paths", "laws", "contributions", "gaps", "expected-pseudo-regret"):
        text = re.sub(r"<!--.*-->", "", document.piece(name).markdown()).strip()
        assert re.fullmatch(r"\$\$[^$]+[^.,]\n\$\$|(\|.*\|\n?)+", text), name
        assert text.removesuffix("\n$$") in document.markdown()


def test_a_piece_may_be_one_that_the_whole_leaves_out():
    document = derive(analyze(COINS, "ucb1", 4))
    assert "forest" not in document.latex()
    assert r"\scalebox" in document.piece("tree").latex()


def test_the_command_lists_and_takes_pieces(run):
    assert "tree" in run(f"{TREE} --piece list").out.split()
    both = run(f"{TREE} --piece gaps,Tree").out
    assert both.index(r"\Delta_A") < both.index(r"\begin{forest}")
    assert "Those here are: definitions" in run(f"{TREE} --piece trees").err


def test_parts_define_each_term_once():
    parts = [general_theorems("bar"), *(derive(x, notation="bar") for x in example_files())]
    terms = re.findall(r"\\emph\{([a-z -]+)\} \$", Document("", parts).latex())
    assert sorted(terms) == ["count", "gap", "pseudo-regret", "realized regret", "reward noise"]
    assert not re.search(r"\\emph\{[a-z]", Document("", parts).latex(define=False))


def test_theorems_are_environments_and_every_reference_has_a_label():
    document = general_theorems(reasons=True, only=[8])
    for text in (document.latex(), document.piece("theorem-5", "theorem-6", "proof-6").latex()):
        cited = set(re.findall(r"\\ref\{(.*?)\}", text))
        assert cited
        assert cited <= set(re.findall(r"\\begin\{theorem\}.*\\label\{(.*?)\}", text))
    assert (
        "the theorem “pseudo-regret, arm by arm”" in general_theorems().piece("proof-6").markdown()
    )
    assert "@thm-arm-by-arm" in general_theorems().render("quarto")


def test_a_books_words_replace_ours_but_never_the_authors():
    bandit = Bandit.from_means([1, 2], ["left arm", "Round"])
    text = derive(Path(bandit, [0], [1]), title="Arms", unit="rounds", notation="sutton").markdown()
    assert text.startswith("## Arms\n")
    assert "Actions *left arm* and Round have values" in text
    assert not re.search(
        r"\b(arm|round)", re.sub("<!--.*|left arm|round}|expected round", "", text)
    )
    assert "*random regret*" in derive(Path(bandit, [0], [1]), notation="lattimore").markdown()


def test_a_narrow_page_breaks_lines_sooner():
    document = derive(Path(COINS, [0, 1] * 5))
    counts = [document.latex(width=x).count(r"\\") for x in (60, "beamer", "two-column")]
    assert counts[0] < counts[1] < counts[2]
    with pytest.raises(InputError, match="number of ems"):
        document.latex(width="8cm")


def slides(document):
    """The title and the text of each slide in Markdown. LaTeX must have the same titles."""
    parts = re.split(r"(?m)^## ?(.*)\n", document.markdown(width="beamer"))[1:]
    titles = re.findall(r"\\begin\{frame\}\{(.*)\}", document.latex(width="beamer"))
    assert list(dict.fromkeys(titles)) == list(dict.fromkeys(parts[::2]))
    return list(zip(parts[::2], map(str.strip, parts[1::2])))


def test_an_exercise_gives_its_slides_their_title():
    found = slides(exercises(kinds=["path", "counts"], solutions=True))
    for number in 1, 2:
        question, solution, *_ = (text for title, text in found if title == f"Exercise {number}")
        assert question.startswith("Arms")
        assert solution.startswith("**Solution.**")


def test_no_slide_holds_only_the_start_of_a_proof():
    document = general_theorems(reasons=True, only=[6])
    assert all("$" in text for _, text in slides(document))
    assert all("\\sum" in x for x in document.latex(width="beamer").split("{frame}{")[1:])


def test_symbols_come_in_one_list_and_a_mistake_in_them_is_not_the_files(run):
    line = f"derive '{example_files()[0]}' --piece pseudo-regret --symbol"
    assert run(f"{line} pseudo_regret=L,horizon=n").out.count("L_3=") == 1
    assert run(f"{line} gaps=d").err.startswith("error: There is no symbol")


def test_macros(run):
    line = "derive --means 0.60,0.45 --policy ucb1 --horizon 3 --macro Regret='E(pseudo_regret)'"
    assert run(f"{line} --macro 'Share=E(count(B))/7' --digits 3").out.splitlines() == [
        r"\newcommand{\Regret}{\ensuremath{0.21375}} % E(pseudo_regret), exact",
        r"\newcommand{\Share}{\ensuremath{0.204}} % E(count(B))/7, rounded",
    ]
    assert run(f"{line} --format quarto --decimal-comma").out.startswith('"Regret": "0,21375" #')
    assert "letters alone" in run(f"{line} --macro a1=T").err
    assert "each name once" in run(f"{line} --macro Regret=T").err


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "width"), [("tex", "twocolumn"), ("md", "article")])
def test_check_passes_our_own_output_and_finds_an_edit(run, suffix, width):
    lines = [
        "derive --examples",
        "derive --means 0.6,0.45 --policy ucb1 --horizon 3 --notation lattimore",
        "trace --policy ucb1 --assignments A,B,A --rewards 1,0,1 --means 0.6,0.45",
        "exercises --kind error,next-choice --count 6 --solutions",
    ]
    for line in lines:
        run(f"{line} --width {width} -o notes.{suffix}")
        assert run(f"check notes.{suffix}").status == 0, line
    text = run(f"{lines[1]} --format {suffix}").out
    assert "<0)=0.549" in text.replace(" ", "")
    pathlib.Path(f"notes.{suffix}").write_text(text.replace("0.549", "0.559"))
    assert run(f"check notes.{suffix}").status == 1
