"""What `prove` writes is proved, a change to it is found, and random steps get true verdicts."""

import re
from fractions import Fraction
from itertools import pairwise, product
from random import Random

import pytest

from regret_exact.notes import general_theorems
from regret_exact.problems.notation import NOTATIONS
from regret_exact.proof import theorems

DISPLAY = re.compile(r"\\\[\n.*?\\\]|\\begin\{align\*\}.*?\\end\{align\*\}", re.DOTALL)
PASTED = r"""Definition: The pseudo-regret is $$ \bar{R}_T=\sum_{t=1}^{T}(\mu^*-\mu_{A_t}). $$ \
Here $\mu^*=\max_{1\leq a\leq K}\mu_a$, so $\bar{R}_T\geq 0$. We assume \
$\mathbb{E}(Y_t\mid \mathcal{H}_{t-1},A_t=a)=\mu_a$.

Write \(N_i(T)=\sum_{t=1}^{T}\mathbf{1}\{A_t=i\}\) and \(\Delta_i=\mu^*-\mu_i\), and call an arm \
optimal if \(\Delta_i=0\). Always \(\sum_{i=1}^{K}N_i(T)=T\) and \
\(\mathbb{E}[Y_t]=\mathbb{E}[\mu_{A_t}]\).

\begin{aligned} \bar{R}_T &=\sum_{t=1}^{T}\Delta_{A_t}\\ &=\sum_{i=1}^{K}\Delta_i N_i(T). \
\end{aligned}
""".replace("\\\n", "")


def test_a_pasted_page(checked):
    found = checked(PASTED, "a.txt").findings
    assert [x.text for x in found if x.verdict != "proved"] in ([], [r"\Delta_i = 0"])
    assert sum(x.verdict == "proved" for x in found) == 6
    altered = checked(PASTED.replace(r"\Delta_i N_i", r"\mu_i N_i"), "a.txt").findings
    assert [x.line for x in altered if x.verdict == "wrong"] == [5]


@pytest.mark.parametrize(
    "notation", [None, *(pytest.param(x, marks=pytest.mark.slow) for x in NOTATIONS)]
)
def test_every_displayed_step_of_the_theorems_is_proved(checked, notation):
    text = general_theorems(notation).latex()
    spans = [
        (text.count("\n", 0, x.start()), text.count("\n", 0, x.end()))
        for x in DISPLAY.finditer(text)
    ]
    found = checked(text, "a.tex").findings
    shown = [x for x in found if any(start < x.line <= end + 1 for start, end in spans)]
    assert {x.verdict for x in shown} == {"proved"}
    assert len(shown) == sum(len(chain.steps) + 1 for chain in theorems.ALL)
    assert {x.verdict for x in found} <= {"proved", "skipped"}


STILL_TRUE = (
    r"\sum_{t=1}^{T}(\mathbb{E}",
    r"\sum_{t=1}^{T}0",
    r"\sum_{t=1}^{T}(\mu_{A_t}-Y_t)\right",
)
"""The sign before a sum of mean 0 does not matter."""


@pytest.mark.slow
def test_each_changed_sign_is_found(checked):
    text, verdicts = general_theorems().latex(), []
    for display in DISPLAY.finditer(text):
        start = text.rfind(r"\begin{theorem}", 0, display.start())
        others = re.sub(r"(?s)\\begin\{theorem\}.*?\\end\{proof\}", "", text[:start])
        for sign in re.finditer(r"[-+](?!1)", display[0]):
            if not display[0].startswith(STILL_TRUE, sign.end()):
                place = display.start() + sign.start()
                flipped = text[start:place] + "+-"[sign[0] == "+"] + text[place + 1 : display.end()]
                verdicts.append({x.verdict for x in checked(others + flipped, "a.tex").findings})
    assert len(verdicts) > 30
    assert all("wrong" in x for x in verdicts)


