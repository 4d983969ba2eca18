"""Distributions whose samples are a function of another's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.distributions import constraints
from tensorparity.compat.distributions.continuous import Normal
from tensorparity.compat.distributions.distribution import (
    NO_SIZES,
    Distribution,
    Sizes,
    in_module,
    sum_last,
)
from tensorparity.compat.distributions.transforms import ComposeTransform, ExpTransform, Transform


@in_module("transformed_distribution")
class TransformedDistribution(Distribution):
    def __init__(
        self,
        base_distribution: Distribution,
        transforms: Transform | Sequence[Transform],
        validate_args: bool | None = None,
    ) -> None:
        listed = [transforms] if isinstance(transforms, Transform) else transforms
        if not isinstance(listed, list) or not all(isinstance(one, Transform) for one in listed):
            raise ValueError("transforms must be a Transform or a list of them")
        self.transforms, self.base_dist = listed, base_distribution
        self.has_rsample = base_distribution.has_rsample
        whole, own = self._whole, len(base_distribution.event_shape)
        shape, joint = whole.forward_shape(base_distribution._extended_shape()), max(whole.event_dim, own)
        if len(shape) < joint:
            raise ValueError(f"the transforms need samples of {joint} dimensions, not of shape {list(shape)}")
        if (batch := shape[: len(shape) - own]) != base_distribution.batch_shape:
            self.base_dist = base_distribution.expand(batch)
        super().__init__(shape[: len(shape) - joint], shape[len(shape) - joint :], validate_args)

    @property
    def _whole(self) -> ComposeTransform:
        return ComposeTransform(self.transforms)

    @property
    def support(self) -> Any:
        last = self.transforms[-1].codomain if self.transforms else self.base_dist.support
        return constraints.independent(last, len(self.event_shape) - last.event_dim)

    def expand(self, batch_shape: Sizes, _instance: Any = None) -> Distribution:
        expanded: TransformedDistribution = self._copy(batch_shape)
        moved = self.base_dist.batch_shape[len(self.batch_shape) :]
        expanded.base_dist = self.base_dist.expand((*batch_shape, *moved), _instance)
        return expanded

    def sample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        with torch.no_grad():
            return self._whole(self.base_dist.sample(sample_shape))

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self._whole(self.base_dist.rsample(sample_shape))

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        total, joint = 0.0, len(self.event_shape)
        for transform in reversed(self.transforms):
            before = transform.inv(value)
            total = total - sum_last(
                transform.log_abs_det_jacobian(before, value), joint - transform.event_dim
            )
            value = before
        return total + sum_last(self.base_dist.log_prob(value), joint - len(self.base_dist.event_shape))

    def cdf(self, value: Any) -> Any:
        return self._oriented(self.base_dist.cdf(self._whole.inv(value)))

    def icdf(self, value: Any) -> Any:
        return self._whole(self.base_dist.icdf(self._oriented(value)))

    def _oriented(self, share: Any) -> Any:
        sign = self._whole.sign
        return sign * share + (1 - sign) / 2


@in_module("log_normal")
class LogNormal(TransformedDistribution):
    base_dist: Normal

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        super().__init__(Normal(loc, scale, validate_args), ExpTransform(), validate_args)

    @property
    def loc(self) -> Any:
        return self.base_dist.loc

    @property
    def scale(self) -> Any:
        return self.base_dist.scale

    @property
    def mean(self) -> Any:
        return (self.loc + self.scale**2 / 2).exp()

    @property
    def mode(self) -> Any:
        return (self.loc - self.scale**2).exp()

    @property
    def variance(self) -> Any:
        return (self.scale**2).expm1() * self.mean**2

    def entropy(self) -> Any:
        return self.base_dist.entropy() + self.loc
