"""Lays a target's parameters beside PyTorch's."""

from __future__ import annotations

import ast
from collections.abc import Collection
from dataclasses import dataclass

from tensorparity.results.record import SignatureRecord

_SYNONYMS = (
    ("input", "x", "self", "tensors", "data"),
    ("other", "y", "mat2", "exponent"),
    ("dim", "axis", "dims", "axes"),
    ("keepdim", "keepdims"),
    ("target", "label"),
    ("eps", "epsilon"),
    ("size", "shape"),
    ("lr", "learning_rate"),
    ("params", "parameters"),
    ("bias", "bias_attr"),
)
_MEANING = {name: group[0] for group in _SYNONYMS for name in group}


@dataclass(frozen=True)
class Row:
    torch: str
    target: str
    note: str
    default_differs: bool = False


def signature_text(signature: SignatureRecord | None) -> str:
    if signature is None or not signature["name"]:
        return ""
    listed = ", ".join(_text(*parameter) for parameter in signature["parameters"])
    return f"{signature['name']}({listed})" if signature["published"] else signature["name"]


def parameter_rows(torch: SignatureRecord | None, target: SignatureRecord | None) -> list[Row]:
    """Parameters pair up by name or by a usual synonym. A pair says nothing of behaviour: the runs do."""
    if not (torch and target and torch["published"] and target["published"]):
        return []
    left = dict(target["parameters"])
    exact = {name for name, _ in torch["parameters"]}
    rows = []
    for name, default in torch["parameters"]:
        alike = (other for other in left if other not in exact and _meaning(other) == _meaning(name))
        match = name if name in left else next(alike, None)
        if match is None:
            rows.append(Row(_text(name, default), "", "not by this name"))
            continue
        theirs = left.pop(match)
        differs = _value(default) != _value(theirs)
        notes = ["another name"] * (match != name) + ["another default"] * differs
        rows.append(Row(_text(name, default), _text(match, theirs), ", ".join(notes), differs))
    return rows + [Row("", _text(*parameter), "not in PyTorch's list") for parameter in left.items()]


def unexercised(signature: SignatureRecord | None, passed: Collection[str]) -> list[str]:
    """PyTorch's parameters that are not among those passed, which go by name or by number."""
    names = [name for name, _ in (signature["parameters"] if signature else ()) if name != "self"]
    return [
        name
        for index, name in enumerate(names)
        if not name.startswith(("**", "_")) and {name.lstrip("*"), str(index)}.isdisjoint(passed)
    ]


def _meaning(name: str) -> str:
    return _MEANING.get(name, name)


def _text(name: str, default: str) -> str:
    return f"{name}={default}" if default else name


def _value(text: str) -> object:
    """So that 1e-05 and 0.00001 are one default, and so are None and False."""
    try:
        value = ast.literal_eval(text)
        return None if value is False else value
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
