"""The Kullback-Leibler divergence of two distributions of one kind."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.distributions.continuous import Exponential, Laplace, Normal, Uniform
from tensorparity.compat.distributions.discrete import Bernoulli, Categorical, OneHotCategorical
from tensorparity.compat.distributions.distribution import Distribution, Independent, sum_last
from tensorparity.compat.distributions.gamma import Beta, Dirichlet, Gamma, log_beta, mean_logarithms
from tensorparity.compat.distributions.multivariate_normal import MultivariateNormal
from tensorparity.compat.distributions.transformed import TransformedDistribution

Formula = Callable[[Any, Any], Any]
_FORMULAS: dict[tuple[type, type], Formula] = {}


@export("distributions.register_kl", "distributions.kl.register_kl")
def register_kl(type_p: type, type_q: type) -> Callable[[Formula], Formula]:
    if not all(isinstance(kind, type) and issubclass(kind, Distribution) for kind in (type_p, type_q)):
        raise TypeError(f"register_kl takes two classes of distributions, not {type_p} and {type_q}")

    def register(formula: Formula) -> Formula:
        _FORMULAS[type_p, type_q] = formula
        return formula

    return register


@export("distributions.kl_divergence", "distributions.kl.kl_divergence")
def kl_divergence(p: Distribution, q: Distribution) -> Any:
    for first in type(p).__mro__:
        for second in type(q).__mro__:
            if formula := _FORMULAS.get((first, second)):
                return formula(p, q)
    raise not_supported(f"torch.distributions.kl_divergence({type(p).__name__}, {type(q).__name__})")


def _weighted(p: Any, q: Any, log_ratio: Any) -> Any:
    """An outcome that `p` never gives counts for nothing, and one that only `q` never gives is infinite."""
    possible = p != 0
    return (p * log_ratio.masked_fill(~possible | (q == 0), 0)).masked_fill(possible & (q == 0), math.inf)


@register_kl(Normal, Normal)
def _of_normals(p: Normal, q: Normal) -> Any:
    ratio = p.scale / q.scale
    return (ratio**2 + ((p.loc - q.loc) / q.scale) ** 2 - 1) / 2 - ratio.log()


@register_kl(Laplace, Laplace)
def _of_laplaces(p: Laplace, q: Laplace) -> Any:
    ratio, distance = p.scale / q.scale, (p.loc - q.loc).abs()
    return ratio * (-distance / p.scale).exp() + distance / q.scale - ratio.log() - 1


@register_kl(Uniform, Uniform)
def _of_uniforms(p: Uniform, q: Uniform) -> Any:
    return (q.entropy() - p.entropy()).masked_fill((q.low > p.low) | (q.high < p.high), math.inf)


@register_kl(Exponential, Exponential)
def _of_exponentials(p: Exponential, q: Exponential) -> Any:
    ratio = q.rate / p.rate
    return ratio - ratio.log() - 1


@register_kl(Categorical, Categorical)
@register_kl(OneHotCategorical, OneHotCategorical)
def _of_classes(p: Categorical, q: Categorical) -> Any:
    return _weighted(p.probs, q.probs, p.logits - q.logits).sum(-1)


@register_kl(Bernoulli, Bernoulli)
def _of_bernoullis(p: Bernoulli, q: Bernoulli) -> Any:
    log_share = torch.nn.functional.logsigmoid
    ones = _weighted(p.probs, q.probs, log_share(p.logits) - log_share(q.logits))
    return ones + _weighted(1 - p.probs, 1 - q.probs, log_share(-p.logits) - log_share(-q.logits))


@register_kl(Gamma, Gamma)
def _of_gammas(p: Gamma, q: Gamma) -> Any:
    a, b, ratio = p.concentration, q.concentration, q.rate / p.rate
    return (a - b) * a.digamma() - a.lgamma() + b.lgamma() - b * ratio.log() + a * (ratio - 1)


@register_kl(Dirichlet, Dirichlet)
def _of_dirichlets(p: Dirichlet, q: Dirichlet) -> Any:
    a, b = p.concentration, q.concentration
    return log_beta(b) - log_beta(a) + ((a - b) * mean_logarithms(a)).sum(-1)


@register_kl(Beta, Beta)
def _of_betas(p: Beta, q: Beta) -> Any:
    return _of_dirichlets(p._dirichlet, q._dirichlet)


@register_kl(MultivariateNormal, MultivariateNormal)
def _of_normal_vectors(p: MultivariateNormal, q: MultivariateNormal) -> Any:
    if p.event_shape != q.event_shape:
        raise ValueError(f"vectors of {p.event_shape[0]} and {q.event_shape[0]} elements have no divergence")
    trace = ((q._inverse_root @ p._root) ** 2).sum((-2, -1))
    spread = (trace + q._squared_distance(p.loc) - p.event_shape[0]) / 2
    return spread + q._log_normaliser() - p._log_normaliser()


@register_kl(Independent, Independent)
def _of_independents(p: Independent, q: Independent) -> Any:
    if p.reinterpreted_batch_ndims != q.reinterpreted_batch_ndims:
        raise NotImplementedError("the two distributions reinterpret different numbers of dimensions")
    return sum_last(kl_divergence(p.base_dist, q.base_dist), p.reinterpreted_batch_ndims)


@register_kl(TransformedDistribution, TransformedDistribution)
def _of_transformed(p: TransformedDistribution, q: TransformedDistribution) -> Any:
    if p.transforms != q.transforms or p.event_shape != q.event_shape:
        raise NotImplementedError("the two distributions have different transforms or event shapes")
    moved = len(p.event_shape) - len(p.base_dist.event_shape)
    return sum_last(kl_divergence(p.base_dist, q.base_dist), moved)
