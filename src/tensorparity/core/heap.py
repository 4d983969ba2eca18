"""Keeps the garbage collector off what is loaded once and lives as long as the process."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def loading_for_good() -> Iterator[None]:
    """A framework is a million objects. Each full collection would visit them, and a fork would copy them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
