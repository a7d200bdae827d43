import json
import math
import re

import pytest

from regret_exact.problems import from_json

UCB = "trace --policy ucb1 --assignments A,B,A --rewards 1,0,1"


def test_json(run):
    text = run(f"{UCB} --means 0.6,0.45 --json").out
    data, stored = json.loads(text), from_json(text)
    assert (data["kind"], data["probability"], data["pseudo_regret"]) == ("trace", "1", "3/20")
    assert [x["probabilities"][0] for x in data["rounds"]] == ["1", "0", "1", "1"]
    assert "scores" not in data["rounds"][0]
    assert float(stored["rounds"][3]["scores"][1]) == pytest.approx(math.sqrt(2 * math.log(3)))
    unopened = run(f"{UCB.replace('ucb1', 'UCB1(opening=none)')} --json").out
    assert from_json(unopened)["rounds"][0]["scores"] == [math.inf] * 2


@pytest.mark.parametrize("format", ["text", "latex", "markdown"])
def test_an_impossible_choice_is_marked(run, format):
    text = run(f"trace --policy ucb1 --assignments A,B,B --rewards 1,0,1 --format {format}").out
    assert "In round 3 the policy cannot assign arm B: it would assign arm A." in text.replace(
        "$", ""
    )


def test_a_table_has_the_places_that_decide_the_choice(run):
    text = run("trace --policy ucb1 --assignments A,B --rewards 0.50001,0.5").out
    assert "1.67742" in text
    assert "1.67741" in text


def test_the_worked_score_has_numbers_for_every_name(run):
    line = "trace --policy 'Index(\"average + 1*n(B)/n\")' --assignments A,B,A --rewards 1,0,0"
    assert "= (1/2) + ((1 * 1) / 2)" in run(line).out
    assert r"U_A(3)=0.5+\frac{1}{2}=0.5+0.5=1" in run(f"{line} --piece score").out


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_fewer_digits_give_a_books_table_but_still_decide_the_choice(run, format):
    text = run(f"{UCB} --digits 3 --format {format}").out
    assert "2.05" in text
    assert "2.048" not in text
    assert "1.67742" in run(f"{UCB} --digits 3 --format {format} --rewards 0.50001,0.5,1").out


def test_symbolic_chances_are_set_as_mathematics(run):
    line = "trace --policy 'EpsilonGreedy(epsilon)' --assignments A,B --rewards 1,0 --piece rounds"
    assert r"$1-0.5\epsilon$" in run(line).out


def test_the_probability_has_the_form_of_the_chances_in_the_table(run):
    line = "trace --policy thompson --assignments A,B --rewards 0,1 --piece rounds,probability"
    text = run(line).out
    assert "$1/2$" in text
    assert r"=\frac{1}{2}\left(\frac{2}{3}\right)=" in text
    assert not re.search("/|frac", run(f"{line} --numbers decimals").out)
