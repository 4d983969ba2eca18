"""What a computation passes to its API, read from its source."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tensorparity.case.dialect import api_of, dotted_name
from tensorparity.case.forms import PYTORCH_NAMES, evaluate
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
class Binding:
    arguments: Mapping[str, Any]  # every parameter, with the defaults
    given: set[str]
    by_position: list[str]


@dataclass(frozen=True)
class Arguments:
    computation: Computation
    values: Mapping[str, Any]  # of the inputs

    def get(self, name: str, position: int | None = None, default: Any = None) -> Any:
        """What is passed as PyTorch's parameter `name`, by keyword or at `position`."""
        if spelling := self.computation.spelling:
            names = {spelling.form.pytorch_name(one): one for one in spelling.given}
            return spelling.arguments(self.values)[names[name]] if name in names else default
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

    def bound(self) -> Binding | None:
        """By the names of the API's record, if it has one that fits."""
        form, spelling = self.computation.form, self.computation.spelling
        if spelling:
            return Binding(spelling.arguments(self.values), set(spelling.given), spelling.by_position)
        if form is None:
            return None
        passed = operands(self.computation.api, self.computation.source)
        ours = {theirs: name for name, theirs in PYTORCH_NAMES.items() if name in form.parameters}
        try:
            keywords = {ours.get(k.arg, k.arg): self._value(k.value) for k in passed.keywords if k.arg}
            signature = inspect.Signature(list(form.parameters.values()))
            binding = signature.bind(*map(self._value, passed.positional), **keywords)
        except (TypeError, NameError):  # another overload
            return None
        given = set(binding.arguments)
        binding.apply_defaults()
        return Binding(binding.arguments, given, list(form.parameters)[: len(passed.positional)])

    def _value(self, node: ast.expr) -> Any:
        return evaluate(ast.unparse(ast.Subscript(ast.Name("_"), node))[2:-1], self.values)
