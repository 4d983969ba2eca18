"""Makes a case of a recorded call, named like the catalogue's nearest, so that known differences apply."""

from __future__ import annotations

import ast
import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tensorparity.case.dialect import api_of
from tensorparity.case.model import SCALED, Case
from tensorparity.case.values import is_inexact

_RUNTIME = "from tensorparity.audit.runtime import set_up, take_steps, weight_of\n"


@dataclass(frozen=True)
class Matched:
    case: Case
    dtype: str
    names: dict[str, str]  # the recorded name of each tensor -> its name in the case
    values: dict[str, Any]  # Python arguments, by the names that known differences read


def match(
    api: str, example: Mapping[str, Any], relatives: Sequence[Case], parameters: Sequence[Sequence[str]]
) -> Matched:
    """`parameters` are PyTorch's names and defaults, by which a keyword meets a positional argument."""
    tree = ast.parse("\n".join(example["body"]))
    tensors: dict[str, str] = example["dtypes"]
    nearest, bound = _nearest(api, tree, tensors, relatives, parameters)
    names = {name: name for name in tensors}
    options = {k: tuple(v) if isinstance(v, list) else v for k, v in example.get("options", {}).items()}
    values = options | {"options": options}
    for name, node in _arguments(api, tree, parameters).items():
        with contextlib.suppress(ValueError):
            values[name] = _literal(node)
    for name, node in bound.items():
        if isinstance(node, ast.Name) and names.get(node.id) == node.id and name not in names.values():
            names[node.id] = name
        else:
            with contextlib.suppress(ValueError):
                values[name] = _literal(node)
    for part in ast.walk(tree):
        if isinstance(part, ast.Name):
            part.id = names.get(part.id, part.id)
    *setup, result = map(ast.unparse, tree.body)
    changed = [] if "layer" in example else [names[name] for name in example["changed"]]
    lines = [*setup, f"return {', '.join([f'({result})', *changed])}"]
    source = f"def case({', '.join([*names.values(), 'options', '**_'])}):\n" + "".join(
        f"    {line}\n" for line in lines
    )
    floats = [dtype for dtype in tensors.values() if is_inexact(dtype)]
    dtype = [*floats, *tensors.values(), "float32"][0].removeprefix("numpy.")
    is_exact = (
        nearest is not None and nearest.tolerance.k == 0 and bool(bound) and nearest.kind == "operation"
    )
    tolerance = replace(SCALED, floor=nearest.tolerance.floor if nearest else 0.0)
    case = Case(
        id=nearest.id if nearest else api,
        spelling_of=nearest.spelling_of if nearest else None,
        api=api,
        family="audit",
        location="",
        kind="operation",
        text=example.get("text") or "; ".join([*setup, result]),
        source=_RUNTIME * ("options" in example) + source,
        structures=({},),
        invalid=(),
        dtypes=(dtype,),
        classes=(),
        reference=None,
        result_dtype=(None,),
        tolerance=nearest.tolerance if nearest and is_exact else tolerance,
        gradient=tolerance,
        elementwise=bool(nearest and nearest.elementwise),
        writes=example["writes"],
    )
    return Matched(case, dtype, names, {k: v for k, v in values.items() if k not in names.values()})


def _nearest(
    api: str, tree: ast.Module, tensors: Mapping[str, str], cases: Sequence[Case], parameters: Any
) -> tuple[Case | None, dict[str, ast.expr]]:
    """The case whose call is most alike, and the recorded argument for each of its inputs."""
    given = _arguments(api, tree, parameters)
    defaults = {name: default for name, default in parameters if default}
    best: tuple[float, Case | None, dict[str, ast.expr]] = -math.inf, None, {}
    for case in cases:
        try:
            theirs = _arguments(api, ast.parse(case.text.strip()), parameters)
        except SyntaxError:
            theirs = {}
        score, bound = -2.0 * len(given.keys() - theirs.keys()) - len(case.id) / 100, {}
        for key, pattern in theirs.items():
            node = given.get(key)
            if node is None:
                score -= 1
                with contextlib.suppress(KeyError, SyntaxError):
                    node = ast.parse(defaults[key], mode="eval").body
            pairs = [(pattern, node)] if node else []
            if isinstance(pattern, (ast.List, ast.Tuple)) and isinstance(node, (ast.List, ast.Tuple)):
                pairs = list(zip(pattern.elts, node.elts, strict=False))
            for left, right in pairs:
                if isinstance(left, ast.Name) and left.id in case.structures[0]:
                    wants_tensor = hasattr(case.structures[0][left.id], "size_names")
                    score -= 2 * (wants_tensor != (isinstance(right, ast.Name) and right.id in tensors))
                    bound[left.id] = right
                else:
                    score -= 2 * (ast.unparse(left) != ast.unparse(right))
        if score > best[0]:
            best = score, case, bound
    return best[1:]


def _arguments(api: str, tree: ast.Module, parameters: Sequence[Sequence[str]]) -> dict[str, ast.expr]:
    """The operands of the first use of `api`, by parameter name or else by position."""
    for node in ast.walk(tree):
        match node:
            case ast.AugAssign(target, _, value) if "__i" in api:
                return {"self": target, "0": value}
            case ast.expr() if api_of(node) != api:
                continue
            case ast.Call(callee, args, keywords):
                names = [name for name, _ in parameters if not name.startswith("*")]
                found = {names[i] if i < len(names) else str(i): value for i, value in enumerate(args)}
                if api.startswith("torch.Tensor.") and isinstance(callee, ast.Attribute):
                    found["self"] = callee.value
                return found | {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
            case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]) | ast.Subscript(left, right):
                return {"self": left, "0": right}
            case ast.UnaryOp(_, operand) | ast.Attribute(operand):
                return {"self": operand}
    return {}


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "float":
        return float(ast.literal_eval(node.args[0]))
    return ast.literal_eval(node)
