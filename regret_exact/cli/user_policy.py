"""`--policy` values. Only here, never in a file, may a name lead to the user's own code."""

from __future__ import annotations

import re
import runpy
import sys
from importlib import import_module
from pathlib import Path

from regret_exact.exact.errors import InputError, quoted, suggestion
from regret_exact.policies import Policy, as_policy

_OWN = re.compile(r"(.+\.py|[\w.]+):(\w+)")
# The space tells a label from module:name.
_LABELLED = re.compile(r"""(?s)([^:"']+):\s(.+)""")


def named_policies(texts: list[str]) -> dict[str, Policy]:
    """Each policy, under its label or else the text that names it."""
    policies = {}
    for text in texts:
        labelled = _LABELLED.fullmatch(text)
        label, policy = labelled.groups() if labelled else (text, text)
        policies[" ".join(label.split())] = policy_named(policy)
    if len(policies) < len(texts):
        raise InputError("The same --policy is given twice. Give each once.")
    return policies


def policy_named(text: str) -> Policy:
    """A built-in policy, or the user's own as `module:name` or `file.py:name`."""
    if re.fullmatch(r"[\w -]+(,[\w -]+)+", text):
        raise InputError(f"{quoted(text)} is a list. Repeat --policy, once for each policy.")
    return as_policy(object_named(text) if _OWN.fullmatch(text.strip()) else text)


def object_named(text: str) -> object:
    if not (own := _OWN.fullmatch(text.strip())):
        raise InputError(f"Write module:name or file.py:name, not {quoted(text)}.")
    source, name = own.groups()
    is_file = source.endswith(".py")
    # As when Python runs a script, its neighbours can be imported.
    sys.path.append(str(Path(source).parent.resolve() if is_file else Path.cwd()))
    try:
        names = runpy.run_path(source) if is_file else vars(import_module(source))
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"Cannot load {quoted(source)}: {cause}") from error
    if name not in names:
        public = [key for key in names if not key.startswith("_")]
        advice = suggestion(name, public) if public else "It defines nothing."
        raise InputError(f"{quoted(source)} has no {quoted(name)}. {advice}")
    return names[name]
