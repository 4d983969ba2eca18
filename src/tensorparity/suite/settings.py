"""The options of a run: their declaration, and their checked values."""

from __future__ import annotations

import argparse
import os
import re
import secrets
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorparity.errors import InputError, unknown

if TYPE_CHECKING:
    from tensorparity.adapters.targets import Target
    from tensorparity.case.strategies import Profile
    from tensorparity.worker.process import Limits

DEFAULT_TARGETS = "torch-cpu,paddle-cpu,jittor-cpu"
# Stands for the path of the suite, which a remote pytest worker must find for itself.
INSTALLED_SUITE = "--tensorparity-suite"
_REPEATED: dict[str, Any] = {"action": "append", "default": []}
OPTIONS: dict[str, dict[str, Any]] = {
    "--targets": {"metavar": "LIST", "help": f"frameworks on devices (default: {DEFAULT_TARGETS})"},
    "--python": {"metavar": "NAME=PATH", "help": "run a framework in another interpreter", **_REPEATED},
    "--profile": {"metavar": "NAME", "default": "gate", "help": "quick, gate (the default) or deep"},
    "--report-dir": {"metavar": "DIR", "default": "reports/latest", "help": "default: reports/latest"},
    "--cases": {"metavar": "DIR", "help": "add a folder of your own cases", **_REPEATED},
    "--family": {"metavar": "NAME", "help": "run only the cases of this file", **_REPEATED},
    "--known": {"metavar": "DIR", "help": "add a folder of your own known differences", **_REPEATED},
    "--require-targets": {"action": "store_true", "help": "fail if a target cannot run"},
    "--shard": {"metavar": "I/N", "default": "", "help": "run the I-th of N parts"},
    "--input-seed": {"metavar": "N", "type": int, "help": "repeat the draws of a deep run"},
    "--call-timeout": {"metavar": "SECONDS", "type": float, "default": 60.0, "help": "default: 60"},
    "--worker-memory": {"metavar": "MB", "type": int, "default": 4096, "help": "default: 4096"},
    "--no-shrink": {"action": "store_true", "help": "show new differences unconfirmed and unshrunk"},
}


def declare_options(add: Callable[..., Any], names: Sequence[str] = tuple(OPTIONS)) -> None:
    """`add` is pytest's `addoption` or argparse's `add_argument`."""
    for name in names:
        add(name, **OPTIONS[name])


def prefixed(word: str) -> str:
    """One of our options under a name that no other pytest plug-in has; any other word as it is."""
    return f"--tensorparity-{word[2:]}" if word.partition("=")[0] in OPTIONS else word


@dataclass(frozen=True)
class Settings:
    targets: tuple[Target, ...]
    oracle: Target
    profile: Profile
    seed: int
    limits: Limits
    report_dir: Path
    case_folders: tuple[Path, ...]
    known_folders: tuple[Path, ...]
    families: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    require_targets: bool = False
    strict: bool = False
    shrink: bool = True
    rerun_options: tuple[str, ...] = ()


def read_settings(options: argparse.Namespace, here: Path, seed: int | None = None) -> Settings:
    """`seed` is the controller's choice, in an xdist worker."""
    from tensorparity.case.strategies import PROFILES

    if options.profile not in PROFILES:
        raise InputError(f"--profile: {unknown('profile', options.profile, PROFILES)}")
    profile = PROFILES[options.profile]
    given = options.input_seed if seed is None else seed
    seed = given if given is not None else secrets.randbits(32) if profile.fresh else 0
    repeated = [(name, value) for name in ("python", "cases", "known") for value in getattr(options, name)]
    repeated += [("profile", profile.name)] * (profile.name != "gate") + [("input-seed", seed)] * bool(seed)
    return Settings(
        targets=read_targets(options, here),
        oracle=read_oracle(options, here),
        profile=profile,
        seed=seed,
        limits=read_limits(options),
        report_dir=here / Path(options.report_dir).expanduser(),
        case_folders=read_folders("--cases", options.cases, here),
        known_folders=read_folders("--known", options.known, here),
        families=tuple(options.family),
        shard=_shard(options.shard),
        require_targets=options.require_targets,
        strict=bool(getattr(options, "strict", False)),
        shrink=not options.no_shrink,
        rerun_options=tuple(f"--{name}={value}" for name, value in repeated),
    )


def read_limits(options: argparse.Namespace) -> Limits:
    from tensorparity.worker.process import Limits

    if not (options.call_timeout > 0 and options.worker_memory > 0):
        raise InputError("--call-timeout and --worker-memory must be above 0")
    return Limits(options.call_timeout, options.worker_memory * 2**20)


def read_oracle(options: argparse.Namespace, here: Path) -> Target:
    from tensorparity.adapters.targets import parse_target

    return parse_target("torch-cpu", read_pythons(options.python, here))


def read_targets(
    options: argparse.Namespace, here: Path, default: str = DEFAULT_TARGETS
) -> tuple[Target, ...]:
    from tensorparity.adapters.targets import parse_target

    names = (default if options.targets is None else options.targets).replace(",", " ").split()
    if not names:
        raise InputError(f"--targets is empty; write, say, {DEFAULT_TARGETS}")
    pythons = read_pythons(options.python, here)
    return tuple(parse_target(name, pythons) for name in dict.fromkeys(names))


def read_pythons(pairs: Sequence[str], here: Path) -> dict[str, str]:
    from tensorparity.adapters.targets import frameworks

    names = [framework + device for framework in frameworks() for device in ("", "-cpu", "-cuda")]
    pythons = {}
    for pair in pairs:
        name, equals, path = pair.partition("=")
        if not equals:
            raise InputError(f"--python {pair}: write it as NAME=PATH, like paddle=venv/bin/python")
        if name not in names:
            raise InputError(f"--python: {unknown('framework', name, names)}")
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


def _shard(text: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if text and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise InputError(f"--shard {text}: write it as I/N with I from 1 to N, like 1/4")
    return (int(match[1]), int(match[2])) if match else None
