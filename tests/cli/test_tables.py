from regret_exact.cli.tables import text_table


def test_columns_line_up_under_wide_characters_and_accents():
    rows = [["対照", "1"], ["e\u0301", "2"], ["μ", "3"]]
    assert text_table(rows).splitlines() == ["対照  1", "e\u0301     2", "μ     3"]


def test_a_row_with_a_long_cell_is_stacked():
    assert text_table([["A", "p" * 61, "1"]], ["arm", "gap", "count"]).splitlines() == [
        "arm: A",
        f"  gap: {'p' * 61}",
        "  count: 1",
    ]
