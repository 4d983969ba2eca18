"""Mixed precision, which the library lacks. A script may switch it off, or ask for it on an absent card."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export, export_value


def _require_off(name: str, device: str, enabled: bool) -> None:
    if enabled and (device != "cuda" or torch.cuda.is_available()):
        raise not_supported(f"mixed precision (torch.amp.{name} on {device})", "pass enabled=False")


@export("autocast", "amp.autocast")
class autocast(contextlib.ContextDecorator):
    def __init__(
        self, device_type: str, dtype: Any = None, enabled: bool = True, cache_enabled: bool | None = None
    ) -> None:
        del dtype, cache_enabled  # they matter only where it is on
        _require_off("autocast", device_type, enabled)

    def __enter__(self) -> autocast:
        return self

    def __exit__(self, *error: object) -> None:
        pass


@export("cuda.amp.autocast")
def cuda_autocast(enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> autocast:
    return autocast("cuda", dtype, enabled, cache_enabled)


@export("is_autocast_enabled")
def is_autocast_enabled(device_type: str = "cuda") -> bool:
    del device_type
    return False


@export("amp.GradScaler", "GradScaler")
class GradScaler:
    """As PyTorch's when that is switched off."""

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 65536.0,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        del init_scale, growth_factor, backoff_factor, growth_interval
        _require_off("GradScaler", device, enabled)

    def scale(self, outputs: Any) -> Any:
        return outputs

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        return optimizer.step(*args, **kwargs)

    def unscale_(self, optimizer: Any) -> None:
        pass

    def update(self, new_scale: float | None = None) -> None:
        pass

    def get_scale(self) -> float:
        return 1.0

    def is_enabled(self) -> bool:
        return False

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        pass


export_value(functools.partial(GradScaler, "cuda"), "cuda.amp.GradScaler")
