"""NumPy arrays in and out."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite


@rewrite("torch.from_numpy")
def from_numpy(ndarray: Any) -> Any:
    if ndarray.flags.c_contiguous and ndarray.ndim and ndarray.size:  # no other array can be shared
        return jt.reuse_np_array(ndarray).stop_grad()
    return jt.array(ndarray, str(ndarray.dtype)).stop_grad()
