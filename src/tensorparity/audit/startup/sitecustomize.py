"""Python runs this as it starts, in an audited script's process and in each of its children."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    if importlib.machinery.PathFinder.find_spec(__name__):  # the one that this file hides
        del sys.modules[__name__]
        importlib.import_module(__name__)
    # By its path, since the script's interpreter need not have the package.
    origin = os.path.join(os.path.dirname(os.path.dirname(here)), "__init__.py")
    spec = importlib.util.spec_from_file_location("tensorparity", origin)
    if spec and spec.loader:
        spec.loader.exec_module(sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec)))
        importlib.import_module("tensorparity.audit.recording.process").start()


if __name__ == "sitecustomize":
    _start()
