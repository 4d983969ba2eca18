"""torch.nn.init."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

RENAMES = {
    "torch.nn.init.zeros_": jt.init.zero_,
    "torch.nn.init.ones_": jt.init.one_,
    "torch.nn.init.normal_": jt.init.gauss_,
    "torch.nn.init.xavier_normal_": jt.init.xavier_gauss_,
}


@rewrite("torch.nn.init.constant_")
def constant_(tensor: Any, val: float) -> Any:
    return jt.init.constant_(tensor, val)


@rewrite("torch.nn.init.uniform_")
def uniform_(tensor: Any, a: float = 0.0, b: float = 1.0) -> Any:
    return jt.init.uniform_(tensor, a, b)


@rewrite("torch.nn.init.orthogonal_")
def orthogonal_(tensor: Any, gain: float = 1.0) -> Any:
    rows, columns = tensor.shape[0], tensor.numel() // tensor.shape[0]
    q, r = jt.linalg.qr(jt.randn(max(rows, columns), max(rows, columns)))
    signs = (jt.diag(r) > 0).float32() * 2 - 1
    return tensor.assign(
        (gain * q * signs)[:rows, :columns].reshape(tensor.shape).cast(tensor.dtype).detach()
    )
