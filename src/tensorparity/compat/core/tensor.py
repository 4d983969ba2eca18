"""`Tensor`, a thin wrapper around a native tensor, and `call`, which runs a kernel on such wrappers.

A native tensor is never changed. A write gives the wrapper a new one, and its views catch up when they are
next read. So the framework's autograd sees only pure functions, whatever it makes of views itself.
"""

from __future__ import annotations

import contextlib
import math
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import NoComplexKernel, not_supported
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.graph import Leaf, Node
from tensorparity.compat.core.namespace import torch

base = kernels("base")
Shape = tuple[int, ...]
_LARGE = 2**16
_MOST_UNSETTLED = 100_000
_unsettled: list[weakref.ref[Tensor]] = []


class Step(NamedTuple):
    """From a tensor to a view of it, and back. Both are pure functions."""

    read: Callable[[Tensor], Tensor]
    write: Callable[[Tensor, Tensor], Tensor]  # the whole, with this part replaced
    into: Callable[[Any, Tensor], Any] | None = None  # the same, using up a private native tensor


class Memory:
    """What a tensor shares with its views and its detached aliases."""

    version = 0
    # The values without their graph, which an alias must not keep alive. None until there is an alias.
    whole: Tensor | None = None


class Tensor:
    __array_priority__ = 1000  # a NumPy number on the left of an operator gives way

    _native: Any  # read it through `native()`: in a view it may be out of date
    _shape: Shape
    _dtype: dtypes.dtype
    _node: Node | None
    _memory: Memory | None = None
    _seen = 0  # the version of the memory that `_native` shows
    _steps: tuple[Step, ...] = ()  # from the whole memory to this tensor
    _base: Tensor | None = None  # the tensor whose graph a view is part of
    _strides: Shape | None = None  # PyTorch's, if not contiguous
    _private: Any = None  # `_native`, while nothing else has seen it
    _grad: Tensor | None = None
    _leaf_hooks: dict[int, Callable[[Tensor], Tensor | None]] | None = None

    def __new__(cls, *args: Any, **kwargs: Any) -> Tensor:
        if cls is not Tensor:
            raise not_supported(f"subclasses of torch.Tensor, such as {cls.__name__}")
        made: Tensor = torch.FloatTensor(*args, **kwargs)
        return made.to(dtypes.get_default_dtype())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        raise not_supported(f"torch.Tensor.{name}")

    if TYPE_CHECKING:  # `registry.api` adds these, and every other method

        def __add__(self, *operands: Any) -> Tensor: ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
        __floordiv__ = __mod__ = __pow__ = __rpow__ = __matmul__ = __neg__ = __invert__ = __add__
        __and__ = __or__ = __xor__ = __lt__ = __le__ = __gt__ = __ge__ = __rshift__ = __getitem__ = __add__
        __setitem__: Callable[..., None]
        __len__: Callable[..., int]
        __iter__: Callable[..., Iterator[Tensor]]
        __float__: Callable[..., float]
        __int__: Callable[..., int]

        def __eq__(self, other: object) -> Any: ...
        def __ne__(self, other: object) -> Any: ...
        def __hash__(self) -> int: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def wrap(native: Any, shape: Shape, dtype: dtypes.dtype, node: Node | None = None) -> Tensor:
    tensor = object.__new__(Tensor)
    tensor._native, tensor._shape, tensor._dtype, tensor._node = native, shape, dtype, node
    if base.IS_LAZY:
        _remember(tensor)
    return tensor


def _remember(tensor: Tensor) -> None:
    if len(_unsettled) > _MOST_UNSETTLED:
        settle()
    _unsettled.append(weakref.ref(tensor))


def settle(*wanted: Any) -> None:
    """Has a lazy framework compute and keep these native tensors, and each value that the program holds.

    Else it fuses a running mean into what reads it, and at every step works it out again from its start.
    """
    held = [tensor for reference in _unsettled if (tensor := reference()) is not None]
    _unsettled.clear()
    own = (t for t in held if not t._steps and (t._node is None or isinstance(t._node, Leaf)))
    base.flush([*wanted, *(tensor._native for tensor in own)])


def native(tensor: Tensor) -> Any:
    """Brings `_native` and `_node` up to date."""
    memory = tensor._memory
    if memory is not None:
        tensor._private = None
        if tensor._seen != memory.version or _lost_its_graph(tensor):
            _catch_up(tensor, memory)
    return tensor._native


