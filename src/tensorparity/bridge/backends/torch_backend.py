"""PyTorch."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import torch

from ..devices import Device, parse_device
from ..errors import SECOND_DERIVATIVE
from ..frameworks import Tensor
from .base import COMMON_DTYPES, COMPLEX_DTYPES, FLOAT8_DTYPES, WIDE_UNSIGNED_DTYPES, DLPackBackend, Role

if TYPE_CHECKING:
    from ..crossing import Crossing

_AS_BITS = {"bfloat16": torch.int16, **dict.fromkeys(FLOAT8_DTYPES, torch.uint8)}
_live_crossings: "WeakSet[Crossing]" = WeakSet()


class Bridge(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, crossing: "Crossing", values: Sequence[Tensor], *_: Tensor) -> tuple[Tensor, ...]:
        ctx.set_materialize_grads(False)
        ctx.bridge_crossing = crossing
        return tuple(values)

    @staticmethod
    def backward(ctx: Any, *cotangents: Tensor | None) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError(f"{SECOND_DERIVATIVE}: differentiate without create_graph=True")
        return None, None, None, *ctx.bridge_crossing.backward(list(cotangents))


class TorchBackend(DLPackBackend):
    name = "torch"
    item_sizes = COMMON_DTYPES | WIDE_UNSIGNED_DTYPES | COMPLEX_DTYPES | FLOAT8_DTYPES
    max_rank = 64

    def dtype_of(self, tensor: Tensor) -> str:
        if tensor.is_nested or tensor.layout != torch.strided:
            layout = "nested" if tensor.is_nested else tensor.layout
            raise TypeError(f"only dense tensors can be converted, and this one is {layout}")
        return str(tensor.dtype).removeprefix("torch.")

    def device_of(self, tensor: Tensor) -> Device:
        return parse_device(tensor.device)

    def placement(self, requested: Device | None, current: Device) -> Device:
        device = requested or current
        if device.is_gpu and (device.index or 0) >= torch.cuda.device_count():
            raise RuntimeError(
                f"cannot place a tensor on {device.spelled_for(self.name)}: "
                f"PyTorch sees {torch.cuda.device_count()} CUDA cards"
            )
        return device

    def move(self, tensor: Tensor, device: Device) -> Tensor:
        return tensor.to(device.spelled_for(self.name))

    def dense(self, tensor: Tensor, *, on_cpu: bool) -> Tensor:
        # Conjugation and negation may be only flags on the tensor, which its memory does not show.
        values = tensor.detach().resolve_conj().resolve_neg().contiguous()
        return values.cpu() if on_cpu else values

    def empty_on_cpu(self, shape: tuple[int, ...], dtype: str) -> Tensor:
        return torch.empty(shape, dtype=getattr(torch, dtype), device="cpu")

    def address(self, tensor: Tensor) -> int:
        return int(tensor.data_ptr())

    def to_dlpack(self, tensor: Tensor, *, copy: bool) -> Any:
        exported = tensor.clone() if copy else tensor
        if exported.is_cuda:
            torch.cuda.synchronize(exported.device)
        return torch.utils.dlpack.to_dlpack(exported)

    def take_over(self, tensor: Tensor, source: DLPackBackend, *, copy: bool) -> Tensor:
        return torch.utils.dlpack.from_dlpack(source.to_dlpack(tensor, copy=copy))

    def to_array(self, tensor: Tensor, *, copy: bool) -> Any:
        """An array on a CPU tensor's memory, as integers if NumPy lacks its dtype.

        From now on PyTorch refuses to resize that memory, which would free it under the array.
        """
        exported = tensor.clone() if copy else tensor
        return exported.view(_AS_BITS.get(self.dtype_of(exported), exported.dtype)).numpy()

    def zeros_like(self, tensor: Tensor) -> Tensor:
        return torch.zeros_like(tensor)

    def is_zero(self, tensor: Tensor) -> bool:
        return not tensor.any()

    def gradient_enabled(self) -> bool:
        return bool(torch.is_grad_enabled())

    def gradient_mode(self, enabled: bool) -> AbstractContextManager[Any]:
        mode: AbstractContextManager[Any] = torch.set_grad_enabled(enabled)
        return mode

    def requires_gradient(self, tensor: Tensor) -> bool:
        return bool(tensor.requires_grad)

    def as_leaf(self, tensor: Tensor, trainable: bool) -> Tensor:
        return tensor.requires_grad_(trainable)

    def snapshot(self, tensor: Tensor) -> Tensor:
        self._refuse_inference_mode()
        return tensor.clone(memory_format=torch.contiguous_format)

    def link(self, values: Sequence[Tensor], crossing: "Crossing") -> list[Tensor]:
        self._refuse_inference_mode()
        _live_crossings.add(crossing)
        # Without one input that requires a gradient, the operation would not be recorded.
        anchor = torch.empty(0, device="cpu", requires_grad=True)
        return list(Bridge.apply(crossing, values, anchor, *crossing.inputs))

    def crossings_behind(self, tensors: Sequence[Tensor]) -> list["Crossing"]:
        found = []
        seen = set()
        waiting = [tensor.grad_fn for tensor in tensors] if _live_crossings else []
        while waiting:
            node = waiting.pop()
            if node is None or node in seen:
                continue
            seen.add(node)
            crossing = getattr(node, "bridge_crossing", None)
            if crossing is None or crossing.role is Role.WRAPPED_RESULTS:
                waiting += [earlier for earlier, _ in node.next_functions]
            else:
                found.append(crossing)
        return found

    def backward(self, tensors: Sequence[Tensor], gradients: Sequence[Tensor], role: Role) -> None:
        torch.autograd.backward(tensors, gradients, retain_graph=True)

    def _refuse_inference_mode(self) -> None:
        if torch.is_inference_mode_enabled():
            raise RuntimeError("a gradient cannot cross the bridge under torch.inference_mode()")


BACKEND = TorchBackend()
