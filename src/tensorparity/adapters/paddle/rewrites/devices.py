"""Devices."""

from __future__ import annotations

import contextlib
from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.cuda.device")
def cuda_device(device: Any) -> Any:
    """Not paddle.CUDAPlace, which is no context manager."""
    selects_nothing = isinstance(device, int) and device < 0
    return contextlib.nullcontext() if selects_nothing else paddle.cuda.device(device)
