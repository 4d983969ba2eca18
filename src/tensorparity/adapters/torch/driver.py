"""How a worker builds, reads and differentiates PyTorch tensors."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

MODULE = torch
FUNCTIONAL = torch.nn.functional


def start(device: str) -> dict[str, Any]:
    facts = {"version": torch.__version__, "vector_unit": torch.backends.cpu.get_cpu_capability()}
    if device == "cpu":
        return facts
    card = torch.device(device).index
    if card >= torch.cuda.device_count():
        raise RuntimeError(f"PyTorch {torch.__version__} sees {torch.cuda.device_count()} CUDA cards")
    torch.cuda.set_device(card)
    use_by_default(device)
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    card_facts = {"card": torch.cuda.get_device_name(card), "cards": torch.cuda.device_count()}
    return facts | card_facts | {"cuda": torch.version.cuda, "tf32": False}


def use_by_default(device: Any) -> None:
    torch.set_default_device(device)
    # A loader's forked workers collate on the CPU: a card cannot be used after a fork.
    os.register_at_fork(after_in_child=lambda: torch.set_default_device("cpu"))


def is_tensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor)


def make(array: Any, dtype: str, strided: bool) -> torch.Tensor:
    if strided:
        return make(np.stack([array, array], -1), dtype, False)[..., 0].detach()
    return torch.tensor(np.array(array), dtype=getattr(torch, dtype))


def from_numpy(array: Any) -> torch.Tensor:
    return torch.from_numpy(array)


def read(tensor: torch.Tensor) -> Any:
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)


def dtype_of(tensor: torch.Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def device_of(tensor: torch.Tensor) -> str:
    if tensor.is_cuda:
        torch.cuda.synchronize(tensor.device)  # so that a kernel's error is laid to the call that made it
    return str(tensor.device)


def backward(loss: torch.Tensor, optimizer: Any) -> None:
    """Add the gradients of `loss` to those that `optimizer` will step on."""
    loss.backward()


def gradients(
    function: Callable[..., list[Any]], inputs: list[Any], weights: Callable[[list[Any]], list[Any]]
) -> Any:
    results = function(*[tensor.requires_grad_() for tensor in inputs])
    tracked = [(results[i], weight) for i, weight in enumerate(weights(results)) if results[i].requires_grad]
    if not tracked:
        return [None] * len(inputs)
    outputs, cotangents = [pair[0] for pair in tracked], [pair[1] for pair in tracked]
    return torch.autograd.grad(outputs, inputs, cotangents, allow_unused=True)
