"""The options that say where the engine runs: their declaration, and their checked values.

pytest's plug-in imports this in every project, so what is slow to import waits until it is needed.
"""

from __future__ import annotations

import argparse
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorparity.core.errors import InputError, unknown

if TYPE_CHECKING:
    from tensorparity.engine.targets import Target
    from tensorparity.worker.process import Limits

DEFAULT_TARGETS = "torch-cpu,paddle-cpu,jittor-cpu"
REPEATED: dict[str, Any] = {"action": "append", "default": []}
ENGINE_OPTIONS: dict[str, dict[str, Any]] = {
    "--targets": {"metavar": "LIST", "help": f"frameworks on devices (default: {DEFAULT_TARGETS})"},
    "--python": {"metavar": "NAME=PATH", "help": "run a framework in another interpreter", **REPEATED},
    "--known": {"metavar": "DIR", "help": "add a folder of your own known differences", **REPEATED},
    "--call-timeout": {"metavar": "SECONDS", "type": float, "default": 60.0, "help": "default: 60"},
    "--worker-memory": {"metavar": "MB", "type": int, "default": 4096, "help": "default: 4096"},
}


def declare_engine_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(name, **ENGINE_OPTIONS[name])


def read_limits(options: argparse.Namespace) -> Limits:
    from tensorparity.worker.process import Limits

    if not (options.call_timeout > 0 and options.worker_memory > 0):
        raise InputError("--call-timeout and --worker-memory must be above 0")
    return Limits(options.call_timeout, options.worker_memory * 2**20)


def read_oracle(options: argparse.Namespace, here: Path) -> Target:
    from tensorparity.engine.targets import parse_target

    return parse_target("torch-cpu", read_pythons(options.python, here))


def read_targets(
    options: argparse.Namespace, here: Path, default: str = DEFAULT_TARGETS
) -> tuple[Target, ...]:
    from tensorparity.engine.targets import parse_target

    names = (default if options.targets is None else options.targets).replace(",", " ").split()
    if not names:
        raise InputError(f"--targets is empty; write, say, {DEFAULT_TARGETS}")
    pythons = read_pythons(options.python, here)
    targets = tuple(parse_target(name, pythons) for name in dict.fromkeys(names))
    used = {key for target in targets for key in target.python_keys}
    for name in pythons:
        if "@" in name and name not in used:
            raise InputError(
                f"--python {name}: no target has that label; add, say, {_labelled(name)} to --targets"
            )
    return targets


def _labelled(name: str) -> str:
    plain, _, label = name.partition("@")
    return name if plain.endswith(("-cpu", "-cuda")) else f"{plain}-cpu@{label}"


def read_pythons(pairs: Sequence[str], here: Path) -> dict[str, str]:
    from tensorparity.engine.targets import frameworks

    names = [framework + device for framework in frameworks() for device in ("", "-cpu", "-cuda")]
    pythons = {}
    for pair in pairs:
        name, equals, path = pair.partition("=")
        if not equals:
            raise InputError(f"--python {pair}: write it as NAME=PATH, like paddle=venv/bin/python")
        plain = name.partition("@")[0]
        if plain not in names:
            raise InputError(f"--python: {unknown('framework', plain, names)}")
        # Symbolic links stay: a virtual environment's python is one.
        found = shutil.which(here / Path(path).expanduser() if os.sep in path else path)
        if found is None:
            raise InputError(f"--python {pair}: {path!r} is not a program; name the python file itself")
        pythons[name] = os.path.abspath(found)
    return pythons


def read_folders(option: str, names: Sequence[str], here: Path) -> tuple[Path, ...]:
    folders = tuple(dict.fromkeys((here / Path(name).expanduser()).resolve() for name in names))
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{option}: {folder} is not a folder")
    return folders
