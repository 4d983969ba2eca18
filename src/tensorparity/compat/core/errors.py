"""How the library says that it lacks something."""

from __future__ import annotations

import sys
from pathlib import Path
from types import FrameType

_OURS = (str(Path(__file__).parents[1]), "<frozen ")


class NotSupported(AttributeError, NotImplementedError):
    """A name or an argument of PyTorch's that the library lacks. `hasattr` takes it for a no."""


def not_supported(what: str, advice: str = "", kind: type[NotSupported] = NotSupported) -> NotSupported:
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_OURS):
        frame = frame.f_back
    place = f" (used at {frame.f_code.co_filename}:{frame.f_lineno})" if frame else ""
    return kind(f"tensorparity.compat does not support {what}{place}" + (f": {advice}" if advice else ""))


def refuse(function: str, **arguments: object) -> None:
    """Raises for the first argument that is neither None nor False."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise not_supported(f"{function}({name}=...)")


class NoComplexKernel(NotSupported):
    """A kernel met a complex tensor that is held as a pair of real ones."""
