"""Short examples of the causes that porters meet most. The tests run each line, and check each answer."""

from __future__ import annotations

import functools
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tensorparity.results.store import Results


@dataclass(frozen=True)
class WorkedExample:
    title: str
    code: str  # in PyTorch's dialect; its last line gives the answer
    pytorch: str
    gives: str  # with only the import swapped, or as `ported`
    write: str  # native code that gives PyTorch's answer
    ported: str = ""  # the obvious port, where the framework has other names
    layers: Sequence[str] = ()  # APIs that are missing as written, and meet it under the framework's name


@functools.cache
def worked_examples() -> dict[str, WorkedExample]:
    """By the id of the cause."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: WorkedExample(**table) for name, table in tables.items()}


def met_once_renamed(results: Results, api: str, target: str) -> dict[str, WorkedExample]:
    """The traps behind a layer that the target names otherwise, which no call as written can reach."""
    record = results.targets[target]
    return {
        name: example
        for name, example in worked_examples().items()
        if api in example.layers and record["pinned"] and name.startswith(f"{record['framework']}-")
    }
