"""Normalisation layers that can keep running statistics."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn.declaring import F, shown, variant
from tensorparity.compat.nn.module import Module, layer
from tensorparity.compat.nn.normalisation import Affine
from tensorparity.compat.nn.state import State

_STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


@layer("batchnorm")
class _NormBase(Affine):
    _version = 2  # the first with num_batches_tracked
    _input_ranks: tuple[int, ...]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self._add_affine((num_features,), affine, bias, device, dtype)
        layouts = [((num_features,), dtype)] * 2 + [((), dtypes.int64)]
        for name, (shape, kind) in zip(_STATISTICS, layouts, strict=True):
            self.register_buffer(
                name, torch.zeros(shape, dtype=kind, device=device) if track_running_stats else None
            )
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        if self.track_running_stats:
            self.running_mean.zero_()
            self.running_var.fill_(1)
            self.num_batches_tracked.zero_()

    def reset_parameters(self) -> None:
        self.reset_running_stats()
        super().reset_parameters()

    def _check_input_dim(self, input: Tensor) -> None:
        if len(input._shape) not in self._input_ranks:
            expected = " or ".join(f"{rank}D" for rank in self._input_ranks)
            raise ValueError(f"expected {expected} input (got {input.dim()}D input)")

    def _load_from_state_dict(
        self, state_dict: State, prefix: str, local_metadata: State, *args: Any, **kwargs: Any
    ) -> None:
        if self.track_running_stats and (local_metadata.get("version") or 1) < 2:
            state_dict.setdefault(f"{prefix}num_batches_tracked", self.num_batches_tracked)
        super()._load_from_state_dict(state_dict, prefix, local_metadata, *args, **kwargs)

    def extra_repr(self) -> str:
        options = f"{shown(self, 'eps momentum affine')}, bias={self.bias is not None}"
        return f"{self.num_features}, {options}, {shown(self, 'track_running_stats')}"


@layer("batchnorm")
class _BatchNorm(_NormBase):
    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        mean, variance, momentum = self.running_mean, self.running_var, self.momentum
        if self.training and not self.track_running_stats:
            mean = variance = None
        elif self.training and (count := self.num_batches_tracked) is not None:
            count.add_(1)
            if momentum is None:  # the plain average of all batches
                momentum = 1 / count.item()
        by_batch = self.training or (mean is None and variance is None)
        return F.batch_norm(
            input, mean, variance, self.weight, self.bias, by_batch, momentum or 0.0, self.eps
        )


@layer("batchnorm")
class SyncBatchNorm(_BatchNorm):
    """There is one process, so there is nothing to synchronise."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        refuse("SyncBatchNorm", process_group=process_group)
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
        self.process_group = None

    def _check_input_dim(self, input: Tensor) -> None:
        if input.dim() < 2:
            raise ValueError(f"expected at least 2D input (got {input.dim()}D input)")

    @classmethod
    def convert_sync_batchnorm(cls, module: Module, process_group: Any = None) -> Module:
        converted = module
        if isinstance(module, _BatchNorm):
            options = module.eps, module.momentum, module.affine, module.track_running_stats
            converted = SyncBatchNorm(module.num_features, *options, process_group).train(module.training)
            for name in ("weight", "bias", *_STATISTICS):
                setattr(converted, name, getattr(module, name))
        for name, child in module.named_children():
            converted.add_module(name, cls.convert_sync_batchnorm(child, process_group))
        return converted


@layer("instancenorm")
class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        is_single = input.dim() == self._input_ranks[0]
        batch = input.unsqueeze(0) if is_single else input
        if self.affine and batch._shape[1] != self.num_features:
            raise ValueError(f"expected {self.num_features} channels, but the input has {batch._shape[1]}")
        held = self.running_mean, self.running_var, self.weight, self.bias
        by_input = self.training or not self.track_running_stats
        result = F.instance_norm(batch, *held, by_input, self.momentum or 0.0, self.eps)
        return result.squeeze(0) if is_single else result


BATCH_NORMS = [
    variant("batchnorm", f"BatchNorm{n}d", _BatchNorm, _input_ranks=ranks)
    for n, ranks in enumerate([(2, 3), (4,), (5,)], 1)
]
for _n in (1, 2, 3):
    variant("instancenorm", f"InstanceNorm{_n}d", _InstanceNorm, _input_ranks=(_n + 1, _n + 2))
