"""What rewrites of several families share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle


def widened(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run in float32 or int32 the dtypes that have no kernel, and cast the result back."""
    wider = dict.fromkeys([paddle.float16, paddle.bfloat16], paddle.float32)
    wider |= dict.fromkeys([paddle.uint8, paddle.int8], paddle.int32)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        dtypes = [a.dtype for a in args if isinstance(a, paddle.Tensor)]
        if not dtypes or dtypes[0] not in wider or any(d != dtypes[0] for d in dtypes):
            return function(*args, **kwargs)
        result = function(
            *[a.astype(wider[a.dtype]) if isinstance(a, paddle.Tensor) else a for a in args], **kwargs
        )
        return result.astype(dtypes[0]) if result.dtype == wider[dtypes[0]] else result

    return call
