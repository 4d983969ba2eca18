"""Paddle."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import paddle

from ..devices import Device, parse_device
from ..frameworks import Tensor
from . import paddle_graph
from .base import COMMON_DTYPES, COMPLEX_DTYPES, FLOAT8_DTYPES, DLPackBackend, Role

if TYPE_CHECKING:
    from ..crossing import Crossing
    from .torch_backend import TorchBackend


class PaddleBackend(DLPackBackend):
    name = "paddle"
    # DLPack lets wider unsigned integers in, but Paddle cannot even copy them, and calls uint16 bfloat16.
    item_sizes = COMMON_DTYPES | COMPLEX_DTYPES | FLOAT8_DTYPES
    max_rank = 9

    def dtype_of(self, tensor: Tensor) -> str:
        if not tensor.is_dense():
            raise TypeError("only dense tensors can be converted, and this one is sparse or distributed")
        return str(tensor.dtype).removeprefix("paddle.")

    def device_of(self, tensor: Tensor) -> Device:
        return parse_device(tensor.place)

    def placement(self, requested: Device | None, current: Device) -> Device:
        device = requested or current
        if device.is_gpu and (device.index or 0) >= paddle.device.cuda.device_count():
            raise RuntimeError(
                f"cannot place a tensor on {device.spelled_for(self.name)}: "
                f"Paddle sees {paddle.device.cuda.device_count()} CUDA cards"
            )
        return device

    def move(self, tensor: Tensor, device: Device) -> Tensor:
        return tensor.cuda(device.index or 0)

    def dense(self, tensor: Tensor, *, on_cpu: bool) -> Tensor:
        values = tensor.detach().contiguous()
        if any(stride < 0 for stride in values.strides):
            # A reversed axis of length 1 counts as contiguous, and a negative stride aborts PyTorch.
            values = values.flatten().reshape(values.shape)
        return values.cpu() if on_cpu or values.place.is_cuda_pinned_place() else values

    def empty_on_cpu(self, shape: tuple[int, ...], dtype: str) -> Tensor:
        return paddle.empty(shape, dtype=dtype, device="cpu")

    def address(self, tensor: Tensor) -> int:
        return int(tensor.data_ptr())

    def to_dlpack(self, tensor: Tensor, *, copy: bool) -> Any:
        exported = tensor.clone() if copy else tensor
        if exported.place.is_gpu_place():
            paddle.device.synchronize(self.device_of(exported).spelled_for(self.name))
        return paddle.utils.dlpack.to_dlpack(exported)

    def take_over(self, tensor: Tensor, source: "TorchBackend", *, copy: bool) -> Tensor:
        if source.device_of(tensor).is_gpu:
            return paddle.utils.dlpack.from_dlpack(source.to_dlpack(tensor, copy=copy))
        # Not by DLPack: Paddle frees such memory under a lock of its own, PyTorch then waits for the GIL,
        # and a thread that holds the GIL waits for that lock.
        array, dtype = source.to_array(tensor, copy=copy), source.dtype_of(tensor)
        shared = paddle.Tensor(value=array, place=paddle.CPUPlace(), zero_copy=True)
        return shared if array.dtype.name == dtype else shared.view(dtype).detach()

    def zeros_like(self, tensor: Tensor) -> Tensor:
        return paddle.zeros_like(tensor)

    def is_zero(self, tensor: Tensor) -> bool:
        return not tensor.astype("bool").any()

    def gradient_enabled(self) -> bool:
        return bool(paddle.is_grad_enabled())

    def gradient_mode(self, enabled: bool) -> AbstractContextManager[Any]:
        mode: AbstractContextManager[Any] = paddle.set_grad_enabled(enabled)
        return mode

    def requires_gradient(self, tensor: Tensor) -> bool:
        return not tensor.stop_gradient

    def as_leaf(self, tensor: Tensor, trainable: bool) -> Tensor:
        tensor.stop_gradient = not trainable
        return tensor

    def snapshot(self, tensor: Tensor) -> Tensor:
        return tensor.clone()

    def link(self, values: Sequence[Tensor], crossing: "Crossing") -> list[Tensor]:
        with paddle.amp.auto_cast(enable=False):
            return paddle_graph.link(values, crossing)

    def crossings_behind(self, tensors: Sequence[Tensor]) -> list["Crossing"]:
        return paddle_graph.crossings_behind(tensors)

    def backward(self, tensors: Sequence[Tensor], gradients: Sequence[Tensor], role: Role) -> None:
        paddle_graph.claim_python_layers(tensors)
        paddle.autograd.backward(list(tensors), list(gradients), retain_graph=True)


BACKEND = PaddleBackend()
