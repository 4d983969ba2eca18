"""Loading a Jittor kernel makes its thread flush subnormals to zero, for NumPy and PyTorch too."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# The switch is thrown by start-up code that -Ofast links into shared libraries on Linux.
_C_LIBRARY = ctypes.CDLL(None) if sys.platform == "linux" else None
_STATE_BYTES = 256  # fenv_t is opaque: 32 bytes on x86-64, 8 on AArch64


@contextmanager
def float_state_kept() -> Iterator[None]:
    """Undoes what the block does to this thread's floating-point modes."""
    if _C_LIBRARY is None or not hasattr(_C_LIBRARY, "fegetenv"):
        yield
        return
    state = ctypes.create_string_buffer(_STATE_BYTES)
    _C_LIBRARY.fegetenv(state)
    try:
        yield
    finally:
        _C_LIBRARY.fesetenv(state)
