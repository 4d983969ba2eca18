"""Normalisation layers without running statistics."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.nn import init
from tensorparity.compat.nn.declaring import REQUIRED, F, Family, repeater, shown
from tensorparity.compat.nn.module import Module, layer


class Affine(Module):
    """May scale and shift its result, and starts by doing neither."""

    def _add_affine(self, shape: Shape, affine: bool, bias: bool, device: Any, dtype: Any) -> None:
        for name, is_wanted in (("weight", affine), ("bias", affine and bias)):
            self.register_parameter(
                name, init.new_parameter(*shape, device=device, dtype=dtype) if is_wanted else None
            )

    def reset_parameters(self) -> None:
        for name, value in (("weight", 1.0), ("bias", 0.0)):
            if (tensor := getattr(self, name, None)) is not None:
                init.constant_(tensor, value)


@layer("normalization")
class LayerNorm(Affine):
    def __init__(
        self,
        normalized_shape: Any,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = repeater(1)(normalized_shape)
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self._add_affine(self.normalized_shape, elementwise_affine, bias, device, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.normalized_shape}, {shown(self, 'eps elementwise_affine')}, bias={self.bias is not None}"
        )


@layer("normalization")
class RMSNorm(Affine):
    def __init__(
        self,
        normalized_shape: Any,
        eps: float | None = None,
        elementwise_affine: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = repeater(1)(normalized_shape)
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self._add_affine(self.normalized_shape, elementwise_affine, False, device, dtype)
        del self.bias
        self.reset_parameters()

    def forward(self, x: Tensor) -> Tensor:
        return F.rms_norm(x, self.normalized_shape, self.weight, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {shown(self, 'eps elementwise_affine')}"


@layer("normalization")
class GroupNorm(Affine):
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        if num_channels % num_groups:
            raise ValueError(f"{num_channels} channels do not divide into {num_groups} groups")
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        self._add_affine((num_channels,), affine, bias, device, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        options = f"{shown(self, 'eps affine')}, bias={self.bias is not None}"
        return f"{self.num_groups}, {self.num_channels}, {options}"


Family("normalization")(
    "LocalResponseNorm", "local_response_norm", size=REQUIRED, alpha=1e-4, beta=0.75, k=1.0
)
