import re
from dataclasses import replace

import pytest

from regret_exact import InputError
from regret_exact.notes.theorems.counterexamples import counterexample_notes
from regret_exact.notes.theorems.formulas import REASONS
from regret_exact.notes.theorems.general import general_theorems, proof_of
from regret_exact.proof import Chain, counterexamples, theorems
from regret_exact.proof.kernel.rules import RULES
from regret_exact.proof.symbols import E, Sum, T, Y, s, variable

FORMULAS = [
    r"""R_T &=T\mu^*-\sum_{t=1}^{T}Y_t\\
    &=\sum_{t=1}^{T}(\mu^*-\mu_{A_t})+\sum_{t=1}^{T}(\mu_{A_t}-Y_t)\\
    &=\bar{R}_T+\sum_{t=1}^{T}(\mu_{A_t}-Y_t)""",
    r"\mathbb{E}(R_T)=\mathbb{E}(\bar{R}_T)",
    r"""\mathcal{R}^{ps}_T &=\sum_{t=1}^{T}(\mu^*-\mu_{A_t})\\
    &=\sum_{t=1}^{T}\sum_{i=1}^{K}\mathbf{1}\{A_t=i\}\Delta_i\\
    &=\sum_{i=1}^{K}\Delta_i\sum_{t=1}^{T}\mathbf{1}\{A_t=i\}\\
    &=\sum_{i=1}^{K}\Delta_i N_i(T)""",
    r"\mathbb{E}[\mathcal{R}^{ps}_T]=\sum_{i=1}^{K}\Delta_i\,\mathbb{E}[N_i(T)]",
    r"\mathbb{E}[\mathcal{R}^{ps}_T]=\sum_{i:\Delta_i>0}\Delta_i\,\mathbb{E}[N_i(T)]",
    r"""\mathbb{E}\left[T\mu^*-\sum_{t=1}^{T}Y_t\right]&=T\mu^*-\sum_{t=1}^{T}\mathbb{E}[\mu_{A_t}]\\
    &=\mathbb{E}\left[\sum_{t=1}^{T}(\mu^*-\mu_{A_t})\right]\\&=\mathbb{E}[\mathcal{R}^{ps}_T]""",
]


def squeezed(text):
    """Without white space, and without the respellings that protect TeX from Markdown."""
    for safe, usual in {
        r"\ast": "*",
        r"\lbrace": r"\{",
        r"\rbrace": r"\}",
        r"\,": "",
    }.items():
        text = text.replace(safe, usual)
    return re.sub(r"\s|(?<=\\\\)\*", "", text)


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_the_usual_formulas_symbol_for_symbol(format):
    text = general_theorems().render(format)
    for formula in FORMULAS:
        assert squeezed(formula) in squeezed(text)


def test_reasons_are_optional_and_every_rule_has_one():
    assert REASONS.keys() == RULES.keys()
    assert r"\text{tower property}" in general_theorems(reasons=True).latex()
    assert r"\text{tower property}" not in general_theorems().latex()


def test_ones_own_symbols_reach_every_formula():
    text = general_theorems("bar", {"horizon": "n", "reward": "X", "mean": "m"}).markdown()
    assert r"R_n&=nm^*-\sum_{t=1}^{n}X_t" in squeezed(text)
    assert not re.search(r"\\mu|\bY_|\bT\b", text)


def test_a_users_chain_is_rendered_from_its_steps():
    c = variable("c1")
    chain = Chain(E(Sum(s, c - 0.5 * Y[s])), "50% of $").equals(
        T * c - 0.5 * Sum(s, E(Y[s])),
        by=["linear_sum", "linear_expectation", "constant_sum", "constant_expectation"],
    )
    text = proof_of(chain).latex()
    assert r"=Tc_1-\frac{1}{2}\sum_{s=1}^{T}\mathbb{E}(Y_s)" in text
    assert r"50\% of \textdollar" in text
    assert "the rewards are integrable" in text
    with pytest.raises(InputError, match="the next starts at"):
        proof_of(replace(chain, steps=theorems.counts.steps))


def test_counterexample_notes_show_the_computed_numbers():
    text = counterexample_notes(counterexamples.peeking()).markdown()
    assert "0.60(-0.40)+0.18(-0.40)+0.22(0.60)=-0.18" in squeezed(text).replace("&", "")
    assert "Theorems 2, 3 and 8 fail" in text
    assert r"\approx" not in text.partition("What survives")[2]