def random_side(random, depth, rounds="", arms=""):
    """As TeX, and as a function of the means, one path and the values of the indices."""
    leaves = [
        ("T", lambda m, p, v: len(p)),
        (r"\mu^*", lambda m, p, v: max(m)),
        (r"\bar{R}_T", lambda m, p, v: sum(max(m) - m[a] for a, _ in p)),
        ("R_T", lambda m, p, v: sum(max(m) - y for _, y in p)),
    ]
    for t in rounds:
        leaves += [
            (rf"Y_{t}", lambda m, p, v, t=t: p[v[t]][1]),
            (rf"\mu_{{A_{t}}}", lambda m, p, v, t=t: m[p[v[t]][0]]),
        ] * 3
    for i in arms:
        leaves += [
            (rf"\Delta_{i}", lambda m, p, v, i=i: max(m) - m[v[i]]),
            (rf"N_{i}(T)", lambda m, p, v, i=i: sum(a == v[i] for a, _ in p)),
        ] * 3
    kind = random.choice("+-*ti") if depth else ""
    if kind in ("t", "i"):
        name = next(x for x in ("tsu" if kind == "t" else "ijk") if x not in rounds + arms)
        inside = (rounds + name, arms) if kind == "t" else (rounds, arms + name)
        tex, body = random_side(random, depth - 1, *inside)

        def total(m, p, v):
            return sum(body(m, p, {**v, name: x}) for x in range(len(p if kind == "t" else m)))

        return rf"\left(\sum_{{{name}=1}}^{'T' if kind == 't' else 'K'}{tex}\right)", total
    if not kind:
        return random.choice(leaves)
    (a, f), (b, g) = (random_side(random, depth - 1, rounds, arms) for _ in range(2))
    operation = {"+": Fraction.__add__, "-": Fraction.__sub__, "*": Fraction.__mul__}[kind]
    sign = r"\cdot " if kind == "*" else kind
    return f"({a}{sign}{b})", lambda m, p, v: operation(Fraction(f(m, p, v)), g(m, p, v))


def test_random_steps_against_direct_evaluation(last):
    random, means, seen = Random(0), [Fraction(1, 3), Fraction(6, 7), Fraction(1, 5)], set()
    paths = random.sample(list(product(product(range(3), (0, 1)), repeat=5)), 6)
    runs = [*((means, path) for path in paths), (means[:2], [(0, 1), (1, 0), (0, 0)])]
    values = {}
    for _ in range(400):
        tex, value = random_side(random, 2)
        values.setdefault(tuple(value(*run, {}) for run in runs), {})[tex] = None
    groups = [list(x) for x in values.values()]
    pairs = [(x[0], x[1], "proved") for x in groups if x[1:]][:15]
    pairs += [(x[0], y[0], "wrong") for x, y in pairwise(groups[:11])]
    for left, right, verdict in pairs:
        found = last(
            f"For any policy, $${left}+\\bar{{R}}_T={right}+\\bar{{R}}_T$$", notation="bar"
        )
        assert [x.verdict for x in found] == [verdict], (left, right)
        seen.add(verdict)
    assert seen == {"proved", "wrong"}


@pytest.mark.parametrize(
    "tex",
    [
        r"\sum_{t=1}^T" * 40 + r"\Delta_{A_t}",
        "(" * 25 + r"\bar{R}_T+T" + ")^4" * 25,
        r"\mathrm{Var}(" * 20 + r"\bar{R}_T" + ")" * 20,
        r"\sum_{t=1}^T(\mu^*+T+K+Y_t+\mu_{A_t})^4(T+K+Y_t)^4",
    ],
)
def test_a_step_that_would_blow_up_is_left_alone(last, tex):
    assert last(f"The regret: $$\\bar{{R}}_T+1={tex}$$")[0].verdict in ("skipped", "wrong")


def test_definitions_that_double_do_not_blow_up(last):
    names = [f"Z^{{{a}{b}x}}_T" for a in "abcdef" for b in "abcdefghij"]
    steps = "".join(f"${y}:={x}+{x}$ " for x, y in zip([r"\bar{R}_T", *names], names))
    assert last(f"The regret. {steps} So $${names[-1]}\\le0$$")[-1].verdict == "skipped"
