"""What a planted bug is, and how it gets into a worker's framework."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Fault = Callable[..., Any]  # takes the real function, and then its arguments


@dataclass(frozen=True)
class Bug:
    name: str
    framework: str
    api: str  # as PyTorch spells it
    fault: Fault
    quick: bool
    device: str


BUGS: dict[str, Bug] = {}


def bug(api: str, on: str = "torch", quick: bool = False, device: str = "cpu") -> Callable[[Fault], Fault]:
    def register(fault: Fault) -> Fault:
        name = fault.__name__.replace("_", "-")
        BUGS[name] = Bug(name, on, api, fault, quick, device)
        return fault

    return register


def plant(module: Any, functional: Any) -> None:
    """Does nothing without PLANTED_BUG, which makes the control."""
    if chosen := BUGS.get(os.environ.get("PLANTED_BUG", "")):
        prefix, _, name = chosen.api.rpartition(".")
        owner = (
            functional if prefix == "torch.nn.functional" else module.nn if prefix == "torch.nn" else module
        )
        setattr(owner, name, functools.partial(chosen.fault, getattr(owner, name)))