def call(
    kernel: Callable[..., Any], *arguments: Any, shape: Shape | None = None, paired: bool = False
) -> Any:
    """Runs a kernel. Tensors, and lists of them, reach it as native ones; all else as it is.

    It returns a native tensor or a tuple of them. Jittor holds rank 0 as shape (1,), so a caller whose result
    may have rank 0 says its `shape`. With `paired`, the kernel takes and gives complex tensors as pairs.
    """
    parents: list[Node] = []
    natives = [
        _unwrap(value, parents, paired)
        if isinstance(value, Tensor)
        else [_unwrap(item, parents, paired) if isinstance(item, Tensor) else item for item in value]
        if type(value) is list
        else value
        for value in arguments
    ]
    result = kernel(*natives)
    sources = tuple(parents) if parents and base.is_recording() else None
    if type(result) is tuple:
        return tuple([None if part is None else _result(part, shape, sources, paired) for part in result])
    return _result(result, shape, sources, paired)


def _unwrap(tensor: Tensor, parents: list[Node], paired: bool) -> Any:
    if tensor._dtype.is_paired and not paired:
        raise not_supported("this operation on a complex tensor in Jittor", kind=NoComplexKernel)
    value = tensor._native if tensor._memory is None else native(tensor)
    if tensor._node is not None:
        parents.append(tensor._node)
    return value


def _result(value: Any, shape: Shape | None, sources: tuple[Node, ...] | None, paired: bool) -> Tensor:
    dtype = dtypes.BY_NAME[base.dtype_of(value)]
    if shape is None:
        shape = tuple(value.shape)[:-1] if paired else tuple(value.shape)
    if paired:
        dtype = dtype.to_complex()
    if sources is None or dtype.kind < dtypes.FLOATING:
        return wrap(base.untracked(value), shape, dtype)
    return wrap(value, shape, dtype, Node(sources))


@contextlib.contextmanager
def recording(mode: bool) -> Iterator[None]:
    before = base.is_recording()
    base.set_recording(mode)
    try:
        yield
    finally:
        base.set_recording(before)


def snapshot(tensor: Tensor) -> Tensor:
    """Its present value and graph, sharing nothing that can be written to."""
    return wrap(native(tensor), tensor._shape, tensor._dtype, tensor._node)


def constant(tensor: Tensor) -> Tensor:
    """Its present value without its graph. Unlike `detach`, it is no alias."""
    value = native(tensor)
    return wrap(value if tensor._node is None else base.detached(value), tensor._shape, tensor._dtype)


def make_leaf(tensor: Tensor, value: Any) -> None:
    tensor._native = base.leaf(value)
    tensor._node = Leaf(tensor, tensor._native)


def view_of(tensor: Tensor, step: Step, strides: Shape | None, view: Tensor | None = None) -> Tensor:
    """`view` is what the step reads, if that is at hand."""
    if view is None:
        view = step.read(tensor)
    memory = _memory_of(tensor)
    view._memory, view._seen, view._steps, view._strides = (
        memory,
        memory.version,
        (*tensor._steps, step),
        strides,
    )
    if tensor._node is None or view._node is not None:
        view._base = _owner(tensor)
    else:  # taken under no_grad, so a write to it changes values alone
        _keep_whole(tensor, memory)
    return view


def alias_of(tensor: Tensor) -> Tensor:
    """Shares its memory and not its graph."""
    alias = constant(tensor)
    memory = _memory_of(tensor)
    _keep_whole(tensor, memory, alias._native)
    alias._memory, alias._seen, alias._steps, alias._strides = (
        memory,
        memory.version,
        tensor._steps,
        tensor._strides,
    )
    return alias


def leave_graph_base(tensor: Tensor) -> None:
    """Makes a view an alias, so that it can have a graph of its own."""
    native(tensor)
    if tensor._base is not None and tensor._memory is not None:
        _keep_whole(tensor, tensor._memory)
        tensor._base = None


def take_place_of(tensor: Tensor, other: Tensor) -> None:
    """Gives `tensor` the memory, layout and graph of `other`, which nobody else holds. Old views stay."""
    if tensor._memory is not None:
        _keep_whole(tensor, tensor._memory)
    for name in ("_native", "_shape", "_dtype", "_node", "_memory", "_seen", "_steps", "_base", "_strides"):
        setattr(tensor, name, getattr(other, name))


