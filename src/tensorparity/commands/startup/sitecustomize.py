"""Python runs this as it starts, in the process of `tensorparity exec` and in each of its children.

Nothing is loaded until a process imports `torch`: a script may set variables first, and Jittor's compiler
starts Python too.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import json
import os
import signal
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

_TAKEN_BY_FRAMEWORKS = "SIGINT SIGTERM SIGCHLD SIGABRT SIGSEGV SIGBUS SIGILL SIGFPE".split()


class TorchFinder:
    def __init__(self, library: str, speedup: str | None) -> None:
        self.library, self.speedup = library, speedup
        self.loading = False

    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name != "torch":
            return None
        if self.loading:  # the framework is looking for the real one
            raise ModuleNotFoundError("No module named 'torch'", name=name)
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        """The import returns what this leaves in `sys.modules`."""
        del sys.modules["torch"]
        self.loading = True
        try:
            with _keeping_signal_handlers():
                importlib.import_module(self.library)
                if self.speedup:
                    importlib.import_module(self.speedup).enable(forks_compile=True)
        finally:
            self.loading = False
        sys.meta_path.remove(self)
        try:
            importlib.import_module("tensorparity.compat").enable(self.library)
        except BaseException:
            sys.meta_path.insert(0, self)  # or the next try would find PyTorch
            raise


@contextlib.contextmanager
def _keeping_signal_handlers() -> Iterator[None]:
    """Jittor's own would end the script at Ctrl-C without unwinding it, and whenever a child is killed."""
    handlers = {signal.Signals[name]: signal.getsignal(signal.Signals[name]) for name in _TAKEN_BY_FRAMEWORKS}
    yield
    for number, handler in handlers.items():
        with contextlib.suppress(TypeError, ValueError):  # not Python's handler, or not the main thread
            signal.signal(number, handler)


def _start() -> None:
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    settings = json.loads(os.environ.get("TENSORPARITY_EXEC", "{}"))
    if settings.get("prefix") == sys.prefix:  # a child in another environment keeps its own PyTorch
        sys.meta_path.insert(0, TorchFinder(settings["library"], settings["speedup"]))
    if importlib.machinery.PathFinder.find_spec(__name__):  # the one that this file hides
        del sys.modules[__name__]
        importlib.import_module(__name__)


if __name__ == "sitecustomize":
    _start()
