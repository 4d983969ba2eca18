"""Converts whole batches."""

from collections.abc import Collection
from typing import Any

from .backends import Backend, load_backend
from .backends.base import Role
from .containers import leaves, map_leaves
from .crossing import cross
from .devices import Device, DeviceLike, parse_device
from .frameworks import FRAMEWORKS, FrameworkLike, Tensor, framework_name, framework_of
from .transfer import transfer


def convert(batch: Any, to: FrameworkLike, device: DeviceLike = None, no_gradient: bool | None = None) -> Any:
    """Converts every other framework's tensors in `batch` to the framework `to`.

    Lists, tuples, named tuples, dicts and dataclasses are rebuilt; all other objects are left alone.
    `device=None` keeps each tensor's device. `no_gradient=None` follows the source, True detaches, and False
    makes the result require a gradient. Gradients flow back to a source that requires them.
    """
    destination = framework_name(to)
    return convert_batch(batch, set(FRAMEWORKS) - {destination}, destination, device, no_gradient)


def torch2paddle(batch: Any, device: DeviceLike = None, no_gradient: bool | None = None) -> Any:
    """`convert` to Paddle, for PyTorch's tensors only."""
    return convert_batch(batch, {"torch"}, "paddle", device, no_gradient)


def paddle2torch(batch: Any, device: DeviceLike = None, no_gradient: bool | None = None) -> Any:
    """`convert` to PyTorch, for Paddle's tensors only."""
    return convert_batch(batch, {"paddle"}, "torch", device, no_gradient)


def jittor2torch(batch: Any, device: DeviceLike = None, no_gradient: bool | None = None) -> Any:
    """`convert` to PyTorch, for Jittor's variables only."""
    return convert_batch(batch, {"jittor"}, "torch", device, no_gradient)


def jittor2paddle(batch: Any, device: DeviceLike = None, no_gradient: bool | None = None) -> Any:
    """`convert` to Paddle, for Jittor's variables only."""
    return convert_batch(batch, {"jittor"}, "paddle", device, no_gradient)


def torch2jittor(batch: Any, no_gradient: bool | None = None) -> Any:
    """`convert` to Jittor, for PyTorch's tensors only. `jt.flags.use_cuda` decides the device."""
    return convert_batch(batch, {"torch"}, "jittor", None, no_gradient)


def paddle2jittor(batch: Any, no_gradient: bool | None = None) -> Any:
    """`convert` to Jittor, for Paddle's tensors only. `jt.flags.use_cuda` decides the device."""
    return convert_batch(batch, {"paddle"}, "jittor", None, no_gradient)


def convert_batch(
    batch: Any,
    sources: Collection[str],
    destination: str,
    device: DeviceLike = None,
    no_gradient: bool | None = None,
    role: Role = Role.CONVERSION,
) -> Any:
    if not isinstance(no_gradient, bool | None):
        raise TypeError(f"no_gradient must be None, True or False, got {no_gradient!r}")
    target = None if device is None else parse_device(device)
    by_source: dict[str, list[Tensor]] = {}
    for leaf in leaves(batch):
        source = framework_of(leaf)
        if source is not None and source in sources:
            by_source.setdefault(source, []).append(leaf)
    converted: dict[int, Tensor] = {}
    for source, tensors in by_source.items():
        converted |= _convert_tensors(
            tensors, load_backend(source), load_backend(destination), target, no_gradient, role
        )
    return map_leaves(lambda leaf: converted.get(id(leaf), leaf), batch)


def _convert_tensors(
    tensors: list[Tensor],
    source: Backend,
    destination: Backend,
    device: Device | None,
    no_gradient: bool | None,
    role: Role,
) -> dict[int, Tensor]:
    if no_gradient is None:
        recording = source.gradient_enabled() and destination.gradient_enabled()
    else:
        recording = not no_gradient
    converted, linked = {}, []
    for tensor in tensors:
        differentiable = source.dtype_of(tensor).startswith(("float", "bfloat", "complex"))
        if recording and differentiable and source.requires_gradient(tensor):
            linked.append(tensor)
        else:
            trainable = differentiable and no_gradient is False
            # A new leaf gets its own memory, or an optimizer would rewrite the source.
            values = transfer(tensor, source, destination, device, may_share=not trainable)
            converted[id(tensor)] = destination.as_leaf(values, trainable)
    if linked:
        converted.update(zip(map(id, linked), cross(linked, source, destination, device, role), strict=True))
    return converted
