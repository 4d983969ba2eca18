"""Distributions over a few outcomes, given by probabilities or by logits."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.distributions import constraints
from tensorparity.compat.distributions.distribution import (
    NO_SIZES,
    Distribution,
    Sizes,
    broadcast_all,
    in_module,
    lazy_property,
)


@export("distributions.utils.clamp_probs")
def clamp_probs(probs: Any) -> Any:
    eps = torch.finfo(probs.dtype).eps
    return probs.clamp(eps, 1 - eps)


@export("distributions.utils.probs_to_logits")
def probs_to_logits(probs: Any, is_binary: bool = False) -> Any:
    inside = clamp_probs(probs)
    return inside.log() - torch.log1p(-inside) if is_binary else inside.log()


@export("distributions.utils.logits_to_probs")
def logits_to_probs(logits: Any, is_binary: bool = False) -> Any:
    return logits.sigmoid() if is_binary else logits.softmax(-1)


def _the_one_given(probs: Any, logits: Any) -> Any:
    if (probs is None) == (logits is None):
        raise ValueError("give either probs or logits, and not both")
    return logits if probs is None else probs


class _Outcomes(Distribution):
    has_enumerate_support = True
    _is_binary = False

    @lazy_property
    def probs(self) -> Any:
        return logits_to_probs(self.logits, self._is_binary)

    @lazy_property
    def logits(self) -> Any:
        return probs_to_logits(self.probs, self._is_binary)

    @property
    def _param(self) -> Any:
        return self.logits if "logits" in vars(self) else self.probs

    @property
    def param_shape(self) -> Any:
        return self._param.shape


@in_module("bernoulli")
class Bernoulli(_Outcomes):
    _is_binary = True
    _limits: ClassVar = dict(probs=constraints.unit_interval, logits=constraints.real)
    _support = constraints.boolean

    def __init__(self, probs: Any = None, logits: Any = None, validate_args: bool | None = None) -> None:
        (given,) = broadcast_all(_the_one_given(probs, logits))
        setattr(self, "logits" if probs is None else "probs", given)
        super().__init__(given.shape, validate_args=validate_args)

    @property
    def mean(self) -> Any:
        return self.probs

    @property
    def mode(self) -> Any:
        return (self.probs > 0.5).to(self.probs.dtype).masked_fill(self.probs == 0.5, math.nan)

    @property
    def variance(self) -> Any:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        dtype = self.probs.dtype
        return (torch.rand(self._extended_shape(sample_shape), dtype=dtype) < self.probs).to(dtype)

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return -self._cross_entropy(value)

    def entropy(self) -> Any:
        return self._cross_entropy(self.probs)

    def _cross_entropy(self, target: Any) -> Any:
        pair = broadcast_all(self.logits, target)
        return torch.nn.functional.binary_cross_entropy_with_logits(*pair, reduction="none")

    def _all_values(self) -> Any:
        return torch.arange(2, dtype=self._param.dtype)


class _Classes(_Outcomes):
    _limits: ClassVar = dict(probs=constraints.simplex, logits=constraints.real_vector)
    _is_one_hot = False

    def __init__(self, probs: Any = None, logits: Any = None, validate_args: bool | None = None) -> None:
        given = _the_one_given(probs, logits)
        if given.ndim == 0:
            raise ValueError("probs and logits need at least one dimension")
        if probs is None:
            self.logits = logits.log_softmax(-1)
        else:
            self.probs = probs / probs.sum(-1, keepdim=True)
        self._num_events = given.shape[-1]
        super().__init__(given.shape[:-1], given.shape[-1:] if self._is_one_hot else (), validate_args)

    def entropy(self) -> Any:
        return -(self.probs * self.logits.masked_fill(self.probs == 0, 0)).sum(-1)

    def _draw(self, sample_shape: Sizes) -> Any:
        rows = self.probs.detach().reshape(-1, self._num_events)
        return (
            torch.multinomial(rows, math.prod(sample_shape), True)
            .t()
            .reshape((*sample_shape, *self.batch_shape))
        )

    def _logit_of(self, index: Any) -> Any:
        shape = torch.broadcast_shapes(index.shape, self.batch_shape)
        return self.logits.expand((*shape, -1)).gather(-1, index.expand(shape).unsqueeze(-1)).squeeze(-1)


@in_module("categorical")
class Categorical(_Classes):
    @property
    def support(self) -> Any:
        return constraints.integer_interval(0, self._num_events - 1)

    @property
    def mean(self) -> Any:
        return torch.full(self.batch_shape, math.nan, dtype=self._param.dtype)

    @property
    def variance(self) -> Any:
        return self.mean

    @property
    def mode(self) -> Any:
        return self.probs.argmax(-1)

    def sample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self._draw(sample_shape)

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return self._logit_of(value.long())

    def _all_values(self) -> Any:
        return torch.arange(self._num_events)


@in_module("one_hot_categorical")
class OneHotCategorical(_Classes):
    _is_one_hot = True
    _support = constraints.one_hot

    @property
    def mean(self) -> Any:
        return self.probs

    @property
    def variance(self) -> Any:
        return self.probs * (1 - self.probs)

    @property
    def mode(self) -> Any:
        return self._one_hot(self.probs.argmax(-1))

    def sample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self._one_hot(self._draw(sample_shape))

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return self._logit_of(value.argmax(-1))

    def _one_hot(self, index: Any) -> Any:
        return torch.nn.functional.one_hot(index, self._num_events).to(self._param.dtype)

    def _all_values(self) -> Any:
        return torch.eye(self._num_events, dtype=self._param.dtype)


@in_module("one_hot_categorical")
class OneHotCategoricalStraightThrough(OneHotCategorical):
    has_rsample = True

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.sample(sample_shape) + (self.probs - self.probs.detach())
