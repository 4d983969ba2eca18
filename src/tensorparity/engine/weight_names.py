"""Which weight of a source fills which weight of a model."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tensorparity.core.errors import InputError, unknown

_PROBLEMS_SHOWN = 20


class WeightsError(ValueError):
    """The weights do not fit the model. None was changed."""


def refuse_misfits(problems: list[str]) -> None:
    if problems:
        more = [f"and {len(problems) - _PROBLEMS_SHOWN} more"] * (len(problems) > _PROBLEMS_SHOWN)
        raise WeightsError("the weights do not fit:\n  " + "\n  ".join(problems[:_PROBLEMS_SHOWN] + more))


class Outline(NamedTuple):
    shape: tuple[int, ...]  # in PyTorch's layout
    owner: str  # the first name of the same tensor


class Piece(NamedTuple):
    """A weight of the source, or one of `parts` equal runs of its rows."""

    source: str
    part: int = 0
    parts: int = 1


@dataclass(frozen=True)
class Naming:
    rename: Mapping[str, str] = field(default_factory=dict)  # how names start in the source, and in the model
    skip: tuple[str, ...] = ()

    @classmethod
    def of(cls, rename: Mapping[str, str] | None, skip: Iterable[str]) -> Naming:
        for old, new in (rename or {}).items():
            if old.count("*") != new.count("*"):
                raise InputError(f"rename: {old!r} and {new!r} must have as many * as each other")
        return cls(dict(rename or {}), (skip,) if isinstance(skip, str) else tuple(skip))

    def renamed(self, name: str) -> str:
        """The longest rule that fits is the one that counts."""
        for old in sorted(self.rename, key=len, reverse=True):
            if found := _starts(old, name):
                between = self.rename[old].strip(".").split("*")
                start = "".join(a + b for a, b in zip(between, [*found.groups(), ""], strict=True))
                return f"{start}.{name[found.end() :].lstrip('.')}".strip(".")
        return name

    def skips(self, name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in self.skip)

    def require_used(self, source: Iterable[str], model: Iterable[str]) -> None:
        names = list(source)
        for old in self.rename:
            if not any(_starts(old, name) for name in names):
                raise InputError(f"rename: {unknown('start of a name', old, names)}")
        names += model
        for pattern in self.skip:
            if not any(fnmatch.fnmatchcase(name, pattern) for name in names):
                raise InputError(f"skip: {unknown('name', pattern, {*names} - {''})}")


def _starts(pattern: str, name: str) -> re.Match[str] | None:
    start = re.escape(pattern.strip(".")).replace(r"\*", "([^.]+)")
    return re.match(start and rf"{start}(?=\.|$)", name)


def pair(source: Mapping[str, Outline], model: Mapping[str, Outline], naming: Naming) -> dict[str, Piece]:
    """By the model's names. A tensor with several names needs only one of them on the other side."""
    pieces: dict[str, Piece] = {}
    problems = []
    skipped = {name for name in source if naming.skips(name) or naming.skips(naming.renamed(name))}
    for name in (name for name in source if name not in skipped):
        targets = filled_by(naming.renamed(name), model)
        for part, target in enumerate(targets):
            shape, wanted = source[name].shape, model[target].shape
            shape = (shape[0] // len(targets), *shape[1:]) if shape else shape
            if target in pieces:
                problems.append(f"{pieces[target].source} and {name} would both become {target}")
            elif shape != wanted and {shape, wanted} != {(), (1,)}:
                problems.append(f"{name} has the shape {shape}, and the model's is {wanted} in that layout")
            pieces[target] = Piece(name, part, len(targets))
    used = {source[piece.source].owner for piece in pieces.values()}
    spared = {*map(naming.renamed, skipped), *filter(naming.skips, model)}
    settled = {outline.owner for name, outline in model.items() if name in pieces or name in spared}
    left_over = [
        f"{name} is left over: the model has no such weight"
        for name, outline in source.items()
        if name not in skipped and outline.owner not in used
    ]
    unfilled = [f"the model's {name} gets no value" for name, o in model.items() if o.owner not in settled]
    refuse_misfits(left_over + problems + unfilled)
    return pieces


def filled_by(name: str, model: Container[str]) -> list[str]:
    """PyTorch's attention holds its three projections in one weight; Paddle's has a layer for each."""
    if name in model:
        return [name]
    layer, fused, kind = name.rpartition("in_proj_")
    apart = [f"{layer}{role}_proj.{kind}" for role in "qkv"]
    return apart if fused and all(part in model for part in apart) else []
