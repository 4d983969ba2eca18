"""Puts a crossing into Jittor's graph, and reads that graph."""

import bisect
import ctypes
import re
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import jittor as jt

from ..errors import SECOND_DERIVATIVE, LostGradientWarning
from ..float_state import float_state_kept
from ..frameworks import Tensor
from .base import Role

if TYPE_CHECKING:
    from ..crossing import Crossing

OWN_NAME = "tensorparity.bridge"

# An input of every crossing. Asking for its gradient makes Jittor run them all.
with jt.enable_grad():
    ANCHOR = jt.empty((1,), "float32").name(OWN_NAME)
ANCHOR.sync()


class _Bridge(jt.Function):  # type: ignore[misc]
    def __init__(self, crossing: "Crossing", values: Sequence[Tensor]) -> None:
        self.crossing = crossing
        self._values = list(values)
        # Jittor gives no sign of a backward pass that leaves an operation out: all we see is its end.
        self.loss_warning = weakref.finalize(self, _warn_never_asked)
        if crossing.role is Role.WRAPPED_ARGUMENTS:
            self.loss_warning.detach()

    def execute(self, *_: Tensor) -> list[Tensor]:
        values, self._values = self._values, []
        return values

    def grad(self, *cotangents: Tensor | None) -> list[Tensor]:
        self.loss_warning.detach()
        inputs = self.crossing.inputs
        # Never None: Jittor would let it overwrite what the input has gathered by other paths.
        gradients = [
            zeros_like(tensor) if gradient is None else gradient
            for gradient, tensor in zip(self.crossing.backward(list(cotangents)), inputs, strict=True)
        ]
        depends_on = [ANCHOR, *inputs, *(each for each in cotangents if each is not None)]
        return [zeros_like(ANCHOR), *first_order_only(gradients, depends_on)]


class _FirstOrderOnly(jt.Function):  # type: ignore[misc]
    def __init__(self, gradients: Sequence[Tensor]) -> None:
        self._gradients = list(gradients)

    def execute(self, *_: Tensor) -> list[Tensor]:
        gradients, self._gradients = self._gradients, []
        return gradients

    def grad(self, *_: Tensor | None) -> None:
        raise RuntimeError(
            f"{SECOND_DERIVATIVE}: call stop_grad() on a gradient before using it in an update"
        )


class _Seed(jt.Function):  # type: ignore[misc]
    def __init__(self, gradients: Sequence[Tensor]) -> None:
        self._gradients = list(gradients)

    def execute(self, *_: Tensor) -> Tensor:
        return zeros_like(ANCHOR)

    def grad(self, _: Tensor) -> list[Tensor]:
        return self._gradients


_bridges_by_result_id: weakref.WeakValueDictionary[int, _Bridge] = weakref.WeakValueDictionary()


def link(values: Sequence[Tensor], crossing: "Crossing") -> list[Tensor]:
    bridge = _Bridge(crossing, values)
    results: list[Tensor] = bridge(ANCHOR, *crossing.inputs)
    for result in results:
        _bridges_by_result_id[result.id] = bridge
    return results


def first_order_only(gradients: Sequence[Tensor], depends_on: Sequence[Tensor]) -> list[Tensor]:
    """The same values, which raise if they are differentiated towards anything behind `depends_on`."""
    with jt.enable_grad():
        return list(_FirstOrderOnly(gradients)(*depends_on)) if gradients else []


def loss_with_gradients(variables: Sequence[Tensor], gradients: Sequence[Tensor]) -> Tensor:
    """A stand-in loss that hands each variable exactly its gradient. It needs no arithmetic, so no kernel."""
    return _Seed(gradients)(*variables)


def zeros_like(variable: Tensor) -> Tensor:
    zeros = jt.empty(variable.shape, variable.dtype)  # jt.zeros would compile a kernel per dtype and rank
    with float_state_kept():
        ctypes.memset(zeros.raw_ptr, 0, zeros.nbytes)
    return zeros


def crossings_behind(variables: Sequence[Tensor]) -> list["Crossing"]:
    def is_boundary(variable_id: int) -> bool:
        bridge = _bridges_by_result_id.get(variable_id)
        return bridge is not None and bridge.crossing.role is not Role.WRAPPED_RESULTS

    found = {}
    for ancestor in ancestors(variables, stop_at=is_boundary) if _bridges_by_result_id else ():
        if (bridge := _bridges_by_result_id.get(ancestor.id)) is not None:
            bridge.loss_warning.detach()  # the crossing out of Jittor will ask for its gradient
            if is_boundary(ancestor.id):
                found[id(bridge)] = bridge.crossing
    return list(found.values())


class Ancestor(NamedTuple):
    id: int
    name: str
    is_held_leaf: bool  # it has no history, and Python code can still ask for its gradient


# Jittor shows its graph only as text: "Var(id:...:g1,dtype,name,address)[shape]" and "Op(id:...:g1,name)".
_NODE = re.compile(r"(?:Var|Op)\((?P<id>\d+):[^,]*:g(?P<differentiable>[01]),(?:\w+,(?P<name>.*),\w+\)\[)?")


def ancestors(
    variables: Sequence[Tensor], stop_at: Callable[[int], bool] = lambda _: False
) -> Iterator[Ancestor]:
    """`variables` and all variables that a gradient of theirs can reach."""
    dump = jt.dump_all_graphs()
    descriptions, inputs = dump.nodes_info, dump.inputs

    def read(description: str) -> re.Match[str]:
        match = _NODE.match(description)
        if match is None:
            raise RuntimeError(f"the bridge cannot read the graph of Jittor {jt.__version__}: {description}")
        return match

    def differentiable_inputs(node: int) -> list[int]:
        return [each for each in inputs[node] if read(descriptions[each])["differentiable"] == "1"]

    held = set(dump.hold_vars)
    waiting = [
        bisect.bisect_left(descriptions, variable.id, key=lambda description: int(read(description)["id"]))
        for variable in variables
    ]
    seen = set()
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        match = read(descriptions[node])
        earlier = [
            each for operation in differentiable_inputs(node) for each in differentiable_inputs(operation)
        ]
        yield Ancestor(
            int(match["id"]), match["name"] or "", is_held_leaf=not earlier and descriptions[node] in held
        )
        if not stop_at(int(match["id"])):
            waiting += earlier


def _warn_never_asked() -> None:
    warnings.warn(
        "a tensor that requires a gradient was converted into Jittor, and no gradient was sent back to it. "
        "Call bridge.attach(optimizer) on the Jittor optimizer, or use bridge.jittor_grad for jt.grad. "
        "If none is wanted, convert under no_grad or with no_gradient=True.",
        LostGradientWarning,
        stacklevel=1,
    )
