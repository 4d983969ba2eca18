"""Targets: a framework on a device, in an interpreter."""

from __future__ import annotations

import ctypes.util
import functools
import importlib.util
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from tensorparity.adapters import BUILT_IN, Adapter
from tensorparity.case.source import extract
from tensorparity.core.errors import InputError, unknown
from tensorparity.core.protocols import Driver, members
from tensorparity.worker.process import Launch

_NAME = re.compile(r"(?P<framework>.+)-(?P<kind>cpu|cuda)(?::(?P<card>\d+))?(?:@(?P<label>[\w.-]+))?")


@functools.cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group="tensorparity.adapters")}


def frameworks() -> list[str]:
    return [*BUILT_IN, *sorted(set(_entry_points()) - set(BUILT_IN))]


@functools.cache
def adapter_for(framework: str) -> Adapter:
    try:
        adapter = _entry_points()[framework].load()
    except Exception as error:
        raise InputError(
            f"the adapter {framework!r} does not load: {type(error).__name__}: {error}"
        ) from None
    if not isinstance(adapter, Adapter):
        raise InputError(f"the entry point of {framework!r} is not a tensorparity.Adapter")
    return adapter


def library_of(framework: str) -> str | None:
    adapter = adapter_for(framework)
    return adapter.library or (library_of(adapter.like) if adapter.like else None)


def adapter_folder(framework: str) -> Path:
    return driver_file(framework).parent


@functools.cache
def driver_file(framework: str) -> Path:
    name = f"{adapter_for(framework).package}.driver"
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise InputError(f"the adapter {framework!r} has no module {name}")
    return Path(spec.origin)


@functools.cache
def driver_source(framework: str) -> str:
    """The driver as stand-alone text, for reproduction scripts."""
    return extract(driver_file(framework), members(Driver))


@dataclass(frozen=True)
class Target:
    name: str
    framework: str
    device: str  # "cpu" or "cuda:N"
    python: str
    label: str = ""  # tells another version of the framework from the usual one

    @property
    def python_keys(self) -> tuple[str, str]:
        """The names under which --python can give its interpreter; the first wins."""
        label = f"@{self.label}" if self.label else ""
        return f"{self.framework}-{self.kind}{label}", f"{self.framework}{label}"

    @property
    def kind(self) -> str:
        return self.device.partition(":")[0]

    @property
    def adapter(self) -> Adapter:
        return adapter_for(self.framework)

    @property
    def lineage(self) -> set[str]:
        """The frameworks whose known differences hold here."""
        return {self.framework, self.adapter.like or self.framework}

    def lacks(self) -> str | None:
        """What can be seen to be missing without starting a worker."""
        return _lacks(self.framework, self.device)

    def launch(self, guest: str | None = None) -> Launch:
        held = [self.adapter, adapter_for(guest or self.framework)]
        own, other = (f"{adapter.package}.driver" for adapter in held)
        # Importing Paddle before the others kills the process.
        order = [f"{adapter.package}.driver" for adapter in sorted(held, key=lambda a: a.import_last)]
        environment = {k: v for adapter in held for k, v in adapter.environment(self.device).items()}
        speedup = held[0].speedup or held[1].speedup
        drivers, library = tuple(dict.fromkeys(order)), library_of(self.framework)
        return Launch(self.python, self.device, own, other, drivers, environment, speedup, library)


@functools.cache  # it may run a compiler
def _lacks(framework: str, device: str) -> str | None:
    no_gpu = device.startswith("cuda") and not has_gpu_driver()
    lacking = [
        "no GPU: this machine has no NVIDIA driver (libcuda)" * no_gpu,
        adapter_for(framework).lacks(device),
    ]
    return ". ".join(filter(None, lacking)) or None


@functools.cache
def has_gpu_driver() -> bool:
    return ctypes.util.find_library("cuda") is not None or Path("/dev/nvidiactl").exists()


def parse_target(name: str, pythons: Mapping[str, str]) -> Target:
    match = _NAME.fullmatch(name)
    if not match or match["framework"] not in frameworks() or (match["kind"] == "cpu" and match["card"]):
        valid = [f"{framework}-{kind}" for framework in frameworks() for kind in ("cpu", "cuda")]
        raise InputError(
            unknown("target", name, valid)
            + " A label, as in paddle-cpu@old, is letters and digits." * ("@" in name)
        )
    device = "cpu" if match["kind"] == "cpu" else f"cuda:{int(match['card'] or 0)}"
    target = Target(name, match["framework"], device, sys.executable, match["label"] or "")
    python = next((pythons[key] for key in target.python_keys if key in pythons), None)
    if python is None and target.label:
        raise InputError(f"{name} needs an interpreter of its own: add --python {target.python_keys[1]}=PATH")
    return replace(target, python=python or sys.executable)
