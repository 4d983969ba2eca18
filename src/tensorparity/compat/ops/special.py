"""Error, gamma and Bessel functions, and functions of probabilities."""

from __future__ import annotations

import math
import operator

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.operands import Operand, pointwise, update
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.ops.promoting import (
    Formula,
    differentiated,
    export_in_place,
    in_double,
    real_only,
    tensor_only,
    unary,
    with_rules,
)

kernel = kernels("special")
_ERF_SLOPE = 2 / math.sqrt(math.pi)


def _of_reals(formula: Formula, input: Tensor) -> Tensor:
    real_only("this function", tensor_only(input))
    return in_double(formula, input)


@api("erf", "special.erf", method=True, inplace=True, out=True)
def erf(input: Tensor) -> Tensor:
    return unary(kernel.erf, input)


@api("erfc", "special.erfc", method=True, inplace=True, out=True)
def erfc(input: Tensor) -> Tensor:
    return _of_reals(differentiated(kernel.erfc, lambda g, x: g * (-x * x).exp() * -_ERF_SLOPE), input)


@api("erfinv", "special.erfinv", method=True, inplace=True, out=True)
def erfinv(input: Tensor) -> Tensor:
    return _of_reals(
        differentiated(kernel.erfinv, lambda g, x: g * erfinv(x).square().exp() / _ERF_SLOPE), input
    )


@api("special.erfcx", out=True)
def erfcx(input: Tensor) -> Tensor:
    def formula(x: Tensor) -> Tensor:
        near, far = x.clamp(max=25), x.clamp(min=25)
        step = 0.5 / (far * far)
        series = 1 - step * (1 - 3 * step * (1 - 5 * step * (1 - 7 * step * (1 - 9 * step))))
        return ((near * near).exp() * erfc(near)).where(x < 25, series / far * (_ERF_SLOPE / 2))

    return _of_reals(formula, input)


@api("special.ndtr", out=True)
def ndtr(input: Tensor) -> Tensor:
    return _of_reals(lambda x: erfc(x * -math.sqrt(0.5)) * 0.5, input)


@api("special.log_ndtr", out=True)
def log_ndtr(input: Tensor) -> Tensor:
    def formula(x: Tensor) -> Tensor:
        left, right = x.clamp(max=0), x.clamp(min=0)
        tail = (erfcx(left * -math.sqrt(0.5)) * 0.5).log() - left * left * 0.5
        return tail.where(x < 0, (-ndtr(-right)).log1p())

    return _of_reals(formula, input)


@api("lgamma", "special.gammaln", method=True, inplace=True, out=True)
def lgamma(input: Tensor) -> Tensor:
    return _of_reals(differentiated(kernel.lgamma, lambda g, x: g * digamma(x)), input)


@api("digamma", "special.digamma", "special.psi", method=True, inplace=True, out=True)
def digamma(input: Tensor) -> Tensor:
    def values(x: Tensor) -> Tensor:
        result: Tensor = pointwise(kernel.digamma, x)
        return result.where(x != 0, -1 / x)

    return _of_reals(with_rules(values, lambda g, x: g * polygamma(1, x)), input)


@api("polygamma", "special.polygamma", out=True)
def polygamma(n: int, input: Tensor) -> Tensor:
    if operator.index(n) < 0:
        raise RuntimeError(f"the order of polygamma cannot be negative, but is {n}")
    if n == 0:
        return digamma(input)

    def values(x: Tensor) -> Tensor:
        # The series is summed term by term from x on, so it must start from a finite number.
        result: Tensor = pointwise(kernel.polygamma, x.where(x.isfinite(), 1), n)
        return result.masked_fill(~x.isfinite(), math.nan).masked_fill(x == math.inf, 0)

    return _of_reals(with_rules(values, lambda g, x: g * polygamma(n + 1, x)), input)


@api("Tensor.polygamma")
def polygamma_method(self: Tensor, n: int) -> Tensor:
    return polygamma(n, self)


@api("Tensor.polygamma_")
def polygamma_(self: Tensor, n: int) -> Tensor:
    return update(self, polygamma(n, self))


