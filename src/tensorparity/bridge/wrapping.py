"""Runs one framework's function inside another's graph."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from .backends import load_backend
from .backends.base import Role
from .conversion import convert_batch
from .frameworks import FrameworkLike, framework_name, import_frameworks


def wrap(fn: Callable[..., Any], guest: FrameworkLike, host: FrameworkLike) -> Callable[..., Any]:
    """Makes `fn`, a function or layer of `guest`, a differentiable operation on `host`'s tensors.

    The host's backward pass also fills the gradients of the guest's parameters, for the guest's optimizer.
    The host's `no_grad` applies inside `fn`. Second derivatives are refused.
    """
    if not callable(fn):
        raise TypeError(f"wrap needs a function or a layer, not {type(fn).__name__}")
    guest_name, host_name = framework_name(guest), framework_name(host)
    if guest_name == host_name:
        raise ValueError(f"guest and host are both {host_name}: call the function directly")
    import_frameworks(guest_name, host_name)
    guest_backend, host_backend = load_backend(guest_name), load_backend(host_name)

    def call_in_guest(*args: Any, **kwargs: Any) -> Any:
        with guest_backend.gradient_mode(host_backend.gradient_enabled()):
            args, kwargs = convert_batch((args, kwargs), {host_name}, guest_name, role=Role.WRAPPED_ARGUMENTS)
            return convert_batch(fn(*args, **kwargs), {guest_name}, host_name, role=Role.WRAPPED_RESULTS)

    return functools.wraps(fn)(call_in_guest) if inspect.isroutine(fn) else call_in_guest
