"""`tensorparity exec`. It becomes `python SCRIPT`, with a hook that answers `import torch`."""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import sys
from pathlib import Path

from tensorparity.adapters import LIBRARIES, Adapter
from tensorparity.adapters.jittor import python_config
from tensorparity.core.errors import InputError, unknown

_STARTUP = Path(__file__).with_name("startup")


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.usage = f"tensorparity exec --on {'|'.join(LIBRARIES)} SCRIPT [-- ARGS]"
    parser.add_argument("script", metavar="SCRIPT", help="an unchanged PyTorch script")
    parser.add_argument("--on", required=True, metavar="FRAMEWORK", help=" or ".join(LIBRARIES))
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, left_over = parser.parse_known_args(arguments[:split])
    if left_over:
        raise InputError(f"exec does not take {left_over[0]!r}; a script's own arguments go after --")
    if options.on not in LIBRARIES:
        raise InputError(f"--on: {unknown('framework', options.on, LIBRARIES)}")
    if not os.path.exists(options.script):
        raise InputError(f"{options.script}: no such file")
    adapter: Adapter = importlib.import_module(f"tensorparity.adapters.{options.on}").ADAPTER
    if importlib.util.find_spec(options.on) is None:
        raise InputError(f"{options.on} is not installed for {sys.executable}: {adapter.install}")
    if lacking := adapter.lacks("cpu"):
        raise InputError(lacking)
    command = [sys.executable, "--", options.script, *arguments[split + 1 :]]
    os.execve(sys.executable, command, _environment(adapter))


def _environment(adapter: Adapter) -> dict[str, str]:
    defaults = {**adapter.environment("cpu"), **(python_config() if adapter.library == "jittor" else {})}
    paths = dict.fromkeys(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))
    settings = {"library": adapter.library, "speedup": adapter.speedup, "prefix": sys.prefix}
    ours = {"PYTHONPATH": os.pathsep.join(paths), "TENSORPARITY_EXEC": json.dumps(settings)}
    return {**defaults, **os.environ, **ours}
