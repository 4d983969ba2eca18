"""A known difference, and where it holds. docs/known-differences.md has the format."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tensorparity.case.dialect import short_name
from tensorparity.case.model import Computation, Sample
from tensorparity.judge.formulas import Formula


@dataclass(frozen=True)
class Circumstances:
    """What an answer can depend on, besides the call and its input."""

    frameworks: Collection[str]  # a framework, and the one that it is like
    device: str  # "cpu" or "cuda"
    facts: Mapping[str, Any]  # what the driver measured, `version` among them
    pytorch: str | None  # the version of the PyTorch that sets the standard, if one runs


@dataclass(frozen=True, eq=False)
class Effect:
    """One way in which a known difference shows: where, on what condition, and with what symptom."""

    frameworks: tuple[str, ...]
    apis: tuple[str, ...]
    cases: tuple[str, ...]
    dtypes: tuple[str, ...]
    devices: tuple[str, ...]
    versions: SpecifierSet
    pytorch: SpecifierSet
    facts: Mapping[str, Any]
    survives_rewrite: bool
    only_rewritten: bool
    given_up: str  # why the library has it, where that is a choice
    aspects: tuple[str, ...]
    when: Formula | None
    symptoms: Mapping[str, Formula]  # by the part that they describe, or `gives` for all
    message: re.Pattern[str] | None
    corrupts: bool  # where `when` holds, the call may damage its process without ending it
    location: str

    @property
    def is_general(self) -> bool:
        return "*" in (*self.apis, *self.cases)

    @property
    def runs(self) -> tuple[str, ...]:
        return ("as_written",) * (not self.only_rewritten) + ("rewritten",) * self.survives_rewrite

    def names(self, computation: Computation) -> bool:
        """A function's name also stands for its method spellings."""
        apis = short_name(computation.api), short_name(computation.function_api)
        return matches(self.apis, apis) or matches(self.cases, computation.case_ids)

    def has_dtype(self, dtype: str) -> bool:
        return not self.dtypes or dtype in self.dtypes

    def holds_in(self, circumstances: Circumstances) -> bool:
        facts = circumstances.facts
        return (
            any(name in circumstances.frameworks for name in self.frameworks)
            and (not self.devices or circumstances.device in self.devices)
            and _allows(self.versions, facts.get("version"))
            and _allows(self.pytorch, circumstances.pytorch)
            and all(_is_as_stated(stated, facts.get(name)) for name, stated in self.facts.items())
        )


@dataclass(frozen=True)
class Witness:
    case: str
    dtype: str
    sample: Sample
    effects: tuple[Effect, ...]  # one of which it must show


@dataclass(frozen=True)
class Fix:
    """What to write in the framework's own words, in place of a part of one case."""

    case: str
    dtype: str
    instead_of: str
    write: str
    location: str


@dataclass(frozen=True, eq=False)
class KnownDifference:
    id: str
    framework: str
    kind: str
    summary: str
    no_rewrite: str  # why no rewrite can exist
    upstream: str
    varies: bool  # with the CPU or the compiler
    recorded_at: str  # the one case whose cell shows it; elsewhere it is a note
    effects: tuple[Effect, ...]
    witnesses: tuple[Witness, ...]
    fix: Fix | None
    location: str

    @property
    def versions(self) -> str:
        """Those that have it, where all its effects say the same."""
        stated = {str(effect.versions) for effect in self.effects}
        return stated.pop() if len(stated) == 1 else ""

    @property
    def fixed_in(self) -> str:
        """The first version that is known to be free of it, if one is."""
        ends = [
            {limit.version for limit in effect.versions if limit.operator == "<"} for effect in self.effects
        ]
        return max(set().union(*ends), key=Version) if all(ends) else ""


def matches(patterns: tuple[str, ...], names: Iterable[str]) -> bool:
    return bool(patterns) and any(map(_any_of(patterns).fullmatch, names))


@functools.cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


def _allows(versions: SpecifierSet, version: str | None) -> bool:
    return not versions or version is None or versions.contains(version, prereleases=True)


def _is_as_stated(stated: Any, measured: Any) -> bool:
    if isinstance(stated, SpecifierSet):
        return measured is not None and _allows(stated, str(measured))
    return bool(measured == stated)
