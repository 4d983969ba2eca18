"""Making tensors."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite


def default_dtype(data: Any) -> str:
    """What PyTorch makes of an array, a Python number or nested lists of them."""
    if hasattr(data, "dtype"):
        return str(data.dtype)
    if not isinstance(data, (list, tuple, range)):
        return {bool: "bool", int: "int64", float: "float32"}[type(data)]
    found = {default_dtype(item) for item in data}
    return max(found, key=lambda name: ("float" in name, "int" in name, name), default="float32")


@rewrite("torch.tensor")
def tensor(data: Any, dtype: Any = None, requires_grad: bool = False) -> Any:
    if isinstance(data, jt.Var):
        data = data.clone()
    result = jt.array(data, dtype or default_dtype(data))  # with no dtype, 64 bits become 32
    return result.start_grad() if requires_grad else result.stop_grad()
