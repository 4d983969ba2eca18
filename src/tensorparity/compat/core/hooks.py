"""Hooks on a tensor's gradient."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.graph import Leaf, Node, guarded
from tensorparity.compat.core.leaves import node_of
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, base, constant, native, recording, wrap

Hook = Callable[[Tensor], Tensor | None]


@export("utils.hooks.RemovableHandle")
class RemovableHandle:
    _ids = itertools.count()

    def __init__(self, hooks_dict: dict[int, Any], *, extra_dict: Any = None) -> None:
        extras = extra_dict if isinstance(extra_dict, list) else [] if extra_dict is None else [extra_dict]
        self.id, self.tables = next(self._ids), [hooks_dict, *extras]

    def remove(self) -> None:
        for table in self.tables:
            table.pop(self.id, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *error: object) -> None:
        self.remove()


class Hooks:
    """Those of a result. In Jittor they sit on a new variable, which earlier uses of the result bypass."""

    def __init__(self, tensor: Tensor) -> None:
        self.native = tensor._native
        self.table: dict[int, Hook] = {}
        self.is_bypassed = [False]
        table, shape, dtype = self.table, tensor._shape, tensor._dtype
        # No closure holds `self`: the framework holds them, where Python cannot find a cycle.
        self.run = guarded(lambda value: native(run_hooks(table, wrap(base.detached(value), shape, dtype))))

    def intercepted(self) -> Any:
        run, table, is_bypassed = self.run, self.table, self.is_bypassed
        return base.with_hook(
            self.native, lambda value: run(value) if table and not is_bypassed[0] else value
        )


class Interception(Node):
    """The result after its first hook. Its parent has the hooks."""

    __slots__ = ("table",)
    table: dict[int, Hook]


def run_hooks(hooks: dict[int, Hook] | None, gradient: Tensor) -> Tensor:
    for hook in list((hooks or {}).values()):
        if (changed := hook(gradient)) is not None:
            if (changed._shape, changed._dtype) != (gradient._shape, gradient._dtype):
                raise RuntimeError("a hook has changed the shape or the dtype of a gradient")
            gradient = changed
    return gradient


@export("Tensor.register_hook")
def register_hook(self: Tensor, hook: Hook) -> RemovableHandle:
    node = node_of(self)
    if node is None:
        raise RuntimeError("cannot register a hook on a tensor that does not require gradients")
    if isinstance(node, Leaf):
        hooks = self._leaf_hooks = self._leaf_hooks or {}
    else:
        if not isinstance(node, Interception):
            node.hooks = own = Hooks(self)
            node = self._node = Interception((node,))
            node.table = own.table
            with recording(True):
                self._native = own.intercepted()
        hooks = node.table
    handle = RemovableHandle(hooks)
    hooks[handle.id] = hook
    return handle


@export("Tensor.retain_grad")
def retain_grad(self: Tensor) -> None:
    if isinstance(node_of(self), Leaf) or vars(self).get("_retained") is self._node is not None:
        return
    owner = weakref.ref(self)

    def keep(gradient: Tensor) -> None:
        if (tensor := owner()) is not None:
            tensor._grad = constant(gradient) if tensor._grad is None else tensor._grad + gradient

    register_hook(self, keep)
    vars(self)["_retained"] = self._node