@api("mvlgamma", "special.multigammaln", method=True, inplace=True, out=True)
def mvlgamma(input: Tensor, p: int) -> Tensor:
    if p < 1:
        raise RuntimeError(f"p must be 1 or more, not {p}")

    def formula(x: Tensor) -> Tensor:
        return sum((lgamma(x - at / 2) for at in range(1, p)), lgamma(x)) + p * (p - 1) / 4 * math.log(
            math.pi
        )

    return _of_reals(formula, input)


@api("special.i0e", out=True)
def i0e(input: Tensor) -> Tensor:
    return _of_reals(differentiated(kernel.i0e, lambda g, x: g * (i1e(x) - x.sign() * i0e(x))), input)


@api("special.i1e", out=True)
def i1e(input: Tensor) -> Tensor:
    def rule(gradient: Tensor, x: Tensor) -> Tensor:
        slope = i0e(x) - i1e(x) * (x.sign() + 1 / x.masked_fill(x == 0, 1))
        return gradient * slope.masked_fill(x == 0, 0.5)

    return _of_reals(differentiated(kernel.i1e, rule), input)


@api("i0", "special.i0", method=True, inplace=True, out=True)
def i0(input: Tensor) -> Tensor:
    return _of_reals(lambda x: i0e(x) * x.abs().exp(), input)


@api("special.i1", out=True)
def i1(input: Tensor) -> Tensor:
    return _of_reals(lambda x: i1e(x) * x.abs().exp(), input)


@api("logit", "special.logit", method=True, inplace=True, out=True)
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    def rule(gradient: Tensor, x: Tensor) -> Tensor:
        return (gradient / (x * (1 - x))).masked_fill((x < 0) | (x > 1), math.nan)

    log_odds = with_rules(lambda x: (x / (1 - x)).log(), rule)
    return _of_reals(lambda x: log_odds(x if eps is None or eps < 0 else x.clamp(eps, 1 - eps)), input)


def _times_logarithm(logarithm: Formula, shift: int, input: Operand, other: Operand) -> Tensor:
    """0 wherever the factor is. The logarithm is that of its argument plus `shift`."""
    formula = with_rules(
        lambda x, y: (x * logarithm(y)).masked_fill((x == 0) & ~y.isnan(), 0),
        lambda g, x, y: g * logarithm(y).masked_fill((x == 0) & (y <= -shift), 0),
        lambda g, x, y: g * x / (y + shift).masked_fill((x == 0) & (y == -shift), 1),
    )
    return in_double(formula, input, other)


@api("xlogy", "special.xlogy", method=True, inplace=True, out=True)
def xlogy(input: Operand, other: Operand) -> Tensor:
    return _times_logarithm(lambda y: y.log(), 0, input, other)


@api("special.xlog1py", out=True)
def xlog1py(input: Operand, other: Operand) -> Tensor:
    return _times_logarithm(lambda y: y.log1p(), 1, input, other)


@api("special.entr", out=True)
def entr(input: Tensor) -> Tensor:
    formula = with_rules(
        lambda x: (-xlogy(x, x)).masked_fill(x < 0, -math.inf), lambda g, x: -g * (x.log() + 1)
    )
    return _of_reals(formula, input)


def _log_of_sum(x: Tensor, y: Tensor) -> Tensor:
    gap = (x - y).masked_fill(x == y, 0).abs()  # two infinities have no difference
    return x.maximum(y) + (-gap).exp().log1p()


@api("logaddexp", method=True, out=True)
def logaddexp(input: Tensor, other: Tensor) -> Tensor:
    formula = with_rules(
        _log_of_sum, lambda g, x, y: g * (x - y).sigmoid(), lambda g, x, y: g * (y - x).sigmoid()
    )
    return in_double(formula, tensor_only(input), tensor_only(other))


@api("logaddexp2", method=True, out=True)
def logaddexp2(input: Tensor, other: Tensor) -> Tensor:
    scale = math.log(2)
    return in_double(
        lambda x, y: logaddexp(x * scale, y * scale) / scale, tensor_only(input), tensor_only(other)
    )


export_in_place("erf erfc i0 logit xlogy")
