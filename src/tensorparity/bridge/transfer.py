"""Moves one tensor's values to another framework, bit for bit and without its gradient."""

import ctypes
import math

from .backends.base import Backend, DLPackBackend
from .devices import CPU, Device
from .frameworks import Tensor


def transfer(
    tensor: Tensor,
    source: Backend,
    destination: Backend,
    device: Device | None,
    *,
    may_share: bool,
    shape: tuple[int, ...] | None = None,
) -> Tensor:
    """`device=None` keeps the device. `shape` restores the rank of a 0-d tensor that has been in Jittor."""
    dtype = source.dtype_of(tensor)
    if dtype not in destination.item_sizes:
        advice = "convert its real and imaginary parts" if "complex" in dtype else "cast it first"
        raise TypeError(f"{destination.name} cannot hold a {dtype} tensor from {source.name}: {advice}")
    shape = tuple(tensor.shape) if shape is None else shape
    if len(shape) > destination.max_rank:
        raise ValueError(
            f"{destination.name} holds at most {destination.max_rank} dimensions, not {len(shape)}"
        )
    device = destination.placement(device, source.device_of(tensor))

    count: int = math.prod(shape)
    # An empty tensor has no memory to share, and its null pointer is not valid DLPack everywhere.
    if isinstance(source, DLPackBackend) and isinstance(destination, DLPackBackend) and count:
        dense = source.dense(tensor, on_cpu=not device.is_gpu)
        result = destination.take_over(dense, source, copy=not may_share)
    else:
        dense = source.dense(tensor, on_cpu=True)
        result = destination.empty_on_cpu(shape, dtype)
        if count:
            size = count * destination.item_sizes[dtype]
            ctypes.memmove(destination.address(result), source.address(dense), size)
    return result if device == CPU else destination.move(result, device)
