"""Invertible functions of samples."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.distributions import constraints
from tensorparity.compat.distributions.distribution import Sizes, in_module, sum_last

_transform = in_module("transforms")


@_transform
class Transform:
    """With `cache_size=1` it keeps its last pair, so the inverse is exact where the function saturates."""

    bijective = False
    domain: constraints.Constraint
    codomain: constraints.Constraint

    def __init__(self, cache_size: int = 0) -> None:
        if cache_size not in (0, 1):
            raise ValueError(f"cache_size is 0 or 1, not {cache_size}")
        self._cache_size = cache_size
        self._last: tuple[Any, Any] = None, None

    @property
    def event_dim(self) -> int:
        if self.domain.event_dim != self.codomain.event_dim:
            raise ValueError("its domain and codomain have different event_dim")
        return self.domain.event_dim

    @property
    def inv(self) -> Transform:
        return _Inverse(self)

    @property
    def sign(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define sign")

    def __call__(self, x: Any) -> Any:
        return self._last[1] if x is self._last[0] else self._remembered(x, self._call(x))[1]

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define log_abs_det_jacobian")

    def forward_shape(self, shape: Sizes) -> Any:
        return shape

    def inverse_shape(self, shape: Sizes) -> Any:
        return shape

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def _inv_call(self, y: Any) -> Any:
        return self._last[0] if y is self._last[1] else self._remembered(self._inverse(y), y)[0]

    def _remembered(self, x: Any, y: Any) -> tuple[Any, Any]:
        if self._cache_size:
            self._last = x, y
        return x, y

    def _call(self, x: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _call")

    def _inverse(self, y: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _inverse")


class _Inverse(Transform):
    def __init__(self, transform: Transform) -> None:
        super().__init__()
        self._of, self.bijective = transform, transform.bijective
        self.domain, self.codomain = transform.codomain, transform.domain

    @property
    def inv(self) -> Transform:
        return self._of

    @property
    def sign(self) -> Any:
        return self._of.sign

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        return -self._of.log_abs_det_jacobian(y, x)

    def forward_shape(self, shape: Sizes) -> Any:
        return self._of.inverse_shape(shape)

    def inverse_shape(self, shape: Sizes) -> Any:
        return self._of.forward_shape(shape)

    def _call(self, x: Any) -> Any:
        return self._of._inv_call(x)

    def _inverse(self, y: Any) -> Any:
        return self._of(y)


class _Increasing(Transform):
    bijective = True
    domain = constraints.real
    sign = 1

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)


@_transform
class ExpTransform(_Increasing):
    codomain = constraints.positive

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        return x

    def _call(self, x: Any) -> Any:
        return x.exp()

    def _inverse(self, y: Any) -> Any:
        return y.log()


@_transform
class SigmoidTransform(_Increasing):
    codomain = constraints.unit_interval

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        return torch.nn.functional.logsigmoid(x) + torch.nn.functional.logsigmoid(-x)

    def _call(self, x: Any) -> Any:
        return self._inside(x.sigmoid())

    def _inverse(self, y: Any) -> Any:
        y = self._inside(y)
        return y.log() - torch.log1p(-y)

    @staticmethod
    def _inside(y: Any) -> Any:
        limits = torch.finfo(y.dtype)
        return y.clamp(limits.tiny, 1 - limits.eps)


@_transform
class TanhTransform(_Increasing):
    codomain = constraints.interval(-1.0, 1.0)

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        return 2 * (math.log(2) - x - torch.nn.functional.softplus(-2 * x))

    def _call(self, x: Any) -> Any:
        return x.tanh()

    def _inverse(self, y: Any) -> Any:
        return y.atanh()


@_transform
class AffineTransform(Transform):
    bijective = True

    def __init__(self, loc: Any, scale: Any, event_dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.loc, self.scale = loc, scale
        self.domain = self.codomain = constraints.independent(constraints.real, event_dim)

    @property
    def sign(self) -> Any:
        return self.scale.sign() if isinstance(self.scale, Tensor) else (self.scale > 0) - (self.scale < 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AffineTransform) and all(
            bool(torch.as_tensor(a == b).all()) for a, b in ((self.loc, other.loc), (self.scale, other.scale))
        )

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        scale = self.scale if isinstance(self.scale, Tensor) else torch.tensor(self.scale, dtype=x.dtype)
        return sum_last(scale.abs().log().expand(x.shape), self.event_dim)

    def forward_shape(self, shape: Sizes) -> Any:
        return torch.broadcast_shapes(shape, *(getattr(part, "shape", ()) for part in (self.loc, self.scale)))

    inverse_shape = forward_shape

    def _call(self, x: Any) -> Any:
        return self.loc + self.scale * x

    def _inverse(self, y: Any) -> Any:
        return (y - self.loc) / self.scale


@_transform
class ComposeTransform(Transform):
    def __init__(self, parts: Sequence[Transform], cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.parts = list(parts)
        self.bijective = all(part.bijective for part in parts)
        ends = (parts[0].domain, parts[-1].codomain) if parts else (constraints.real, constraints.real)
        joint = max([part.event_dim for part in parts], default=0)
        self.domain, self.codomain = (constraints.independent(end, joint - end.event_dim) for end in ends)

    @property
    def sign(self) -> Any:
        return math.prod(part.sign for part in self.parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ComposeTransform) and self.parts == other.parts

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        total = sum_last(torch.zeros_like(x), self.event_dim)
        for position, part in enumerate(self.parts, 1):
            after = y if position == len(self.parts) else part(x)
            total = total + sum_last(part.log_abs_det_jacobian(x, after), self.event_dim - part.event_dim)
            x = after
        return total

    def forward_shape(self, shape: Sizes) -> Any:
        for part in self.parts:
            shape = part.forward_shape(shape)
        return shape

    def inverse_shape(self, shape: Sizes) -> Any:
        for part in reversed(self.parts):
            shape = part.inverse_shape(shape)
        return shape

    def _call(self, x: Any) -> Any:
        for part in self.parts:
            x = part(x)
        return x

    def _inverse(self, y: Any) -> Any:
        for part in reversed(self.parts):
            y = part.inv(y)
        return y
