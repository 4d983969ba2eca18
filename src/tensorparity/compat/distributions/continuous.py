"""Distributions of one real number that are sampled by a formula."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.distributions import constraints
from tensorparity.compat.distributions.distribution import (
    NO_SIZES,
    Distribution,
    Sizes,
    broadcast_all,
    in_module,
)

LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_EULER = 0.5772156649015329


def open_uniform(shape: Sizes, dtype: Any) -> Any:
    """Never 0 or 1, where a logarithm would be infinite."""
    eps = torch.finfo(dtype).eps
    return torch.rand(shape, dtype=dtype).clamp(eps / 4, 1 - eps / 2)


class _LocationAndScale(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(loc=constraints.real, scale=constraints.positive)
    _support = constraints.real

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        self.loc, self.scale = broadcast_all(loc, scale)
        super().__init__(self.loc.shape, validate_args=validate_args)

    @property
    def mean(self) -> Any:
        return self.loc

    @property
    def mode(self) -> Any:
        return self.loc

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.icdf(open_uniform(self._extended_shape(sample_shape), self.loc.dtype))

    def _standardised(self, value: Any) -> Any:
        self._validate_sample(value)
        return (value - self.loc) / self.scale


@in_module("normal")
class Normal(_LocationAndScale):
    @property
    def stddev(self) -> Any:
        return self.scale

    @property
    def variance(self) -> Any:
        return self.scale**2

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.loc + self.scale * torch.randn(self._extended_shape(sample_shape), dtype=self.loc.dtype)

    def log_prob(self, value: Any) -> Any:
        return -0.5 * self._standardised(value) ** 2 - self.scale.log() - LOG_ROOT_TWO_PI

    def cdf(self, value: Any) -> Any:
        return 0.5 * (1 + torch.erf(self._standardised(value) / math.sqrt(2)))

    def icdf(self, value: Any) -> Any:
        return self.loc + self.scale * math.sqrt(2) * torch.erfinv(2 * value - 1)

    def entropy(self) -> Any:
        return self.scale.log() + (0.5 + LOG_ROOT_TWO_PI)


@in_module("laplace")
class Laplace(_LocationAndScale):
    @property
    def variance(self) -> Any:
        return 2 * self.scale**2

    def log_prob(self, value: Any) -> Any:
        return -self._standardised(value).abs() - (2 * self.scale).log()

    def cdf(self, value: Any) -> Any:
        z = self._standardised(value)
        return 0.5 - 0.5 * z.sign() * torch.expm1(-z.abs())

    def icdf(self, value: Any) -> Any:
        side = value - 0.5
        return self.loc - self.scale * side.sign() * torch.log1p(-2 * side.abs())

    def entropy(self) -> Any:
        return 1 + (2 * self.scale).log()


@in_module("gumbel")
class Gumbel(_LocationAndScale):
    @property
    def mean(self) -> Any:
        return self.loc + _EULER * self.scale

    @property
    def variance(self) -> Any:
        return (math.pi * self.scale) ** 2 / 6

    def log_prob(self, value: Any) -> Any:
        z = self._standardised(value)
        return -z - torch.exp(-z) - self.scale.log()

    def cdf(self, value: Any) -> Any:
        return torch.exp(-torch.exp(-self._standardised(value)))

    def icdf(self, value: Any) -> Any:
        return self.loc - self.scale * torch.log(-torch.log(value))

    def entropy(self) -> Any:
        return self.scale.log() + (1 + _EULER)


@in_module("uniform")
class Uniform(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(low=constraints.real, high=constraints.real)

    def __init__(self, low: Any, high: Any, validate_args: bool | None = None) -> None:
        self.low, self.high = broadcast_all(low, high)
        super().__init__(self.low.shape, validate_args=validate_args)
        if self._validate_args:
            self._require(constraints.positive, self.high - self.low, "high - low")

    @property
    def support(self) -> Any:
        return constraints.interval(self.low, self.high)

    @property
    def mean(self) -> Any:
        return (self.low + self.high) / 2

    @property
    def mode(self) -> Any:
        return torch.full_like(self.high, math.nan)

    @property
    def variance(self) -> Any:
        return (self.high - self.low) ** 2 / 12

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.icdf(torch.rand(self._extended_shape(sample_shape), dtype=self.low.dtype))

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        inside = (self.low <= value) & (self.high > value)
        return inside.to(self.low.dtype).log() - self.entropy()

    def cdf(self, value: Any) -> Any:
        self._validate_sample(value)
        return ((value - self.low) / (self.high - self.low)).clamp(0, 1)

    def icdf(self, value: Any) -> Any:
        return self.low + value * (self.high - self.low)

    def entropy(self) -> Any:
        return (self.high - self.low).log()


@in_module("exponential")
class Exponential(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(rate=constraints.positive)
    _support = constraints.nonnegative

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        (self.rate,) = broadcast_all(rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Any:
        return 1 / self.rate

    @property
    def mode(self) -> Any:
        return torch.zeros_like(self.rate)

    @property
    def variance(self) -> Any:
        return self.mean**2

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.icdf(open_uniform(self._extended_shape(sample_shape), self.rate.dtype))

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return self.rate.log() - self.rate * value

    def cdf(self, value: Any) -> Any:
        self._validate_sample(value)
        return -torch.expm1(-self.rate * value)

    def icdf(self, value: Any) -> Any:
        return -torch.log1p(-value) / self.rate

    def entropy(self) -> Any:
        return 1 - self.rate.log()
