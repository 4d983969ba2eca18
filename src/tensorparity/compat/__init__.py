"""PyTorch's API on Paddle and Jittor. It needs only NumPy and that framework. See docs/library.md."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.errors import NotSupported
from tensorparity.compat.core.framework import require_selected
from tensorparity.compat.loading import enable

__all__ = ["NotSupported", "enable", "from_native", "to_native"]


def to_native(tensor: Any) -> Any:
    """The framework's own tensor. Gradients flow through it."""
    require_selected()
    from tensorparity.compat.core import crossing

    return crossing.to_native(tensor)


def from_native(native: Any, shape: tuple[int, ...] | None = None) -> Any:
    """A `torch.Tensor` of the framework's own tensor. `shape=()` gives rank 0, which Jittor cannot hold."""
    require_selected()
    from tensorparity.compat.core import crossing

    return crossing.from_native(native, shape)
