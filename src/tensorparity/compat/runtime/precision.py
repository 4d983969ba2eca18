"""Mixed precision: `autocast`, and the scaling of a loss whose gradients would underflow."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.autocasting import ACTIVE
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export, export_value
from tensorparity.compat.core.tensor import Tensor, recording

_USUAL = {"cpu": dtypes.bfloat16, "cuda": dtypes.float16}


def _is_present(device: str) -> bool:
    """As in PyTorch, a script may ask for mixed precision on a card that is not there."""
    if device not in _USUAL:
        raise not_supported(f"mixed precision on {device!r}")
    return device == "cpu" or bool(torch.cuda.is_available())


@export("autocast", "amp.autocast")
class autocast(contextlib.ContextDecorator):
    def __init__(
        self, device_type: str, dtype: Any = None, enabled: bool = True, cache_enabled: bool | None = None
    ) -> None:
        del cache_enabled  # the cache changes no result
        self.device, self.dtype = device_type, dtype or get_autocast_dtype(device_type)
        self.enabled = enabled and _is_present(device_type) and self.dtype in _USUAL.values()
        self._before: list[dict[str, dtypes.dtype]] = []

    def __enter__(self) -> autocast:
        self._before.append(dict(ACTIVE))
        ACTIVE.pop(self.device, None)
        ACTIVE.update({self.device: self.dtype} if self.enabled else {})
        return self

    def __exit__(self, *error: object) -> None:
        ACTIVE.clear()
        ACTIVE.update(self._before.pop())


@export("cuda.amp.autocast")
def cuda_autocast(enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> autocast:
    return autocast("cuda", dtype, enabled, cache_enabled)


@export("is_autocast_enabled")
def is_autocast_enabled(device_type: str = "cuda") -> bool:
    return device_type in ACTIVE


@export("get_autocast_dtype")
def get_autocast_dtype(device_type: str) -> dtypes.dtype:
    return ACTIVE.get(device_type) or _USUAL.get(device_type, dtypes.float16)


@export("amp.GradScaler", "GradScaler")
class GradScaler:
    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 65536.0,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        self._enabled = enabled and _is_present(device)
        self._state: dict[str, Any] = {
            "scale": init_scale,
            "growth_factor": growth_factor,
            "backoff_factor": backoff_factor,
            "growth_interval": growth_interval,
            "_growth_tracker": 0,
        }
        self._is_finite: dict[int, bool] = {}  # by optimizer, once its gradients are unscaled

    def scale(self, outputs: Any) -> Any:
        if not self._enabled:
            return outputs
        if not isinstance(outputs, Tensor):
            return type(outputs)(map(self.scale, outputs))
        return outputs * torch.tensor(self.get_scale(), dtype=dtypes.float32, device=outputs.device)

    def unscale_(self, optimizer: Any) -> None:
        if not self._enabled:
            return
        if id(optimizer) in self._is_finite:
            raise RuntimeError("unscale_() was already called on this optimizer since the last update()")
        weights = [weight for group in optimizer.param_groups for weight in group["params"]]
        with recording(False):
            gradients = [w.grad.div_(self.get_scale()) for w in weights if w.grad is not None]
            checks = [gradient.isfinite().all() for gradient in gradients]
        self._is_finite[id(optimizer)] = not checks or bool(torch.stack(checks).all())

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        """A step whose gradients overflowed is left out."""
        if id(optimizer) not in self._is_finite:
            self.unscale_(optimizer)
        return optimizer.step(*args, **kwargs) if self._is_finite.get(id(optimizer), True) else None

    def update(self, new_scale: float | None = None) -> None:
        state, is_finite = self._state, all(self._is_finite.values())
        self._is_finite.clear()
        if new_scale is not None:
            state["scale"] = float(new_scale)
            return
        state["_growth_tracker"] = state["_growth_tracker"] + 1 if is_finite else 0
        if not is_finite:
            state["scale"] *= state["backoff_factor"]
        elif state["_growth_tracker"] == state["growth_interval"]:
            state.update(scale=state["scale"] * state["growth_factor"], _growth_tracker=0)

    def get_scale(self) -> float:
        return float(self._state["scale"]) if self._enabled else 1.0

    def is_enabled(self) -> bool:
        return self._enabled

    def state_dict(self) -> dict[str, Any]:
        return dict(self._state) if self._enabled else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if self._enabled:
            self._state = {key: state_dict[key] for key in self._state}


export_value(functools.partial(GradScaler, "cuda"), "cuda.amp.GradScaler")
