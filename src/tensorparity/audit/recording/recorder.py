"""Sees each call of a running PyTorch program, and writes a sample of them down as small programs."""

from __future__ import annotations

import contextlib
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from tensorparity.audit.recording import spelling
from tensorparity.audit.recording.expressions import Unreplayable, WrittenArguments, snapshot
from tensorparity.audit.recording.store import Site, Store, snapshots

_TORCH = os.path.dirname(torch.__file__) + os.sep
_OURS = str(Path(__file__).parents[2]) + os.sep
# Frames of these files only pass a call on.
_PASSING = ("overrides.py", "_tensor.py", "functional.py", "_jit_internal.py", "init.py", "_device.py")
_BOOKKEEPING = frozenset(
    "dtype device layout grad_fn requires_grad data_ptr untyped_storage stride storage_offset element_size "
    "get_device names cpu cuda pin_memory __repr__ __format__ __hash__ __deepcopy__ __reduce_ex__ __array__ "
    "__array_wrap__ __index__ __iter__ __setstate__ __dir__ __dlpack__".split()
)
_AUTOGRAD = frozenset("backward grad requires_grad_ retain_grad register_hook".split())
_FORM_ONLY = frozenset("shape size dim ndim numel nelement __len__".split())
_UNINITIALISED = frozenset("empty empty_like new_empty empty_strided".split())
_RECURRENT_KERNELS = frozenset("lstm gru rnn_tanh rnn_relu".split())
_SAVE_SECONDS = 2.0


class EnoughCalls(BaseException):
    """Not an Exception, so that a training loop's own handlers let it through."""


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, store: Store, max_calls: int | None = None, whole_layers: bool = True) -> None:
        super().__init__()
        self.whole_layers = whole_layers
        self.store, self.max_calls, self.calls = store, max_calls, 0
        self.paused = 0  # inside a call that is recorded whole
        self.in_layer = 0  # inside a layer that is recorded call by call
        self._saved = 0.0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}

        def run() -> Any:
            return function(*args, **kwargs)

        if self.paused:
            return run()
        caller = _caller()
        file = caller.f_code.co_filename
        if file.startswith(_OURS) or (file.startswith(_TORCH) and not self.in_layer):
            return run()
        node = spelling.node_at(caller)
        api = spelling.api_name(function, node)
        name = api.removesuffix(".__set__").rpartition(".")[2]
        if _is_bookkeeping(api, name, function, args, kwargs):
            return run()
        site = self.count(api or getattr(function, "__qualname__", str(function)))
        if not api or name in _AUTOGRAD or api.endswith(".__set__"):
            autograd = "it steers autograd; gradients are compared call by call"
            site.unchecked = autograd if api else "it has no public name"
            return run()
        if name in _RECURRENT_KERNELS and self.in_layer:
            site.unchecked = "a recurrent layer is not replayed: see `tensorparity explain nn.LSTM`"
            return run()
        if name in _FORM_ONLY and site.examples:
            return run()
        arguments = WrittenArguments()
        try:
            body = spelling.statements(api, function, node, args, kwargs, arguments)
        except Unreplayable as reason:
            site.unchecked = str(reason)
            return run()
        except (LookupError, TypeError, AttributeError):  # the script must run whatever we make of it
            site.unchecked = "it is called in a form that cannot be written down"
            return run()
        return self.observe(site, {"body": body}, arguments.tensors, run)

    def count(self, api: str) -> Site:
        if self.max_calls is not None and self.calls >= self.max_calls:
            raise EnoughCalls
        self.calls += 1
        if time.monotonic() > self._saved + _SAVE_SECONDS:  # the script may die without warning
            self.store.save(calls=self.calls)
            self._saved = time.monotonic()
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename.startswith((_TORCH, _OURS)):
            frame = frame.f_back
        return self.store.count(api, frame.f_code.co_filename, frame.f_lineno)

    def observe(
        self, site: Site, example: dict[str, Any], tensors: dict[str, Any], run: Callable[[], Any]
    ) -> Any:
        """Make the real call, and keep it if the store wants it."""
        with self.pause():
            if not self.store.wants(site, str(example), tensors):
                return run()
            before, state = snapshots(tensors), torch.get_rng_state()
            tracked = [name for name, t in tensors.items() if getattr(t, "requires_grad", False)]
            try:
                result = run()
            except Exception as error:
                site.unchecked = f"it raised {type(error).__name__} in PyTorch"
                raise
            changed = [name for name, tensor in tensors.items() if not _same(before[name], snapshot(tensor))]
            name = site.api.rpartition(".")[2]
            on_gpu = any(getattr(t, "is_cuda", False) for t in (*tensors.values(), result))
            example |= {
                "wrt": tracked if torch.is_grad_enabled() else [],
                "changed": [name for name in changed if tensors[name] is not result],
                "writes": bool(changed) or any(result is tensor for tensor in tensors.values()),
                "random": name in _UNINITIALISED or not torch.equal(state, torch.get_rng_state()),
                "on_gpu": on_gpu,
            }
            self.store.keep(site, example, tensors, before)
            return result

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        self.paused += 1
        try:
            yield
        finally:
            self.paused -= 1


def _caller() -> FrameType:
    frame = sys._getframe(2)
    while frame.f_back and (file := frame.f_code.co_filename).startswith(_TORCH) and file.endswith(_PASSING):
        frame = frame.f_back
    return frame


def _is_bookkeeping(api: str, name: str, function: Any, args: Any, kwargs: dict[str, Any]) -> bool:
    """Calls that move a tensor or ask about it, and compute nothing."""
    if name == "to":
        return not any(isinstance(v, (torch.dtype, torch.Tensor)) for v in (*args[1:], *kwargs.values()))
    private = (name or getattr(function, "__name__", "")).startswith("_") and not name.endswith("__")
    has_tensor = any(isinstance(value, torch.Tensor) for value in args) and not inspect.isclass(function)
    return name in _BOOKKEEPING or name.startswith("is_") or (private and (bool(api) or not has_tensor))


def _same(before: Any, after: Any) -> bool:
    return before.shape == after.shape and np.array_equal(before, after, equal_nan=before.dtype.kind in "fc")
