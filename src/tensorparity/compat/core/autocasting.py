"""The dtype in which each function runs under `autocast`. The lists are those of PyTorch's manual."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.operands import cast
from tensorparity.compat.core.tensor import Tensor

ACTIVE: dict[str, dtypes.dtype] = {}  # the low precision of each kind of device on which it is on

_PRODUCTS = """
    matmul __matmul__ __rmatmul__ mm bmm addmm addbmm baddbmm linear vecdot prelu conv1d conv2d conv3d
    conv_transpose1d conv_transpose2d conv_transpose3d scaled_dot_product_attention einsum tensordot
    inner multi_dot
"""
_LOSSES = """
    binary_cross_entropy_with_logits cosine_embedding_loss cross_entropy hinge_embedding_loss huber_loss
    kl_div l1_loss margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss nll_loss
    poisson_nll_loss smooth_l1_loss soft_margin_loss triplet_margin_loss cdist prod
"""
_NARROW = {"cpu": _PRODUCTS, "cuda": _PRODUCTS + "addmv addr mv"}
_SINGLE = {
    "cpu": _LOSSES
    + """
    binary_cross_entropy ctc_loss adaptive_avg_pool3d adaptive_max_pool3d avg_pool3d max_pool3d
    max_unpool2d max_unpool3d grid_sample cholesky cholesky_ex cholesky_inverse cholesky_solve cond eig
    eigh eigvals eigvalsh inv inverse lstsq lu_solve matrix_rank pinverse qr solve svd svdvals tensorinv
    triangular_solve trace polar quantile nanquantile stft view_as_complex fft fft2 fftn ifft ifft2
    ifftn rfft rfft2 rfftn irfft irfft2 irfftn hfft ihfft
""",
    "cuda": _LOSSES
    + """
    acos asin cosh sinh tan erfinv exp expm1 log log10 log1p log2 pow __pow__ __rpow__ reciprocal rsqrt
    softplus softmax softmin log_softmax logsumexp sum cumsum cumprod norm vector_norm matrix_norm
    normalize renorm dist pdist cosine_similarity layer_norm group_norm rms_norm interpolate
""",
}
_WIDEST = {
    "cpu": "index_copy",
    "cuda": "addcdiv addcmul atan2 bilinear cross dot vdot grid_sample index_put scatter_add",
}
MADE_OF_OTHERS = ("multi_head_attention_forward",)  # in PyTorch too


def _floats(value: Any) -> Iterator[Tensor]:
    """Autocast leaves float64 alone."""
    if type(value) in (list, tuple):
        for item in value:
            yield from _floats(item)
    elif isinstance(value, Tensor) and value._dtype.is_floating_point and value._dtype is not dtypes.float64:
        yield value


def _in_dtype(value: Any, dtype: dtypes.dtype) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_in_dtype(item, dtype) for item in value)
    return cast(value, dtype) if any(True for _ in _floats(value)) else value


@functools.cache
def _rule(name: str, device: str) -> dict[str, str] | None:
    return next((rule for rule in (_NARROW, _SINGLE, _WIDEST) if name in rule[device].split()), None)


def _dtype_for(name: str, tensors: Sequence[Tensor]) -> dtypes.dtype | None:
    device = tensors[0].device.type if tensors else ""
    if device not in ACTIVE or (rule := _rule(name, device)) is None:
        return None
    if rule is _WIDEST:
        return functools.reduce(dtypes.promote_types, [tensor._dtype for tensor in tensors])
    return ACTIVE[device] if rule is _NARROW else dtypes.float32


def run(function: Callable[..., Any], name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """The calls inside a function are no concern of autocast, whatever the library has built it from."""
    name = name.rpartition(".")[2]
    dtype = None if "out" in kwargs else _dtype_for(name, list(_floats([*args, *kwargs.values()])))
    suspended = {device: ACTIVE.pop(device) for device in list(ACTIVE)}
    try:
        if dtype is not None:
            args, kwargs = _in_dtype(args, dtype), {key: _in_dtype(one, dtype) for key, one in kwargs.items()}
        return function(*args, **kwargs)
    finally:
        ACTIVE.update(suspended)
