"""Starts a worker in any interpreter.

Our packages are loaded by their paths. Putting their parent folder on `sys.path` would also bring the
suite's own NumPy and frameworks into an interpreter that has others.
"""

from __future__ import annotations

import importlib.util
import json
import sys

if __name__ == "__main__":
    del sys.path[0]
    settings = json.loads(sys.argv[1])
    for name, origin in settings["packages"].items():
        spec = importlib.util.spec_from_file_location(name, origin)
        if spec is None or spec.loader is None:
            raise ImportError(f"cannot load {name} from {origin}")
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    importlib.import_module("tensorparity.worker.serve").serve(settings)
