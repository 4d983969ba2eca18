"""Short examples of the causes that porters meet most. The tests run each line, and check each answer."""

from __future__ import annotations

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class WorkedExample:
    title: str
    code: str  # in PyTorch's dialect; its last line gives the answer
    pytorch: str
    gives: str  # with only the import swapped, or as `ported`
    write: str  # native code that gives PyTorch's answer
    ported: str = ""  # the obvious port, where the framework has other names


@functools.cache
def worked_examples() -> dict[str, WorkedExample]:
    """By the id of the cause."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: WorkedExample(**table) for name, table in tables.items()}
