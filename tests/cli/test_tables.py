from regret_exact.cli.tables import text_table


def test_columns_line_up_under_wide_characters_and_accents():
    rows = [["対照", "1"], ["e\u0301", "2"], ["μ", "3"]]
    assert text_table(rows).splitlines() == ["対照  1", "e\u0301     2", "μ     3"]
