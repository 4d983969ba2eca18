"""Jittor."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import jittor as jt

from ..devices import CPU, Device
from ..float_state import float_state_kept
from ..frameworks import Tensor
from . import jittor_graph
from .base import COMMON_DTYPES, WIDE_UNSIGNED_DTYPES, Backend, Role
from .jittor_receivers import RECEIVERS

if TYPE_CHECKING:
    from ..crossing import Crossing


class JittorBackend(Backend):
    name = "jittor"
    item_sizes = COMMON_DTYPES | WIDE_UNSIGNED_DTYPES
    max_rank = 10

    def dtype_of(self, tensor: Tensor) -> str:
        return str(tensor.dtype)

    def device_of(self, tensor: Tensor) -> Device:
        return self._global_device()

    def placement(self, requested: Device | None, current: Device) -> Device:
        device = self._global_device()
        if requested is not None and requested.spelled_for(self.name) != device.spelled_for(self.name):
            raise RuntimeError(
                f"cannot place one variable on {requested.spelled_for(self.name)}: "
                f"Jittor's device is global, and jt.flags.use_cuda is {jt.flags.use_cuda}"
            )
        return device

    def move(self, tensor: Tensor, device: Device) -> Tensor:
        return tensor  # Jittor moves it when an operation reads it

    def dense(self, tensor: Tensor, *, on_cpu: bool) -> Tensor:
        return tensor  # there are no strided views, and `address` brings it to the CPU

    def empty_on_cpu(self, shape: tuple[int, ...], dtype: str) -> Tensor:
        # Not jt.array, which narrows 64-bit types, and compiles a kernel for each new value of shape (1,).
        return jt.empty(shape or (1,), dtype)

    def address(self, tensor: Tensor) -> int:
        with float_state_kept():  # Jittor is lazy, so this is where kernels load
            return int(tensor.raw_ptr)

    def zeros_like(self, tensor: Tensor) -> Tensor:
        return jittor_graph.zeros_like(tensor)

    def is_zero(self, tensor: Tensor) -> bool:
        with float_state_kept():
            return not tensor.numpy().any()

    def gradient_enabled(self) -> bool:
        return not jt.flags.no_grad

    def gradient_mode(self, enabled: bool) -> AbstractContextManager[Any]:
        mode: AbstractContextManager[Any] = jt.flag_scope(no_grad=int(not enabled))
        return mode

    def requires_gradient(self, tensor: Tensor) -> bool:
        return not tensor.is_stop_grad()

    def as_leaf(self, tensor: Tensor, trainable: bool) -> Tensor:
        tensor.requires_grad = trainable
        return tensor

    def snapshot(self, tensor: Tensor) -> Tensor:
        return tensor.clone().name(jittor_graph.OWN_NAME)

    def link(self, values: Sequence[Tensor], crossing: "Crossing") -> list[Tensor]:
        return jittor_graph.link(values, crossing)

    def crossings_behind(self, tensors: Sequence[Tensor]) -> list["Crossing"]:
        return jittor_graph.crossings_behind(tensors)

    def backward(self, tensors: Sequence[Tensor], gradients: Sequence[Tensor], role: Role) -> None:
        # A wrapped function of constants has nowhere to send a gradient, and is not expected to.
        with jt.enable_grad(), float_state_kept():
            RECEIVERS.deliver(tensors, gradients, must_arrive=role is Role.CONVERSION)

    def _global_device(self) -> Device:
        return Device(is_gpu=True, index=0) if jt.flags.use_cuda else CPU


BACKEND = JittorBackend()
