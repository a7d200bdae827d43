import ast
from collections import Counter
from pathlib import Path

import regret_exact


def test_no_two_public_classes_share_a_name():
    sources = (x.read_text("utf-8") for x in Path(regret_exact.__file__).parent.rglob("*.py"))
    nodes = (node for source in sources for node in ast.parse(source).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
