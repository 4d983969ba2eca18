"""The gamma distribution, and the two whose samples are shares of gamma samples."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.distributions import constraints
from tensorparity.compat.distributions.continuous import open_uniform
from tensorparity.compat.distributions.distribution import (
    NO_SIZES,
    Distribution,
    Sizes,
    broadcast_all,
    in_module,
)


def standard_gamma(concentration: Any) -> Any:
    """In float64, since a small concentration gives samples below the range of float32."""
    wide = concentration.double()
    with torch.no_grad():
        sample = _by_rejection(wide.detach()).clamp(min=1e-300)
        slope = _slope_at_fixed_quantile(wide.detach(), sample) if wide.requires_grad else None
    return sample if slope is None else sample + slope * (wide - wide.detach())


def _by_rejection(concentration: Any) -> Any:
    """Marsaglia and Tsang's method for `concentration + 1`, brought down by a power of a uniform number."""
    shape, d = concentration.shape, concentration + 2 / 3
    sample, pending = torch.full_like(d, math.nan), (concentration > 0) & concentration.isfinite()
    while pending.any():
        z = torch.randn(shape, dtype=d.dtype)
        root = 1 + z / (9 * d).sqrt()
        cube = root.clamp(min=1e-30) ** 3
        fits = open_uniform(shape, d.dtype).log() < z**2 / 2 + d * (1 - cube + cube.log())
        taken = pending & (root > 0) & fits
        sample, pending = torch.where(taken, d * cube, sample), pending & ~taken
    return sample * (open_uniform(shape, d.dtype).log() / concentration).exp()


def _slope_at_fixed_quantile(concentration: Any, sample: Any) -> Any:
    """Minus the derivative of the distribution function's power series, over the density."""
    reach = sample - concentration + 8 * sample.sqrt()
    count = 24 + int(reach.nan_to_num().max().clamp(min=0)) if sample.numel() else 1
    shifted = concentration.unsqueeze(-1) + torch.arange(count, dtype=sample.dtype)
    terms = (sample.log().unsqueeze(-1) - shifted.log()).cumsum(-1).exp()
    return (terms * ((shifted + 1).digamma() - sample.log().unsqueeze(-1))).sum(-1)


@in_module("gamma")
class Gamma(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(concentration=constraints.positive, rate=constraints.positive)
    _support = constraints.nonnegative

    def __init__(self, concentration: Any, rate: Any, validate_args: bool | None = None) -> None:
        self.concentration, self.rate = broadcast_all(concentration, rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Any:
        return self.concentration / self.rate

    @property
    def mode(self) -> Any:
        return ((self.concentration - 1) / self.rate).clamp(min=0)

    @property
    def variance(self) -> Any:
        return self.concentration / self.rate**2

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        sample = standard_gamma(self.concentration.expand(self._extended_shape(sample_shape)))
        dtype = self.rate.dtype
        return (sample.to(dtype) / self.rate).clamp(min=torch.finfo(dtype).tiny)

    def log_prob(self, value: Any) -> Any:
        value = torch.as_tensor(value, dtype=self.rate.dtype)
        self._validate_sample(value)
        a, rate = self.concentration, self.rate
        return a * rate.log() + torch.xlogy(a - 1, value) - rate * value - a.lgamma()

    def cdf(self, value: Any) -> Any:
        self._validate_sample(value)
        return torch.special.gammainc(self.concentration, self.rate * value)

    def entropy(self) -> Any:
        a = self.concentration
        return a - self.rate.log() + a.lgamma() + (1 - a) * a.digamma()


def log_beta(concentration: Any) -> Any:
    return concentration.lgamma().sum(-1) - concentration.sum(-1).lgamma()


def mean_logarithms(concentration: Any) -> Any:
    """Of a Dirichlet distribution's samples."""
    return concentration.digamma() - concentration.sum(-1, keepdim=True).digamma()


@in_module("dirichlet")
class Dirichlet(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(concentration=constraints.independent(constraints.positive, 1))
    _support = constraints.simplex

    def __init__(self, concentration: Any, validate_args: bool | None = None) -> None:
        if concentration.ndim == 0:
            raise ValueError("concentration needs at least one dimension")
        self.concentration = concentration
        super().__init__(concentration.shape[:-1], concentration.shape[-1:], validate_args)

    @property
    def mean(self) -> Any:
        return self.concentration / self.concentration.sum(-1, keepdim=True)

    @property
    def variance(self) -> Any:
        return self.mean * (1 - self.mean) / (self.concentration.sum(-1, keepdim=True) + 1)

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        parts = standard_gamma(self.concentration.expand(self._extended_shape(sample_shape)))
        dtype = self.concentration.dtype
        limits = torch.finfo(dtype)
        return parts.log().softmax(-1).to(dtype).clamp(limits.tiny, 1 - limits.eps / 2)

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return torch.xlogy(self.concentration - 1, value).sum(-1) - log_beta(self.concentration)

    def entropy(self) -> Any:
        a = self.concentration
        return log_beta(a) - ((a - 1) * mean_logarithms(a)).sum(-1)


@in_module("beta")
class Beta(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(concentration1=constraints.positive, concentration0=constraints.positive)
    _support = constraints.unit_interval

    def __init__(self, concentration1: Any, concentration0: Any, validate_args: bool | None = None) -> None:
        self.concentration1, self.concentration0 = broadcast_all(concentration1, concentration0)
        super().__init__(self.concentration1.shape, validate_args=validate_args)

    @property
    def _dirichlet(self) -> Dirichlet:
        return Dirichlet(torch.stack([self.concentration1, self.concentration0], -1), validate_args=False)

    @property
    def mean(self) -> Any:
        return self.concentration1 / (self.concentration1 + self.concentration0)

    @property
    def variance(self) -> Any:
        return self._dirichlet.variance[..., 0]

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self._dirichlet.rsample(sample_shape)[..., 0]

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return self._dirichlet.log_prob(torch.stack([value, 1 - value], -1))

    def entropy(self) -> Any:
        return self._dirichlet.entropy()
