"""A tensor's place in the graph: `requires_grad`, `grad`, `data`, `detach` and `Parameter`."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.graph import Leaf, Node
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import attribute, export, export_value
from tensorparity.compat.core.tensor import (
    Tensor,
    alias_of,
    base,
    leave_graph_base,
    make_leaf,
    native,
    take_place_of,
)


def node_of(tensor: Tensor) -> Node | None:
    native(tensor)
    return tensor._node


@attribute("grad_fn")
def grad_fn(self: Tensor) -> Node | None:
    node = node_of(self)
    return None if isinstance(node, Leaf) else node


@attribute("is_leaf")
def is_leaf(self: Tensor) -> bool:
    return grad_fn(self) is None


@export("Tensor.requires_grad_")
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    node = node_of(self)
    if bool(requires_grad) == (node is not None):
        return self
    if not is_leaf(self):
        raise RuntimeError("requires_grad can be switched off only on a leaf: use detach()")
    if requires_grad and self._dtype.kind < dtypes.FLOATING:
        raise RuntimeError(f"a {self._dtype} tensor cannot require gradients")
    leave_graph_base(self)
    if requires_grad:
        make_leaf(self, self._native)
    else:
        self._native, self._node = base.detached(self._native), None
    _tell_views(self)
    return self


def _tell_views(tensor: Tensor) -> None:
    if tensor._memory is not None:
        tensor._memory.version += 1
        tensor._seen = tensor._memory.version


@export("detach", "Tensor.detach")
def detach(input: Tensor) -> Tensor:
    return alias_of(input)


@export("detach_", "Tensor.detach_")
def detach_(input: Tensor) -> Tensor:
    take_place_of(input, alias_of(input))
    _tell_views(input)
    return input


def _set_data(self: Tensor, value: Tensor) -> None:
    if not isinstance(value, Tensor):
        raise TypeError(f"data must be a tensor, not {type(value).__name__}")
    node, old = node_of(self), self._native
    if node is not None and value._dtype.kind < dtypes.FLOATING:
        raise RuntimeError(f"a tensor that requires gradients cannot take {value._dtype} data")
    take_place_of(self, alias_of(value))
    if isinstance(node, Leaf):
        make_leaf(self, self._native)
    elif node is not None:
        (self._native,), self._node = base.custom([old], [self._native], lambda gradients: gradients), node


def _set_grad(self: Tensor, value: Tensor | None) -> None:
    if value is not None and (value._shape, value._dtype) != (self._shape, self._dtype):
        raise RuntimeError(
            f"a {value._dtype} gradient of shape {list(value._shape)} does not fit "
            f"a {self._dtype} tensor of shape {list(self._shape)}"
        )
    self._grad = value


def _set_requires_grad(self: Tensor, value: bool) -> None:
    requires_grad_(self, value)


export_value(property(lambda self: node_of(self) is not None, _set_requires_grad), "Tensor.requires_grad")
export_value(property(detach, _set_data), "Tensor.data")
export_value(property(lambda self: self._grad, _set_grad, lambda self: _set_grad(self, None)), "Tensor.grad")


@export("nn.Parameter", "nn.parameter.Parameter")
class Parameter(Tensor):
    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Parameter:
        if data is not None and not isinstance(data, Tensor):
            raise TypeError(f"a Parameter is made of a tensor, not of {type(data).__name__}")
        parameter = object.__new__(cls)
        take_place_of(parameter, alias_of(torch.empty(0) if data is None else data))
        requires_grad_(parameter, requires_grad)
        return parameter


class _EveryTensor(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor)


@export("autograd.Variable", "autograd.variable.Variable")
class Variable(metaclass=_EveryTensor):
    def __new__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Any:
        if volatile and requires_grad:
            raise ValueError("a Variable cannot be volatile and require gradients")
        return requires_grad_(alias_of(data), requires_grad)
