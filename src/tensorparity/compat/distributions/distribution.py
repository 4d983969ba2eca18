"""The base class of distributions, and what they all share."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from tensorparity.compat.core.basics import Size
from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.distributions import constraints

Class = TypeVar("Class", bound=type)
Sizes = Sequence[int]
NO_SIZES = Size()


def in_module(module: str) -> Callable[[Class], Class]:
    """Exports a class from `torch.distributions`, and from that module of it."""
    return lambda made: export(f"distributions.{made.__name__}", f"distributions.{module}.{made.__name__}")(
        made
    )


@export("distributions.utils.lazy_property")
def lazy_property(wrapped: Callable[[Any], Any]) -> Any:
    """It is kept once computed, so it must carry a gradient even if it is first read under `no_grad`."""

    @functools.wraps(wrapped)
    def tracked(self: Any) -> Any:
        with torch.enable_grad():
            return wrapped(self)

    return functools.cached_property(tracked)


@export("distributions.utils.broadcast_all")
def broadcast_all(*values: Any) -> tuple[Tensor, ...]:
    if not all(isinstance(value, Tensor | numbers.Number) for value in values):
        raise ValueError("the parameters of a distribution must be tensors or numbers")
    dtype = next((value.dtype for value in values if isinstance(value, Tensor)), torch.get_default_dtype())
    tensors = [value if isinstance(value, Tensor) else torch.tensor(value, dtype=dtype) for value in values]
    return tuple(torch.broadcast_tensors(*tensors))


def sum_last(value: Any, count: int) -> Any:
    return value.flatten(-count).sum(-1) if count else value


@in_module("distribution")
class Distribution:
    has_rsample = False
    has_enumerate_support = False
    _validate_args = __debug__
    _limits: ClassVar[Mapping[str, constraints.Constraint]] = {}
    _support: Any = None

    def __init__(
        self, batch_shape: Sizes = NO_SIZES, event_shape: Sizes = NO_SIZES, validate_args: bool | None = None
    ) -> None:
        self._batch_shape, self._event_shape = Size(batch_shape), Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args
        for name, constraint in self.arg_constraints.items() if self._validate_args else ():
            if name in vars(self):
                self._require(constraint, getattr(self, name), f"the parameter {name}")

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        if value not in (True, False):
            raise ValueError(f"validate_args is True or False, not {value!r}")
        Distribution._validate_args = value

    @property
    def batch_shape(self) -> Size:
        return self._batch_shape

    @property
    def event_shape(self) -> Size:
        return self._event_shape

    @property
    def arg_constraints(self) -> Mapping[str, constraints.Constraint]:
        return self._limits

    @property
    def support(self) -> Any:
        return self._support

    @property
    def mean(self) -> Any:
        raise self._undefined("mean")

    @property
    def mode(self) -> Any:
        raise self._undefined("mode")

    @property
    def variance(self) -> Any:
        raise self._undefined("variance")

    @property
    def stddev(self) -> Any:
        return self.variance.sqrt()

    def expand(self, batch_shape: Sizes, _instance: Any = None) -> Distribution:
        refuse("torch.distributions.Distribution.expand", _instance=_instance)
        given = {name: limit for name, limit in self.arg_constraints.items() if name in vars(self)}
        if not given:
            raise self._undefined("expand")
        expanded = self._copy(batch_shape)
        for name, limit in given.items():
            value = getattr(self, name)
            setattr(
                expanded, name, value.expand((*batch_shape, *value.shape[value.ndim - limit.event_dim :]))
            )
        return expanded

    def sample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        with torch.no_grad():
            return self.rsample(sample_shape)

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        raise self._undefined(f"rsample({tuple(sample_shape)})")

    def log_prob(self, value: Any) -> Any:
        raise self._undefined("log_prob")

    def cdf(self, value: Any) -> Any:
        raise self._undefined("cdf")

    def icdf(self, value: Any) -> Any:
        raise self._undefined("icdf")

    def entropy(self) -> Any:
        raise self._undefined("entropy")

    def enumerate_support(self, expand: bool = True) -> Any:
        values = self._all_values()
        values = values.reshape((len(values), *[1] * len(self.batch_shape), *self.event_shape))
        return values.expand(self._extended_shape((len(values),))) if expand else values

    def perplexity(self) -> Any:
        return self.entropy().exp()

    def __repr__(self) -> str:
        given = {name: vars(self)[name] for name in self.arg_constraints if name in vars(self)}
        shown = [f"{name}: {value if value.numel() == 1 else value.size()}" for name, value in given.items()]
        return f"{type(self).__name__}({', '.join(shown)})"

    def _all_values(self) -> Any:
        raise self._undefined("enumerate_support")

    def _copy(self, batch_shape: Sizes) -> Any:
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _batch_shape=Size(batch_shape))
        return copy

    def _extended_shape(self, sample_shape: Sizes = NO_SIZES) -> Size:
        return Size((*sample_shape, *self.batch_shape, *self.event_shape))

    def _validate_sample(self, value: Any) -> None:
        if not self._validate_args:
            return
        if not isinstance(value, Tensor):
            raise ValueError(f"the value must be a tensor, not {type(value).__name__}")
        whole = self._extended_shape()
        pairs = zip(reversed(value.shape), reversed(whole), strict=False)
        event = value.shape[max(value.ndim - len(self.event_shape), 0) :]
        if event != self.event_shape or any(a != b and 1 not in (a, b) for a, b in pairs):
            raise ValueError(f"a value of shape {list(value.shape)} does not fit samples of {list(whole)}")
        if self.support is not None:
            self._require(self.support, value, "the value")

    def _require(self, constraint: constraints.Constraint, value: Tensor, what: str) -> None:
        if not constraint.check(value.detach()).all():
            raise ValueError(f"{what} of {type(self).__name__} must be {constraint}, but is {value}")

    def _undefined(self, what: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} does not define {what}")


@in_module("independent")
class Independent(Distribution):
    def __init__(
        self,
        base_distribution: Distribution,
        reinterpreted_batch_ndims: int,
        validate_args: bool | None = None,
    ) -> None:
        kept = len(base_distribution.batch_shape) - reinterpreted_batch_ndims
        if kept < 0:
            raise ValueError(
                f"the batch has fewer than {reinterpreted_batch_ndims} dimensions to reinterpret"
            )
        self.base_dist, self.reinterpreted_batch_ndims = base_distribution, reinterpreted_batch_ndims
        self.has_rsample = base_distribution.has_rsample
        shape = base_distribution._extended_shape()
        super().__init__(shape[:kept], shape[kept:], validate_args)

    @property
    def support(self) -> Any:
        return constraints.independent(self.base_dist.support, self.reinterpreted_batch_ndims)

    @property
    def mean(self) -> Any:
        return self.base_dist.mean

    @property
    def mode(self) -> Any:
        return self.base_dist.mode

    @property
    def variance(self) -> Any:
        return self.base_dist.variance

    def expand(self, batch_shape: Sizes, _instance: Any = None) -> Distribution:
        expanded: Independent = self._copy(batch_shape)
        moved = self.event_shape[: self.reinterpreted_batch_ndims]
        expanded.base_dist = self.base_dist.expand((*batch_shape, *moved), _instance)
        return expanded

    def sample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value: Any) -> Any:
        return sum_last(self.base_dist.log_prob(value), self.reinterpreted_batch_ndims)

    def entropy(self) -> Any:
        return sum_last(self.base_dist.entropy(), self.reinterpreted_batch_ndims)

    def __repr__(self) -> str:
        return f"Independent({self.base_dist}, {self.reinterpreted_batch_ndims})"
