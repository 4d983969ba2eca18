"""What the suite needs to know of a framework. Importing an adapter never imports its framework."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

BUILT_IN = ("torch", "paddle", "jittor")
LIBRARIES = ("paddle", "jittor")  # the frameworks that `tensorparity.compat` runs on
Definition = TypeVar("Definition", bound=Callable[..., Any])


@dataclass(frozen=True)
class Adapter:
    """Registered in the entry point group `tensorparity.adapters`, under the framework's name.

    `package` holds `driver.py`, and may hold `counterparts.toml` and the folders `rewrites/` and `known/`.
    """

    package: str
    install: str  # the cure when the framework is missing
    pinned: str | None = None  # the version that the known differences were confirmed on
    environment: Callable[[str], Mapping[str, str]] = lambda device: {}
    lacks: Callable[[str], str | None] = lambda device: None  # a missing tool and its cure
    first_start: str | None = None  # said on screen if the first start is slow
    speedup: str | None = None  # a module whose `enable()` the worker calls before the driver starts
    like: str | None = None  # a framework whose library, rewrites and known differences hold for this one too
    import_last: bool = False  # in a worker that holds two frameworks
    confirmed: tuple[str, ...] = ()  # the platforms on which the gate is green, as `doctor` names them
    alias: str | None = None  # what its users import it as, and its native fixes call it
    library: str | None = (
        None  # the framework under `tensorparity.compat`, which then makes its rewritten runs
    )


def rewrite(*apis: str) -> Callable[[Definition], Definition]:
    """Mark a function or class as what to write in place of these PyTorch APIs. It takes their arguments."""
    return lambda definition: definition


def pinned_version(distribution: str) -> str | None:
    """The pin in this package's extras, which is the one place that holds it."""
    from importlib import metadata

    try:
        requirements = metadata.requires("tensorparity") or []
    except metadata.PackageNotFoundError:  # a worker in another interpreter, which needs no pin
        return None
    for requirement in requirements:
        name, exact, version = requirement.partition(";")[0].strip().partition("==")
        if exact and name == distribution:
            return version
    return None
