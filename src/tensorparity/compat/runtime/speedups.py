"""What only speeds PyTorch up or helps to debug it. It does nothing here, as docs/library.md says."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable
from typing import Any, Final

from tensorparity.compat.core.registry import export_value
from tensorparity.compat.nn.module import Module


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _always(value: Any) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


def _unchanged(target: Any = None, *args: Any, **kwargs: Any) -> Any:
    """A decorator, with or without options."""
    if target is None:
        target = next((kwargs[name] for name in ("model", "obj", "fn", "func") if name in kwargs), None)
    return target if callable(target) else _unchanged


class _Idle(contextlib.ContextDecorator):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    __enter__ = __exit__ = _nothing


_STAND_INS: list[tuple[Any, str]] = [
    (_unchanged, "compile compiler.compile compiler.disable compiler.allow_in_graph _dynamo.disable"),
    (_unchanged, "jit.script jit.trace jit.script_method jit.script_if_tracing jit.ignore jit.unused"),
    (_unchanged, "jit.export jit.interface fx.wrap"),
    (_unchanged, "amp.custom_fwd amp.custom_bwd cuda.amp.custom_fwd cuda.amp.custom_bwd"),
    (_nothing, "backends.cuda.enable_flash_sdp backends.cuda.enable_mem_efficient_sdp"),
    (_nothing, "backends.cuda.enable_math_sdp cuda.synchronize"),
    (_Idle, "nn.attention.sdpa_kernel"),
    (
        enum.Enum("SDPBackend", "MATH FLASH_ATTENTION EFFICIENT_ATTENTION CUDNN_ATTENTION"),
        "nn.attention.SDPBackend",
    ),
    (type("ScriptModule", (Module,), {}), "jit.ScriptModule"),
    (_nothing, "set_num_threads set_num_interop_threads set_float32_matmul_precision"),
    (_nothing, "use_deterministic_algorithms cuda.empty_cache multiprocessing.set_sharing_strategy"),
    (_Idle, "autograd.set_detect_anomaly autograd.detect_anomaly backends.cudnn.flags"),
    (_Idle, "autograd.profiler.record_function profiler.record_function backends.cuda.sdp_kernel"),
    (_always(False), "jit.is_scripting jit.is_tracing compiler.is_compiling onnx.is_in_onnx_export"),
    (_always(False), "backends.mps.is_available backends.mps.is_built backends.cudnn.is_available"),
    (_always(False), "distributed.is_available distributed.is_initialized"),
    (_always(None), "backends.cudnn.version"),
    (False, "backends.cudnn.benchmark backends.cudnn.deterministic backends.cudnn.allow_tf32"),
    (False, "backends.cuda.matmul.allow_tf32"),
    (True, "backends.cudnn.enabled"),
    (Final, "jit.Final"),
    (lambda the_type, the_value: the_value, "jit.annotate"),
]
for _value, _names in _STAND_INS:
    export_value(_value, *_names.split())
