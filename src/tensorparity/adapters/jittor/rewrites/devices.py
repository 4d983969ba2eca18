"""Jittor has one global switch in place of devices."""

from __future__ import annotations

import contextlib
import types
from collections.abc import Iterator
from typing import Any

import jittor as jt

from tensorparity import rewrite

Device = types.SimpleNamespace


@rewrite("torch.device")
def device(type: str, index: int | None = None) -> Device:
    kind, _, card = type.partition(":")
    if kind not in ("cpu", "cuda"):
        raise RuntimeError(f"Jittor has no device {type!r}")
    return Device(type=kind, index=int(card) if card else index)


@rewrite("torch.Tensor.device")
def device_of(x: jt.Var) -> Device:
    return Device(type="cuda", index=0) if jt.flags.use_cuda else Device(type="cpu", index=None)


@rewrite("torch.Tensor.is_cuda")
def is_cuda(x: jt.Var) -> bool:
    return bool(jt.flags.use_cuda)


@rewrite("torch.Tensor.to")
def to(x: jt.Var, *args: Any, device: Any = None, dtype: Any = None, non_blocking: bool = False) -> jt.Var:
    """Casts only: jt.flags.use_cuda places every variable, and Jittor's own `to` would switch it."""
    for target in args:
        if isinstance(target, jt.Var):
            dtype = target.dtype
        elif not isinstance(target, (str, int, Device)):
            dtype = target
    return x if dtype is None else x.cast(dtype)


@rewrite("torch.cuda.is_available")
def cuda_is_available() -> bool:
    return bool(jt.has_cuda)


@rewrite("torch.cuda.device_count")
def cuda_device_count() -> int:
    return int(jt.get_device_count()) if jt.has_cuda else 0


@rewrite("torch.cuda.device")
@contextlib.contextmanager
def cuda_device(device: Any) -> Iterator[None]:
    if (device if isinstance(device, int) else device.index or 0) > 0:
        raise RuntimeError("Jittor uses one card: choose it with CUDA_VISIBLE_DEVICES")
    yield


@rewrite("torch.get_default_device")
def get_default_device() -> str:
    return "cuda" if jt.flags.use_cuda else "cpu"


@rewrite("torch.set_default_device")
def set_default_device(device: Any) -> None:
    jt.flags.use_cuda = int(getattr(device, "type", device).startswith("cuda"))
