"""Activation and dropout layers."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn import init as initialisers
from tensorparity.compat.nn.declaring import REQUIRED, F, Family, shown
from tensorparity.compat.nn.module import Module, layer

activation = Family("activation")
for _name in ("ReLU", "SELU", "SiLU", "Mish", "Hardsigmoid", "Hardswish"):
    activation(_name, _name.lower(), inplace=False)
for _name in ("Sigmoid", "Tanh", "LogSigmoid", "Softsign", "Tanhshrink"):
    activation(_name, _name.lower())
activation("LeakyReLU", "leaky_relu", negative_slope=0.01, inplace=False)
activation("ELU", "elu", alpha=1.0, inplace=False)
activation("CELU", "celu", alpha=1.0, inplace=False)
activation("GELU", "gelu", approximate="none").extra_repr = lambda self: f"approximate={self.approximate!r}"
activation("GLU", "glu", dim=-1)
activation("Softplus", "softplus", beta=1.0, threshold=20.0)
activation("Hardshrink", "hardshrink", lambd=0.5)
activation("Softshrink", "softshrink", lambd=0.5)
activation("Threshold", "threshold", threshold=REQUIRED, value=REQUIRED, inplace=False)
activation("Softmax", "softmax", dim=None)
activation("Softmin", "softmin", dim=None)
activation("LogSoftmax", "log_softmax", dim=None)
Family("activation", also="training")("RReLU", "rrelu", lower=1 / 8, upper=1 / 3, inplace=False)


@layer("activation")
class Hardtanh(Module):
    def __init__(
        self,
        min_val: float = -1.0,
        max_val: float = 1.0,
        inplace: bool = False,
        min_value: float | None = None,
        max_value: float | None = None,
    ) -> None:
        super().__init__()
        self.min_val = min_val if min_value is None else min_value
        self.max_val = max_val if max_value is None else max_value
        self.inplace = inplace
        if self.max_val <= self.min_val:
            raise AssertionError(f"max_val must be above min_val, but {shown(self, 'max_val min_val')}")

    def forward(self, input: Tensor) -> Tensor:
        return F.hardtanh(input, self.min_val, self.max_val, self.inplace)

    def extra_repr(self) -> str:
        return shown(self, "min_val max_val inplace" if self.inplace else "min_val max_val")


@layer("activation")
class ReLU6(Hardtanh):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__(0.0, 6.0, inplace)

    def extra_repr(self) -> str:
        return "inplace=True" if self.inplace else ""


@layer("activation")
class PReLU(Module):
    def __init__(
        self, num_parameters: int = 1, init: float = 0.25, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.num_parameters, self.init = num_parameters, init
        self.weight = initialisers.new_parameter(num_parameters, device=device, dtype=dtype)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        initialisers.constant_(self.weight, self.init)

    def forward(self, input: Tensor) -> Tensor:
        return F.prelu(input, self.weight)

    def extra_repr(self) -> str:
        return shown(self, "num_parameters")


@layer("activation")
class Softmax2d(Module):
    def forward(self, input: Tensor) -> Tensor:
        if input.dim() not in (3, 4):
            raise ValueError(f"Softmax2d takes 3 or 4 dimensions, not {input.dim()}")
        return F.softmax(input, -3)


@layer("dropout")
class _DropoutNd(Module):
    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        if not 0 <= p <= 1:
            raise ValueError(f"a dropout probability must be between 0 and 1, not {p}")
        self.p, self.inplace = p, inplace

    def extra_repr(self) -> str:
        return shown(self, "p inplace")


dropout = Family("dropout", _DropoutNd, also="training")
for _name in ("Dropout", "Dropout1d", "Dropout2d", "Dropout3d"):
    dropout(_name, _name.lower())
dropout("AlphaDropout", "alpha_dropout")
dropout("FeatureAlphaDropout", "feature_alpha_dropout")
