"""The options of a run: their declaration, and their checked values."""

from __future__ import annotations

import argparse
import re
import secrets
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorparity.core.errors import InputError, unknown
from tensorparity.engine.options import (
    ENGINE_OPTIONS,
    REPEATED,
    read_folders,
    read_limits,
    read_oracle,
    read_targets,
)

if TYPE_CHECKING:
    from tensorparity.case.model import Case
    from tensorparity.case.strategies import Profile
    from tensorparity.engine.catalogue import Catalogue
    from tensorparity.engine.targets import Target
    from tensorparity.worker.process import Limits

# Stands for the path of the suite, which a remote pytest worker must find for itself.
INSTALLED_SUITE = "--tensorparity-suite"
OPTIONS: dict[str, dict[str, Any]] = ENGINE_OPTIONS | {
    "--profile": {"metavar": "NAME", "default": "gate", "help": "quick, gate (the default), full or deep"},
    "--report-dir": {"metavar": "DIR", "default": "reports/latest", "help": "default: reports/latest"},
    "--cases": {"metavar": "DIR", "help": "add a folder of your own cases", **REPEATED},
    "--family": {"metavar": "NAME", "help": "run only the cases of this file", **REPEATED},
    "--require-targets": {"action": "store_true", "help": "fail if a target cannot run"},
    "--shard": {"metavar": "I/N", "default": "", "help": "run the I-th of N parts"},
    "--resume": {"action": "store_true", "help": "keep what passed in the last run in --report-dir"},
    "--input-seed": {"metavar": "N", "type": int, "help": "repeat the draws of a deep run"},
    "--no-shrink": {"action": "store_true", "help": "show new differences unconfirmed and unshrunk"},
}


def declare_options(parser: argparse.ArgumentParser) -> None:
    for name, details in OPTIONS.items():
        parser.add_argument(name, **details)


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
    resume: bool = False
    has_keyword: bool = False  # `-k` may name any item, also one outside the gate's share
    rerun_options: tuple[str, ...] = ()

    def items(self, catalogue: Catalogue) -> list[tuple[Case, str]]:
        """The cases and dtypes that the options select."""
        families = {case.family for case in catalogue.cases.values()}
        for family in set(self.families) - families:
            raise InputError(f"--family: {unknown('family', family, families)}")
        return [
            (case, dtype)
            for case in catalogue.cases.values()
            if case.family in (self.families or families) and self._in_shard(case)
            for dtype in (case.dtypes if self.profile.sweeps else case.dtypes[:1])
            if self.profile_for(case, catalogue).takes_dtype(case, dtype)
            or catalogue.witnesses[case.id, dtype]
            or self.has_keyword
        ]

    def profile_for(self, case: Case, catalogue: Catalogue) -> Profile:
        """The gate takes a share of the catalogue, but all of a user's own cases."""
        from tensorparity.case.strategies import PROFILES

        is_whole = self.profile.name == "gate" and not catalogue.is_shipped(case)
        return PROFILES["full"] if is_whole else self.profile

    def _in_shard(self, case: Case) -> bool:
        """A function and its methods stay together, because they share their kernels."""
        index, count = self.shard or (1, 1)
        return zlib.crc32(case.case_ids[0].encode()) % count == index - 1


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
        resume=options.resume,
        has_keyword=bool(getattr(options, "keyword", "")),
        shrink=not options.no_shrink,
        rerun_options=tuple(f"--{name}={value}" for name, value in repeated),
    )


def _shard(text: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if text and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise InputError(f"--shard {text}: write it as I/N with I from 1 to N, like 1/4")
    return (int(match[1]), int(match[2])) if match else None
