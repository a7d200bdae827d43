import pytest

from regret_exact import InputError
from regret_exact.problems.lists import items, rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.6,0.45", ["0.6", "0.45"]),
        ("[0.6, 0.45]", ["0.6", "0.45"]),
        ("0.6 0.45", ["0.6", "0.45"]),
        ("0,6;0,45", ["0,6", "0,45"]),
        ("12,10,7", ["12", "10", "7"]),
        ("0,1", ["0", "1"]),
        ("0, 6, 0, 45", ["0", "6", "0", "45"]),
        ("p, p - d", ["p", "p - d"]),
        ("Beta(1,1),Beta(2,1)", ["Beta(1,1)", "Beta(2,1)"]),
    ],
)
def test_typed_lists(text, expected):
    assert items(text, "means") == expected


@pytest.mark.parametrize("text", ["0,6 0,45", "0,6, 0,45", "1,05,2", "1,,2"])
def test_ambiguous_lists_are_refused(text):
    with pytest.raises(InputError, match=r"decimal commas|empty item"):
        items(text, "means")


def test_typed_rows():
    assert (
        rows("[[1, 0], [0.5, 0.5]]", "x") == rows("1,0; 0.5,0.5", "x") == [("1", "0"), ("0.5",) * 2]
    )
