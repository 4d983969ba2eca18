"""A recorded call as a computation. Its inputs are named as the nearest case's, which formulas read."""

from __future__ import annotations

import ast
import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tensorparity.case.arguments import operands
from tensorparity.case.model import SCALED, Case, Computation
from tensorparity.core.values import is_inexact

_RUNTIME = "from tensorparity.audit.runtime import set_up, take_steps, weight_of\n"


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedCall(Computation):
    relatives: tuple[Case, ...]  # the cases of its API, the most alike first
    dtype: str
    names: dict[str, str]  # the recorded name of each tensor -> its name in the case
    values: dict[str, Any]  # Python arguments, by the names that known differences read

    @property
    def case_ids(self) -> tuple[str, ...]:
        return tuple(name for case in self.relatives for name in case.case_ids)


def recorded_call(
    api: str, example: Mapping[str, Any], relatives: Sequence[Case], parameters: Sequence[Sequence[str]]
) -> RecordedCall:
    """`parameters` are PyTorch's names and defaults, by which a keyword meets a positional argument."""
    body = "\n".join(example["body"])
    tree, given = ast.parse(body), _arguments(api, body, parameters)
    tensors: dict[str, str] = example["dtypes"]
    by_hand = [case for case in relatives if not case.form]
    nearest, bound = _nearest(api, given, tensors, by_hand or relatives, parameters)
    names = {name: name for name in tensors}
    options = {k: tuple(v) if isinstance(v, list) else v for k, v in example.get("options", {}).items()}
    values = options | {"options": options}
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
    return RecordedCall(
        api=api,
        function_api=nearest.function_api if nearest else api,
        text=example.get("text") or "; ".join([*setup, result]),
        source=_RUNTIME * ("options" in example) + source,
        tolerance=nearest.tolerance if nearest and is_exact else tolerance,
        gradient=tolerance,
        elementwise=bool(nearest and nearest.elementwise),
        writes=example["writes"],
        form=None if "layer" in example else next((case.form for case in relatives if case.form), None),
        relatives=tuple(sorted(relatives, key=lambda case: case is not nearest)),
        dtype=dtype,
        names=names,
        values={name: value for name, value in values.items() if name not in names.values()},
    )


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
