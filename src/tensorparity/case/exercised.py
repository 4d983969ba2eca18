"""Which parameters of its API a case passes."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tensorparity.case.dialect import api_of, dotted_name
from tensorparity.case.model import Case


def exercised(calls: Iterable[Case]) -> dict[str, list[str]]:
    """How each was passed. A positional one is also listed by number: a plain case knows no more."""
    found = defaultdict(set)
    for call in calls:
        for name, how in _generated(call) if call.spelling else _by_hand(call):
            found[name].add(how)
    return {name: sorted(ways) for name, ways in found.items()}


def _generated(call: Case) -> Iterator[tuple[str, str]]:
    one = call.spelling
    assert one is not None
    for index, name in enumerate(one.by_position):
        yield from [(one.form.pytorch_name(name), "position"), (str(index), "position")] * (name in one.given)
    yield from ((one.form.pytorch_name(name), "keyword") for name in one.by_keyword)
    yield from [("out", "keyword")] * (one.style == "out")


def _by_hand(case: Case) -> Iterator[tuple[str, str]]:
    for node in ast.walk(ast.parse(case.source)):
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
            continue
        if api_of(node) == case.api or (
            not dotted_name(node.func) and case.api.endswith(f".{node.func.attr}")
        ):
            yield from ((str(index), "position") for index in range(len(node.args)))
            for keyword in node.keywords:
                spread = [s.get(ast.unparse(keyword.value), {}) for s in case.structures if not keyword.arg]
                names = [keyword.arg] if keyword.arg else [name for options in spread for name in options]
                yield from ((name, "keyword") for name in names)
