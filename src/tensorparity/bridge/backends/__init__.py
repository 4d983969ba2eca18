"""One module per framework. Each imports its framework, so each is loaded on first use."""

import functools
import importlib

from ..frameworks import import_frameworks
from .base import Backend

__all__ = ["Backend", "load_backend"]


@functools.cache
def load_backend(name: str) -> Backend:
    import_frameworks(name)
    backend: Backend = importlib.import_module(f"{__name__}.{name}_backend").BACKEND
    return backend
