"""Trigonometric and special functions."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.adapters import rewrite

from .comparison import gt
from .elementwise import clamp
from .logic import where
from .promotion import promoted, strictly

RENAMES = {"torch.special.erf": jt.erf}


@rewrite("torch.sin")
def sin(input: Any) -> Any:
    return promoted(jt.sin, input, floating=True)


@rewrite("torch.digamma", "torch.Tensor.digamma")
def digamma(input: Any) -> Any:
    special = jt.isnan(input) | jt.isinf(input)  # on these, Jittor's gradient never returns
    result = strictly(jt.digamma.apply, where(special, 1, input).stop_fuse(), floating=True)
    return where(special, where(gt(input, 0), math.inf, math.nan), result)


class LogGamma(jt.Function):  # type: ignore[misc]
    """Jittor's own has no gradient."""

    def execute(self, x: Any) -> Any:
        self.x = x
        return jt.lgamma.apply(x)

    def grad(self, incoming: Any) -> Any:
        return incoming * digamma(self.x)


@rewrite("torch.lgamma", "torch.Tensor.lgamma")
def lgamma(input: Any) -> Any:
    return promoted(LogGamma.apply, input, floating=True)


@rewrite("torch.logit", "torch.Tensor.logit")
def logit(input: Any, eps: Any = None) -> Any:
    x = input if eps is None else clamp(input, eps, 1 - eps)
    return x.log() - (1 - x).log()
