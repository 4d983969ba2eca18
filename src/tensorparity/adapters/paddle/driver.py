"""How a worker builds, reads and differentiates Paddle tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

MODULE = paddle
FUNCTIONAL = paddle.nn.functional
SURVIVES_FORK = True  # as it must, for its own data loader


def start(device: str) -> dict[str, Any]:
    facts = {"version": paddle.__version__}
    if device == "cpu":
        paddle.set_device("cpu")
        return facts
    card = int(device.partition(":")[2])
    cards = paddle.device.cuda.device_count() if paddle.is_compiled_with_cuda() else 0
    if card >= cards:
        raise RuntimeError(f"Paddle {paddle.__version__} sees {cards} CUDA cards")
    paddle.set_device(f"gpu:{card}")
    paddle.base.core.set_cublas_switch(False)  # TF32 off
    paddle.base.core.set_cudnn_switch(False)
    card_facts = {"card": paddle.device.cuda.get_device_name(card), "cards": cards}
    return facts | card_facts | {"cuda": paddle.version.cuda(), "tf32": False}


def is_tensor(value: Any) -> bool:
    return isinstance(value, paddle.Tensor)


def make(array: Any, dtype: str, strided: bool) -> paddle.Tensor:
    if strided:
        return make(np.stack([array, array], -1), dtype, False)[..., 0].detach()
    if dtype == "bfloat16":  # Paddle reads uint16 as the bits of bfloat16
        return paddle.to_tensor(np.array(np.array(array).view(np.uint32) >> 16, np.uint16))
    return paddle.to_tensor(np.array(array), dtype=dtype)


def from_numpy(array: Any) -> paddle.Tensor:
    return paddle.to_tensor(array)


def read(tensor: paddle.Tensor) -> Any:
    if tensor.dtype == paddle.bfloat16:
        return np.array(tensor.numpy().astype(np.uint32) << 16, np.uint32).view(np.float32)
    return tensor.numpy()


def dtype_of(tensor: paddle.Tensor) -> str:
    return str(tensor.dtype).removeprefix("paddle.")


def device_of(tensor: paddle.Tensor) -> str:
    if not tensor.place.is_gpu_place():
        return "cpu"
    paddle.device.synchronize()
    return f"cuda:{tensor.place.gpu_device_id()}"


def backward(loss: paddle.Tensor, optimizer: Any) -> None:
    """Add the gradients of `loss` to those that `optimizer` will step on."""
    loss.backward()


def gradients(
    function: Callable[..., list[Any]], inputs: list[Any], weights: Callable[[list[Any]], list[Any]]
) -> Any:
    for tensor in inputs:
        tensor.stop_gradient = False
    results = function(*inputs)
    tracked: dict[int, tuple[Any, Any]] = {}  # Paddle refuses a result that is listed twice
    for result, weight in zip(results, weights(results), strict=True):
        if not result.stop_gradient:
            tracked[id(result)] = result, weight + tracked[id(result)][1] if id(result) in tracked else weight
    if tracked:
        paddle.autograd.backward(*map(list, zip(*tracked.values(), strict=True)))
    return [tensor.grad for tensor in inputs]
