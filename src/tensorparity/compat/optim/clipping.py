"""Clipping of gradients."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, recording

Tensors = Tensor | Iterable[Tensor]


def _listed(tensors: Tensors) -> list[Tensor]:
    return [tensors] if isinstance(tensors, Tensor) else list(tensors)


def _gradients(parameters: Tensors) -> list[Tensor]:
    return [p._grad for p in _listed(parameters) if p._grad is not None]


def _names(name: str) -> tuple[str, str]:
    return f"nn.utils.{name}", f"nn.utils.clip_grad.{name}"


@export("nn.utils.get_total_norm")
def get_total_norm(
    tensors: Tensors, norm_type: float = 2.0, error_if_nonfinite: bool = False, foreach: bool | None = None
) -> Tensor:
    del foreach  # it only speeds PyTorch up
    with recording(False):
        norms = [torch.linalg.vector_norm(tensor, float(norm_type)) for tensor in _listed(tensors)]
        total = torch.linalg.vector_norm(torch.stack(norms), float(norm_type)) if norms else torch.tensor(0.0)
    if error_if_nonfinite and not math.isfinite(total.item()):
        raise RuntimeError(f"the total norm of order {norm_type} is {total.item()}, so it cannot be clipped")
    return total


@export("nn.utils.clip_grads_with_norm_")
def clip_grads_with_norm_(
    parameters: Tensors, max_norm: float, total_norm: Tensor, foreach: bool | None = None
) -> None:
    del foreach
    with recording(False):
        share = (float(max_norm) / (total_norm + 1e-6)).clamp(max=1.0)
        for gradient in _gradients(parameters):
            gradient.mul_(share)


@export(*_names("clip_grad_norm_"), *_names("clip_grad_norm"))
def clip_grad_norm_(
    parameters: Tensors,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    parameters = _listed(parameters)
    total = get_total_norm(_gradients(parameters), norm_type, error_if_nonfinite, foreach)
    clip_grads_with_norm_(parameters, max_norm, total, foreach)
    return total


@export(*_names("clip_grad_value_"))
def clip_grad_value_(parameters: Tensors, clip_value: float, foreach: bool | None = None) -> None:
    del foreach
    with recording(False):
        for gradient in _gradients(parameters):
            gradient.clamp_(-float(clip_value), float(clip_value))
