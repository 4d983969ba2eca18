"""`backward` and `autograd.grad`: they find the leaves, and ask the framework for their gradients."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.graph import Leaf, Node, ancestors, leading_to, raising_as_it_was
from tensorparity.compat.core.hooks import Hooks, Interception, run_hooks
from tensorparity.compat.core.leaves import node_of
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, base, native, recording, settle, wrap, write

Tensors = Tensor | Iterable[Tensor]
Weights = Tensor | Sequence[Tensor | None] | None


def _listed(tensors: Any) -> list[Any]:
    return [tensors] if isinstance(tensors, Tensor) else list(tensors)


def _tracked(tensor: Tensor, role: str) -> Node:
    if (node := node_of(tensor)) is None:
        raise RuntimeError(f"{role} does not require grad and does not have a grad_fn")
    return node


def _weight_for(output: Tensor, weight: Tensor | None) -> Tensor | None:
    if weight is None:
        if math.prod(output._shape) != 1 or output._dtype.is_complex:
            raise RuntimeError("a gradient can be made implicitly only for a real result of one element")
        return None
    if weight._shape != output._shape:
        raise RuntimeError(f"a gradient of shape {list(weight._shape)} does not fit {list(output._shape)}")
    return cast(weight, output._dtype)


class Pass:
    """One backward pass."""

    def __init__(self, outputs: Tensors, weights: Weights, retain_graph: bool | None, create_graph: bool):
        self.outputs: list[Tensor] = _listed(outputs)
        given = [None] * len(self.outputs) if weights is None else _listed(weights)
        if len(given) != len(self.outputs):
            raise RuntimeError(f"there are {len(self.outputs)} results and {len(given)} gradients for them")
        self.roots = [_tracked(output, "the result") for output in self.outputs]
        self.weights = list(map(_weight_for, self.outputs, given))
        self.order = ancestors(self.roots)
        self.create_graph = create_graph
        self.retain_graph = create_graph if retain_graph is None else retain_graph
        self.leaves = [(n, t) for n in self.order if isinstance(n, Leaf) and (t := n.owner()) is not None]

    @raising_as_it_was()
    def gradients(self, inputs: list[Tensor] | None) -> dict[int, tuple[Tensor, Tensor]]:
        """Each tensor that is reached, with its gradient, by its id. None stands for all leaves."""
        targets = self._targets(inputs)
        nodes = {node for node, _, _ in targets}
        if (inputs is None or len(targets) < len(inputs)) and any(n.parents is None for n in self.order):
            raise RuntimeError(
                "an earlier backward pass has freed this graph: pass retain_graph=True to that one, "
                "or detach() what is carried over"
            )
        passed = leading_to(self.order, nodes)
        bypassed = self._bypassed(passed)
        values = base.gradients(
            [output._native for output in self.outputs],
            [None if weight is None else native(weight) for weight in self.weights],
            [value for _, value, _ in targets] + [hooks.native for hooks in bypassed],
            self.retain_graph,
            self.create_graph,
            inputs is None,
        )
        for hooks, value in zip(bypassed, values[len(targets) :], strict=True):
            _observe(hooks, value)
        found = self._summed([tensor for _, _, tensor in targets], values)
        for node in () if self.retain_graph else passed:
            node.parents = node.hooks = None
        return found

    def _targets(self, inputs: list[Tensor] | None) -> list[tuple[Node, Any, Tensor]]:
        if inputs is None:
            return [(node, node.native, tensor) for node, tensor in self.leaves]
        wanted = {id(tensor): (_tracked(tensor, "an input"), tensor) for tensor in inputs}
        reached = set(self.order)
        return [
            *((node, node.native, tensor) for node, tensor in self.leaves if id(tensor) in wanted),
            *((n, t._native, t) for n, t in wanted.values() if n in reached and not isinstance(n, Leaf)),
        ]

    def _bypassed(self, passed: list[Node]) -> list[Hooks]:
        """Hooks that were registered after their tensor was used, where the framework misses that use."""
        hooked = [] if base.HOOKS_SEE_EARLIER_USES else [node for node in passed if node.hooks]
        if not hooked:
            return []
        direct = {p for node in self.order if not isinstance(node, Interception) for p in node.parents or ()}
        for node in hooked:
            node.hooks.is_bypassed[0] = node in direct or node in self.roots
        return [node.hooks for node in hooked if node.hooks.is_bypassed[0]]

    def _summed(self, tensors: list[Tensor], values: list[Any]) -> dict[int, tuple[Tensor, Tensor]]:
        sources = (*self.roots, *filter(None, (w._node for w in self.weights if w is not None)))
        totals: dict[int, tuple[Tensor, Tensor]] = {}
        with recording(self.create_graph):
            for tensor, value in zip(tensors, values, strict=False):
                if value is not None:
                    gradient = wrap(value, tensor._shape, tensor._dtype)
                    gradient._node = Node(sources) if self.create_graph else None
                    earlier = totals.get(id(tensor))
                    totals[id(tensor)] = tensor, gradient if earlier is None else earlier[1] + gradient
            return {key: (t, run_hooks(t._leaf_hooks, total)) for key, (t, total) in totals.items()}


def _observe(hooks: Hooks, gradient: Any) -> None:
    if not base.is_same(hooks.run(gradient), gradient):
        raise not_supported(
            "a hook that changes the gradient of a result that was used before register_hook",
            "register the hook first",
        )


@export("autograd.backward")
def backward(
    tensors: Tensors,
    grad_tensors: Weights = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    grad_variables: Weights = None,
    inputs: Tensors | None = None,
) -> None:
    run = Pass(tensors, grad_variables if grad_tensors is None else grad_tensors, retain_graph, create_graph)
    found = run.gradients(None if inputs is None else _listed(inputs)).values()
    with recording(create_graph):
        for tensor, gradient in found:
            if tensor._node is None:  # frozen since the forward pass
                continue
            if tensor._grad is None:
                tensor._grad = wrap(native(gradient), gradient._shape, gradient._dtype, gradient._node)
            elif create_graph or tensor._grad._node is not None:
                tensor._grad = tensor._grad + gradient
            else:
                write(tensor._grad, tensor._grad + gradient)
    settle()


@export("Tensor.backward")
def backward_from(
    self: Tensor,
    gradient: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensors | None = None,
) -> None:
    backward(self, gradient, retain_graph, create_graph, inputs=inputs)


@export("autograd.grad")
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Weights = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    is_grads_batched: bool = False,
    materialize_grads: bool = False,
) -> tuple[Tensor | None, ...]:
    refuse("autograd.grad", is_grads_batched=is_grads_batched, only_inputs=not only_inputs)
    wanted = _listed(inputs)
    found = Pass(outputs, grad_outputs, retain_graph, create_graph).gradients(wanted)
    if not (allow_unused or materialize_grads) and any(id(tensor) not in found for tensor in wanted):
        raise RuntimeError("an input was not used in the graph: set allow_unused=True if that is intended")
    return tuple(
        found[id(t)][1] if id(t) in found else filled(t._shape, 0, t._dtype) if materialize_grads else None
        for t in wanted
    )