def write(tensor: Tensor, value: Tensor) -> Tensor:
    """Every in-place operation ends here. `value` has the tensor's shape and dtype."""
    owner = _owner(tensor)
    if tensor._steps and (into := tensor._steps[0].into) and may_write_privately(owner, value):
        first, *rest = tensor._steps
        write_privately(owner, into, _put(first.read(owner), tuple(rest), value) if rest else value)
        return tensor
    native(owner)
    is_recording = base.is_recording()
    if is_recording and isinstance(owner._node, Leaf):
        raise RuntimeError("a leaf tensor that requires grad, or a view of one, cannot be changed in place")
    new = _put(owner, tensor._steps[len(owner._steps) :], value)
    native(new)
    if not is_recording:
        _take_values(owner, constant(new)._native)
    else:
        if new._node is None and owner._node is not None:
            new = call(base.overwritten, owner, new, shape=new._shape, paired=new._dtype.is_paired)
        elif new is value and new._node is not None and (new._memory or isinstance(new._node, Leaf)):
            new = copy_of(new)
        owner._native, owner._node = new._native, new._node
    if (memory := owner._memory) is not None:
        if memory.whole is not None:
            memory.whole = _put(memory.whole, owner._steps, constant(new))
        memory.version += 1
        owner._seen = memory.version
    if base.IS_LAZY:
        _remember(owner)
    return tensor


def is_private(tensor: Tensor) -> bool:
    """Whoever reads `_native` of such a tensor must keep only a computed copy of what it read."""
    return tensor._private is tensor._native


def may_write_privately(owner: Tensor, value: Tensor) -> bool:
    """For a large tensor without graph or alias, such as a replay buffer, which a write should not copy."""
    native(value)
    has_alias = owner._memory is not None and owner._memory.whole is not None
    is_recorded = owner._node is not None or (value._node is not None and base.is_recording())
    return not (owner._steps or has_alias or is_recorded) and math.prod(owner._shape) >= _LARGE


def write_privately(owner: Tensor, into: Callable[[Any, Tensor], Any], part: Tensor) -> None:
    """The one exception to purity. It copies the tensor only if that was seen since the last such write."""
    own = owner._native if is_private(owner) else kernels("parts").own_copy(native(owner))
    owner._native = owner._private = into(own, part)
    memory = _memory_of(owner)
    owner._seen = memory.version = memory.version + 1


def copy_of(tensor: Tensor) -> Tensor:
    return call(base.clone, tensor, shape=tensor._shape, paired=tensor._dtype.is_paired)


def _put(whole: Tensor, steps: tuple[Step, ...], part: Tensor) -> Tensor:
    if not steps:
        return part
    return steps[0].write(whole, _put(steps[0].read(whole), steps[1:], part) if steps[1:] else part)


def _read(whole: Tensor, steps: tuple[Step, ...]) -> Tensor:
    for step in steps:
        whole = step.read(whole)
    return whole


def _memory_of(tensor: Tensor) -> Memory:
    if tensor._memory is None:
        tensor._memory, tensor._seen = Memory(), 0
    return tensor._memory


def _owner(tensor: Tensor) -> Tensor:
    """A view's base, unless `.data =` has since moved that elsewhere."""
    owner = tensor._base
    if (
        owner is None
        or owner._memory is not tensor._memory
        or owner._steps != tensor._steps[: len(owner._steps)]
    ):
        return tensor
    return owner


def _keep_whole(tensor: Tensor, memory: Memory, detached: Any = None) -> None:
    if memory.whole is None:
        owner = _owner(tensor)
        reusable = detached is not None and owner is tensor
        memory.whole = wrap(detached, owner._shape, owner._dtype) if reusable else constant(owner)


def _lost_its_graph(tensor: Tensor) -> bool:
    """A view that is kept, such as `weight.t()`, serves in any number of backward passes."""
    return tensor._base is not None and tensor._node is not None and tensor._node.parents is None


def _catch_up(tensor: Tensor, memory: Memory) -> None:
    owner = _owner(tensor)
    if owner is not tensor:
        with recording(True):
            now = _read(owner, tensor._steps[len(owner._steps) :])
        tensor._native, tensor._node = now._native, now._node
    elif memory.whole is not None and tensor._seen != memory.version:
        _take_values(tensor, _read(memory.whole, tensor._steps)._native)
    tensor._seen = memory.version


def _take_values(tensor: Tensor, value: Any) -> None:
    """A write that autograd does not see: gradients still go where they went."""
    if tensor._node is None:
        tensor._native = value
    elif isinstance(tensor._node, Leaf):
        make_leaf(tensor, value)
    else:
        with recording(True):
            (tensor._native,) = base.custom([tensor._native], [value], lambda gradients: gradients)
