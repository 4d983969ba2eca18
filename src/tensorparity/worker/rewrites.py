"""Chooses, as a rewritten program runs, between a rewrite and the call as written."""

from __future__ import annotations

import builtins
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any


class Rewrites:
    def __init__(
        self,
        modules: Sequence[tuple[str, Sequence[tuple[str, str]]]],
        is_tensor: Callable[[Any], bool],
        adapted: Callable[[Any], Any] = lambda rewrite: rewrite,
    ) -> None:
        self.is_tensor = is_tensor
        self.used: set[str] = set()
        self.table: dict[str, Any] = {}
        for source, expressions in modules:
            namespace: dict[str, Any] = {"__name__": "rewrites"}
            try:
                exec(compile(source, "<rewrite>", "exec"), namespace)
                self.table.update({api: adapted(eval(text, namespace)) for api, text in expressions})
            except (AttributeError, ImportError) as error:  # another version may lack what a rewrite uses
                self.table.update({api: error for api, _ in expressions})

    def function(self, api: str) -> Any:
        self.used.add(api)
        if isinstance(self.table[api], Exception):
            raise self.table[api]
        return self.table[api]

    def method(self, api: str, owner: Any) -> Any:
        if self.is_tensor(owner):
            return functools.partial(self.function(api), owner)
        return getattr(owner, api.split(".")[2])

    def attribute(self, api: str, owner: Any) -> Any:
        return self.function(api)(owner) if self.is_tensor(owner) else getattr(owner, api.split(".")[2])

    def assign(self, api: str, owner: Any, value: Any) -> None:
        if self.is_tensor(owner):
            self.function(api)(owner, value)
        else:
            setattr(owner, api.split(".")[2], value)

    def operate(self, api: str, *operands: Any) -> Any:
        name = api.split(".")[2]
        if any(map(self.is_tensor, operands[:1] if name.endswith("item__") else operands)):
            return self.function(api)(*operands)
        return (getattr(operator, name, None) or getattr(builtins, name.strip("_")))(*operands)
