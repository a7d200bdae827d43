from regret_exact.problems import check

TRACE = {"policy": "ucb1", "assignments": "A,B,A", "rewards": "1,0,1"}


def test_a_books_table_of_indices():
    claims = {
        "probability": 1,
        "scores": {3: [2.177, "?"], 2: {"B": "inf"}, 4: {"B": 1.49}},
        "probabilities": {"4": ["1", "?"]},
    }
    verdicts = [x.verdict for x in check(TRACE | {"claims": claims}).findings]
    assert verdicts == ["exact", "rounded", "inconclusive", "wrong", "exact"]
    assert check(TRACE | {"means": "0.6,0.45", "claims": {"pseudo_regret": 0.15}})
    (impossible,) = check(TRACE | {"assignments": "A,B,B"}).findings
    assert (impossible.text, impossible.verdict) == ("round 3 assigns B", "wrong")


def test_assignments_may_be_separated_by_spaces():
    keys = TRACE | {"claims": {"probability": 1}}
    assert check(keys | {"assignments": "A B A"}) == check(keys)
