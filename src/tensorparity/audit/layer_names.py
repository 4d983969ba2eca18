"""What the formulas of a layer's known differences read, for a layer that has the user's weights."""

from __future__ import annotations

import ast
import functools
import types
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from tensorparity.audit.recorded_call import RecordedCall
from tensorparity.case.forms import HOLE, Form, evaluate
from tensorparity.worker.protocol import Observation

Answer = Callable[[RecordedCall, Mapping[str, Any]], Observation]


def layer_names(call: RecordedCall, values: Mapping[str, Any], answer: Answer) -> dict[str, Any]:
    """A record's reference has weights of its own, so here `like` asks PyTorch."""
    forms = [case.form for case in call.relatives if case.form and HOLE.search(case.form.template)]
    if not forms:
        return {}
    form, (built, called) = forms[0], _calls(ast.parse(call.source))
    by_position = [parameter.name for parameter in form.passed][: len(built.args)]
    given = dict(zip(by_position, built.args, strict=False)) | {k.arg: k.value for k in built.keywords}
    inputs = dict(zip(_input_names(form), called.args, strict=False))
    arguments = {name: p.default for name, p in form.parameters.items() if p.default is not p.empty}
    arguments |= {"w": values.get("weight"), "b": values.get("bias")}
    for name, node in (given | inputs).items():
        try:
            arguments[str(name)] = evaluate(ast.unparse(node), values)
        except (NameError, AttributeError):  # a layer or a function
            arguments[str(name)] = ast.unparse(node)

    def like(**changes: Any) -> Any:
        tensors = {ast.unparse(inputs[k]): value for k, value in changes.items() if k in inputs}
        settings = {name: value for name, value in changes.items() if name not in inputs}
        source = _rebuilt(call.source, by_position, settings, arguments)
        return _nested(answer(replace(call, source=source), {**values, **tensors}))

    names = {"given": {*given, *inputs}, "by_position": by_position, "style": ""}
    return names | {"call": types.SimpleNamespace(**arguments), "like": like}


def _calls(tree: ast.AST) -> tuple[ast.Call, ast.Call]:
    """That of the constructor, and that of the layer."""
    nodes = list(ast.walk(tree))
    built = next(n.value for n in nodes if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) == "layer")
    assert isinstance(built, ast.Call)
    return built, next(n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "layer")


@functools.cache
def _input_names(form: Form) -> list[str]:
    last = ast.parse(HOLE.sub("()", form.template)).body[-1]
    passed = last.value.args if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call) else []
    names = [node.id for node in passed if isinstance(node, ast.Name)]
    return names if len(names) == len(passed) else ["x"]


def _rebuilt(source: str, by_position: list[str], settings: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    tree = ast.parse(source)
    built = _calls(tree)[0]
    for name, value in settings.items():
        if now.get(name) == value:
            continue
        node = ast.parse(repr(value), mode="eval").body
        if name in by_position:
            built.args[by_position.index(name)] = node
        else:
            built.keywords = [*(k for k in built.keywords if k.arg != name), ast.keyword(name, node)]
    return ast.unparse(tree) + "\n"


def _nested(observation: Observation) -> Any:
    """Its arrays, under the subscripts that reach them."""
    root: dict[int, Any] = {}
    for path, leaf in observation.leaves.items():
        *outer, last = [0, *map(int, path.replace("[", " ").replace("]", " ").split())]
        functools.reduce(lambda held, key: held.setdefault(key, {}), outer, root)[last] = leaf.array
    return root[0]
