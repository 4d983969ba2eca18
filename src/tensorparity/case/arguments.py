"""What a computation passes to its API, read from its source."""

from __future__ import annotations

import ast
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tensorparity.case.dialect import api_of, dotted_name
from tensorparity.case.model import Computation


@dataclass(frozen=True)
class Operands:
    """Those of one use of an API. A method's tensor is the first positional one."""

    positional: tuple[ast.expr, ...] = ()
    keywords: tuple[ast.keyword, ...] = ()


@functools.lru_cache(maxsize=64)
def operands(api: str, source: str) -> Operands:
    """Of the first use of `api`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.AugAssign(target, _, value) if "__i" in api:
                return Operands((target, value))
            case ast.expr() if api_of(node) != api:
                continue
            case ast.Call(ast.Call()):  # a layer that is built and called at once
                continue
            case ast.Call(ast.Attribute(owner), args, keywords) if not dotted_name(owner):
                return Operands((owner, *args), tuple(keywords))
            case ast.Call(_, args, keywords):
                return Operands(tuple(args), tuple(keywords))
            case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]) | ast.Subscript(left, right):
                return Operands((left, right))
            case ast.UnaryOp(_, operand) | ast.Attribute(operand):
                return Operands((operand,))
    return Operands()


@dataclass(frozen=True)
class Arguments:
    computation: Computation
    values: Mapping[str, Any]  # of the inputs

    def get(self, name: str, position: int | None = None, default: Any = None) -> Any:
        """What is passed as PyTorch's parameter `name`, by keyword or at `position`."""
        passed = operands(self.computation.api, self.computation.source)
        for keyword in passed.keywords:
            if keyword.arg == name:
                return self._value(keyword.value)
            if keyword.arg is None and name in (spread := self._value(keyword.value)):
                return spread[name]
        positional = passed.positional
        if position is None:
            return default
        if any(isinstance(node, ast.Starred) for node in positional):
            values = self._value(ast.Tuple(list(positional), ast.Load()))
            return values[position] if position < len(values) else default
        return self._value(positional[position]) if position < len(positional) else default

    def _value(self, node: ast.expr) -> Any:
        return eval(ast.unparse(node), dict(self.values))
