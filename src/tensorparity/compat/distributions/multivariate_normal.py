"""The normal distribution of a vector."""

from __future__ import annotations

from typing import Any, ClassVar

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.distributions import constraints
from tensorparity.compat.distributions.continuous import LOG_ROOT_TWO_PI
from tensorparity.compat.distributions.distribution import (
    NO_SIZES,
    Distribution,
    Sizes,
    in_module,
    lazy_property,
)


def _factor(name: str, matrix: Any) -> Any:
    """The lower triangular root of the covariance."""
    if name == "scale_tril":
        return matrix
    try:
        return torch.linalg.cholesky(matrix if name == "covariance_matrix" else torch.linalg.inv(matrix))
    except RuntimeError as error:
        raise ValueError(f"{name} of MultivariateNormal must be positive definite: {error}") from None


@in_module("multivariate_normal")
class MultivariateNormal(Distribution):
    has_rsample = True
    _limits: ClassVar = dict(
        loc=constraints.real_vector,
        covariance_matrix=constraints.symmetric,
        precision_matrix=constraints.symmetric,
        scale_tril=constraints.lower_cholesky,
    )
    _support = constraints.real_vector

    def __init__(
        self,
        loc: Any,
        covariance_matrix: Any = None,
        precision_matrix: Any = None,
        scale_tril: Any = None,
        validate_args: bool | None = None,
    ) -> None:
        forms = dict(
            covariance_matrix=covariance_matrix, precision_matrix=precision_matrix, scale_tril=scale_tril
        )
        given = [(name, matrix) for name, matrix in forms.items() if matrix is not None]
        if len(given) != 1:
            raise ValueError("give exactly one of covariance_matrix, precision_matrix and scale_tril")
        name, matrix = given[0]
        if loc.ndim < 1 or matrix.ndim < 2:
            raise ValueError(f"loc needs at least one dimension, and {name} two")
        batch = torch.broadcast_shapes(loc.shape[:-1], matrix.shape[:-2])
        self.loc = loc.expand((*batch, -1))
        setattr(self, name, matrix.expand((*batch, -1, -1)))
        super().__init__(batch, loc.shape[-1:], validate_args)
        self._root = _factor(name, matrix)

    @lazy_property
    def scale_tril(self) -> Any:
        return self._for_the_batch(self._root)

    @lazy_property
    def covariance_matrix(self) -> Any:
        return self._for_the_batch(self._root @ self._root.mT)

    @lazy_property
    def precision_matrix(self) -> Any:
        return self._for_the_batch(self._inverse_root.mT @ self._inverse_root)

    @property
    def mean(self) -> Any:
        return self.loc

    @property
    def mode(self) -> Any:
        return self.loc

    @property
    def variance(self) -> Any:
        return (self._root**2).sum(-1).expand(self._extended_shape())

    def rsample(self, sample_shape: Sizes = NO_SIZES) -> Any:
        noise = torch.randn((*self._extended_shape(sample_shape), 1), dtype=self.loc.dtype)
        return self.loc + (self._root @ noise).squeeze(-1)

    def log_prob(self, value: Any) -> Any:
        self._validate_sample(value)
        return -self._squared_distance(value) / 2 - self._log_normaliser()

    def entropy(self) -> Any:
        return (self._log_normaliser() + self.event_shape[0] / 2).expand(self.batch_shape)

    @property
    def _inverse_root(self) -> Any:
        return torch.linalg.inv(self._root.tril())

    def _squared_distance(self, value: Any) -> Any:
        return ((self._inverse_root @ (value - self.loc).unsqueeze(-1)) ** 2).sum((-2, -1))

    def _log_normaliser(self) -> Any:
        return self._root.diagonal(0, -2, -1).log().sum(-1) + self.event_shape[0] * LOG_ROOT_TWO_PI

    def _for_the_batch(self, matrix: Any) -> Any:
        return matrix.expand((*self.batch_shape, -1, -1))
