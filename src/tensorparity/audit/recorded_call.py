"""A recorded call as a computation. Its inputs are named as the nearest case's, which formulas read."""

from __future__ import annotations

import ast
import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tensorparity.audit.runtime import HELPERS
from tensorparity.case.arguments import operands
from tensorparity.case.model import SCALED, Case, Computation
from tensorparity.core.values import is_inexact

_RUNTIME = f"from tensorparity.audit.runtime import {', '.join(HELPERS.split())}\n"
_AUTOCAST = {name: f"torch.{name}" for name in ("float16", "bfloat16")}


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedCall(Computation):
    relatives: tuple[Case, ...]  # the cases of its API, the most alike first
    dtype: str
    names: dict[str, str]  # the recorded name of each tensor -> its name in the case
    values: dict[str, Any]  # Python arguments, by the names that known differences read
    is_layer: bool
    is_shared_write: bool  # its result is the tensor `x`, after a write to another that shares its memory
    layout: str  # of its first tensor, in the words of a record

    @property
    def case_ids(self) -> tuple[str, ...]:
        return tuple(name for case in self.relatives for name in case.case_ids)


def recorded_call(
    api: str,
    example: Mapping[str, Any],
    cases: Mapping[str, Sequence[Case]],
    parameters: Sequence[Sequence[str]],
) -> RecordedCall:
    """`cases` are by API. By `parameters`, PyTorch's names and defaults, a keyword meets a position."""
    body, relatives, is_shared = "\n".join(example["body"]), cases[api], "shared" in example
    tree, given = ast.parse(body), _arguments(api, body, parameters)
    tensors: dict[str, str] = example["dtypes"]
    by_hand = [case for case in relatives if not case.form]
    nearest, bound = (
        (None, {}) if is_shared else _nearest(api, given, tensors, by_hand or relatives, parameters)
    )
    names = {name: name for name in tensors}
    if is_shared and api == "torch.Tensor.__setitem__":
        names |= dict.fromkeys([name for name in example["wrt"] if name != "x"][:1], "value")
    options = {k: tuple(v) if isinstance(v, list) else v for k, v in example.get("options", {}).items()}
    values = options | {"options": options, "passes": example.get("passes", 1)}
    for name, node in given.items():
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
    statements = [ast.unparse(statement) for statement in tree.body]
    floats = [dtype for dtype in tensors.values() if is_inexact(dtype)]
    is_exact = (
        nearest is not None and nearest.tolerance.k == 0 and bool(bound) and nearest.kind == "operation"
    ) and "autocast" not in example
    tolerance = replace(SCALED, floor=nearest.tolerance.floor if nearest else 0.0)
    others = [*example.get("apis", ()), *["torch.autocast"] * ("autocast" in example)]
    parts = [case for other in others for case in cases[other][:1]]
    parts += [case for case in cases["torch.Tensor.__setitem__"] if is_shared and case.aspect == "aliasing"]
    layout = example.get("layouts", {}).get(next(iter(tensors), ""))
    return RecordedCall(
        api=api,
        function_api=nearest.function_api if nearest else api,
        text=example.get("text") or "; ".join(statements),
        source=_source(statements, example, names),
        tolerance=nearest.tolerance if nearest and is_exact else tolerance,
        gradient=tolerance,
        elementwise=bool(nearest and nearest.elementwise),
        writes=example["writes"],
        aspect="aliasing" if is_shared else "value",
        form=None if "layer" in example or is_shared else next((c.form for c in relatives if c.form), None),
        parts=tuple(parts),
        takes_rank_one=True,
        relatives=tuple(sorted(relatives, key=lambda case: case is not nearest)),
        dtype=[*floats, *tensors.values(), "float32"][0].removeprefix("numpy."),
        names=names,
        values={name: value for name, value in values.items() if name not in names.values()},
        is_layer="layer" in example,
        is_shared_write=is_shared,
        layout="" if not layout else "cropped" if layout[1] else "transposed",
    )


def _source(statements: list[str], example: Mapping[str, Any], names: Mapping[str, str]) -> str:
    *setup, result = statements
    lines = []
    for name, layout in example.get("layouts", {}).items():
        order, gaps, repeated = ([int(axis) for axis in axes] for axes in layout)
        repeated = [] if name in example["wrt"] else repeated  # each copy has a gradient of its own
        lines += [f"{names[name]} = laid_out(torch, {names[name]}, {order}, {gaps}, {repeated})"]
    changed = [] if "layer" in example else [names[name] for name in example["changed"]]
    changed = [name for name in changed if name != result]
    call = [*setup, f"return {', '.join([f'({result})', *changed])}"]
    if "autocast" in example:
        dtype, first = _AUTOCAST[example["autocast"]], next(iter(names.values()))
        lines += [f"with torch.autocast(device_kind(own, {first}), dtype={dtype}):"]
        call = [f"    {line}" for line in call]
    head = f"{_RUNTIME}def case({', '.join([*names.values(), 'options', '**_'])}):\n"
    return head + "".join(f"    {line}\n" for line in (*lines, *call))


def _nearest(
    api: str,
    given: Mapping[str, ast.expr],
    tensors: Mapping[str, str],
    cases: Sequence[Case],
    parameters: Any,
) -> tuple[Case | None, dict[str, ast.expr]]:
    """The case whose call is most alike, and the recorded argument for each of its inputs."""
    defaults = {name: default for name, default in parameters if default}
    best: tuple[float, Case | None, dict[str, ast.expr]] = -math.inf, None, {}
    for case in cases:
        try:
            theirs = _arguments(api, case.text.strip(), parameters)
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


def _arguments(api: str, source: str, parameters: Sequence[Sequence[str]]) -> dict[str, ast.expr]:
    """The operands of the first use of `api`, by parameter name or else by position."""
    passed = operands(api, source)
    names = ["self"] * api.startswith("torch.Tensor.") + [n for n, _ in parameters if not n.startswith("*")]
    found = {names[i] if i < len(names) else str(i): value for i, value in enumerate(passed.positional)}
    return found | {keyword.arg: keyword.value for keyword in passed.keywords if keyword.arg}


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "float":
        return float(ast.literal_eval(node.args[0]))
    return ast.literal_eval(node)
