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

    @property
    def name(self) -> str:
        return self.torch.partition("=")[0]


def signature_text(signature: SignatureRecord | None) -> str:
    if signature is None or not signature["name"]:
        return ""
    listed = ", ".join(_text(*parameter) for parameter in signature["parameters"])
    return f"{native_name(signature)}({listed})" if signature["published"] else native_name(signature)


def native_name(signature: SignatureRecord) -> str:
    return signature["name"].replace("jittor.jittor_core.", "jittor.")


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
        differs = bool(default) and _value(default) != _value(theirs)
        notes = ["another name"] * (match != name) + ["another default"] * differs
        rows.append(Row(_text(name, default), _text(match, theirs), ", ".join(notes), differs))
    return rows + [Row("", _text(*parameter), "not in PyTorch's list") for parameter in left.items()]


def named(signature: SignatureRecord | None, passed: Collection[str]) -> set[str]:
    """PyTorch's names of the parameters that were passed, which go by name or by number."""
    numbered = {name.lstrip("*") for index, name in enumerate(_names(signature)) if str(index) in passed}
    return numbered | {name for name in passed if not name.isdigit()}


def unexercised(signature: SignatureRecord | None, passed: Collection[str]) -> list[str]:
    used = named(signature, passed)
    return [n for n in _names(signature) if not n.startswith(("**", "_")) and n.lstrip("*") not in used]


def _names(signature: SignatureRecord | None) -> list[str]:
    return [name for name, _ in (signature["parameters"] if signature else ()) if name != "self"]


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
