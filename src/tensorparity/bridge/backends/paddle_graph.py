"""Puts a crossing into Paddle's graph.

A `PyLayer` will not do: its second backward pass is a segmentation fault, even under `retain_graph=True`.
So native operations on scalars give the graph its shape, and hooks carry the real gradients:

    input -> gate --+                 +-- tap -> result
                    +-> hub -> probe -+
    input -> gate --+                 +-- tap -> result
"""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import paddle

from ..errors import SECOND_DERIVATIVE
from ..frameworks import Tensor
from .base import Gradients, Role

if TYPE_CHECKING:
    from ..crossing import Crossing

_PYTHON_LAYER = "GradNodePyLayer_"


class _Hooks:
    """Owned by the graph's nodes, so it holds none of their tensors: Python could not collect that cycle."""

    def __init__(self, crossing: "Crossing", result_count: int) -> None:
        self.crossing = crossing
        self._cotangents: Gradients = [None] * result_count
        self._gradients: dict[int, Tensor | None] = {}

    def on_tap(self, position: int, cotangent: Tensor) -> Tensor:
        self._cotangents[position] = cotangent
        return _scalar(cotangent.dtype)

    def on_hub(self, scalar: Tensor) -> None:
        cotangents, self._cotangents = self._cotangents, [None] * len(self._cotangents)
        if not scalar.is_leaf:  # the probe's gradient has a history of its own only under create_graph
            raise RuntimeError(f"{SECOND_DERIVATIVE}: differentiate without create_graph=True")
        self._gradients = dict(enumerate(self.crossing.backward(cotangents)))

    def on_gate(self, position: int, _: Tensor) -> Tensor:
        gradient = self._gradients.pop(position)
        return paddle.zeros_like(self.crossing.inputs[position]) if gradient is None else gradient


_hooks_by_hub: WeakValueDictionary[int, _Hooks] = WeakValueDictionary()


def link(values: Sequence[Tensor], crossing: "Crossing") -> list[Tensor]:
    hooks = _Hooks(crossing, len(values))
    anchor = _scalar("float32")
    anchor.stop_gradient = False
    # Gates and taps have the real dtypes: Paddle casts a gradient to the dtype of the node that takes it.
    gates = [_with_values(tensor.clone(), _scalar(tensor.dtype)) for tensor in crossing.inputs]
    hub = paddle.add_n([anchor, *(gate.astype("float32") for gate in gates)])
    probe = hub * anchor
    taps = [probe.astype(value.dtype).clone() for value in values]
    results = [_with_values(tap.clone(), value) for tap, value in zip(taps, values, strict=True)]

    for position, gate in enumerate(gates):
        gate.register_hook(partial(hooks.on_gate, position))
    hub.register_hook(hooks.on_hub)
    for position, tap in enumerate(taps):
        tap.register_hook(partial(hooks.on_tap, position))
    _hooks_by_hub[_node_of(hub).node_ptr()] = hooks
    return results


def crossings_behind(tensors: Sequence[Tensor]) -> list["Crossing"]:
    def is_boundary(node: Any) -> bool:
        hooks = _hooks_by_hub.get(node.node_ptr())
        return hooks is not None and hooks.crossing.role is not Role.WRAPPED_RESULTS

    nodes = _nodes_behind(tensors, stop_at=is_boundary) if _hooks_by_hub else ()
    return [_hooks_by_hub[node.node_ptr()].crossing for node in nodes if is_boundary(node)]


# An entry lasts as long as a crossing's tensors, whose graph holds the node, so its address is not reused.
_spent_layers: WeakValueDictionary[int, Tensor] = WeakValueDictionary()


def claim_python_layers(tensors: Sequence[Tensor]) -> None:
    """Call before a backward pass. Raises if that would run a user's PyLayer a second time, and crash."""
    layers = [node for node in _nodes_behind(tensors) if node.name().startswith(_PYTHON_LAYER)]
    for layer in layers:
        if layer.node_ptr() in _spent_layers:
            raise RuntimeError(
                f"Paddle cannot run the backward of PyLayer {layer.name().removeprefix(_PYTHON_LAYER)} "
                "twice: convert all that depends on it in one call, or put it inside bridge.wrap"
            )
    _spent_layers.update({layer.node_ptr(): tensors[0] for layer in layers})


def _nodes_behind(
    tensors: Sequence[Tensor], stop_at: Callable[[Any], bool] = lambda _: False
) -> Iterator[Any]:
    seen = set()
    waiting = [_node_of(tensor) for tensor in tensors]
    while waiting:
        node = waiting.pop()
        if node is not None and node.node_ptr() not in seen:
            seen.add(node.node_ptr())
            yield node
            if not stop_at(node):
                waiting += node.next_functions


def _node_of(tensor: Tensor) -> Any:
    node = tensor.grad_fn
    if node is not None and _grad_fn_leaks():
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(node))
    return node


@cache
def _grad_fn_leaks() -> bool:
    """In Paddle 3.3 each read of `grad_fn` leaks a reference, which keeps the node's whole graph for ever."""
    leaf = _scalar("float32")
    leaf.stop_gradient = False
    with paddle.enable_grad():
        tensor = leaf.clone()
    node = tensor.grad_fn
    references = sys.getrefcount(node)
    is_same_object = tensor.grad_fn is node
    return is_same_object and sys.getrefcount(node) == references + 1


def _scalar(dtype: object) -> Tensor:
    return paddle.zeros([], dtype=dtype)


def _with_values(tensor: Tensor, values: Tensor) -> Tensor:
    """Gives `tensor` the memory and shape of `values`, and keeps its place in the graph."""
    tensor.get_tensor()._share_data_with(values.get_tensor())
    return tensor
