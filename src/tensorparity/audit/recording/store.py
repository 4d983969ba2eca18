"""Chooses which calls to keep, and keeps them on disk, so that memory does not grow with the run."""

from __future__ import annotations

import itertools
import json
import math
import os
import threading
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tensorparity.audit.quotas import (
    CALL_ELEMENTS,
    DISK_BYTES,
    EXAMPLES,
    FORMS,
    INDEX_NAME,
    JOURNAL_NAME,
    SMALL_ELEMENTS,
)
from tensorparity.audit.recording.expressions import as_array, dtype_name
from tensorparity.audit.recording.layouts import layout_of

_PLAIN: dict[str, Any] = {"wrt": [], "changed": [], "writes": False, "random": False, "may_vary": False}


@dataclass
class CallForm:
    """One set of shapes and Python arguments."""

    count: int = 0
    kept: int = 0
    traits: set[Any] = field(default_factory=set)


@dataclass
class Site:
    api: str
    file: str
    line: int
    scope: int
    count: int = 0
    unchecked: str = ""  # why some or all of its calls, which could differ, cannot be replayed
    note: str = ""  # why some have nothing to compare, or were left out of the sample
    stand_ins: list[str] = field(default_factory=list)  # patterns for the cases that are run in its place
    examples: list[dict[str, Any]] = field(default_factory=list)
    forms: dict[Any, CallForm] = field(default_factory=dict)

    @property
    def stored(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "forms"}


class Store:
    """Each change is on disk at once, since a process may be killed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sites: dict[tuple[str, str, int, int], Site] = {}
        self.scope = 0  # `check_port` moves it at each layer
        self._bytes, self._files, self._lock = 0, itertools.count(1), threading.RLock()

    def count(self, api: str, file: str, line: int) -> Site:
        key = api, file, line, self.scope
        with self._lock:
            site = self.sites.get(key) or self.sites.setdefault(key, Site(*key))
            site.count += 1
        if site.count == 1:
            self.journal(site)
        return site

    def mark(self, site: Site, **facts: Any) -> None:
        if any(getattr(site, name) != value for name, value in facts.items()):
            vars(site).update(facts)
            self.journal(site)

    def wants(self, site: Site, text: str, tensors: dict[str, Any]) -> str:
        """A form's first call; one with values of a new kind; of small ones the 2nd, 10th and 100th.

        Gives a name by which other processes' examples of the same kind are known, or else nothing.
        """
        key = text, *((tuple(t.shape), t.dtype, _is_tracked(t), layout_of(t)) for t in tensors.values())
        if key not in site.forms and len(site.forms) >= FORMS:
            self.mark(site, note=f"only its first {FORMS} sets of shapes and arguments were kept")
            return ""
        form = site.forms.setdefault(key, CallForm())
        form.count += 1
        elements = sum(math.prod(tensor.shape) for tensor in tensors.values())
        if form.kept >= (2 * EXAMPLES if elements <= CALL_ELEMENTS else 2):
            return ""
        traits = {(name, trait) for name, tensor in tensors.items() for trait in _traits(tensor)}
        routine = form.count in (2, 10, 100) and 0 < elements <= SMALL_ELEMENTS and form.kept < EXAMPLES
        if form.kept and not routine and traits <= form.traits:
            return ""
        # Large examples leave a tenth of the room, so that they cannot crowd out every later call.
        room = DISK_BYTES * (1 if elements <= SMALL_ELEMENTS else 0.9)
        if self._bytes + 4 * min(elements, CALL_ELEMENTS) > room:
            reason = f"the recording reached its limit of {DISK_BYTES >> 20} MiB"
            self.mark(site, **{"note" if site.examples else "unchecked": reason})
            return ""
        form.kept += 1
        form.traits |= traits
        return f"{zlib.crc32(repr((key, sorted(traits), routine and form.count)).encode()):08x}"

    def keep(self, site: Site, examples: list[dict[str, Any]], tensors: dict[str, Any]) -> None:
        """The examples share the tensors. Each is completed in place."""
        name, arrays = f"{next(self._files)}.npz", {key: as_array(one) for key, one in tensors.items()}
        self.folder.mkdir(exist_ok=True)
        np.savez(self.folder / name, **arrays)
        self._bytes += sum(array.nbytes for array in arrays.values())
        for example in examples:
            dtypes = {key: dtype_name(tensor) for key, tensor in tensors.items()}
            example |= _PLAIN | {"arrays": name, "dtypes": dtypes} | example
        site.examples += examples
        self.journal(site)

    def journal(self, site: Site) -> None:
        with self._lock:
            self.folder.mkdir(exist_ok=True)
            with (self.folder / JOURNAL_NAME).open("a", encoding="utf-8") as file:
                file.write(_as_json(site.stored) + "\n")

    def save(self, **state: Any) -> None:
        with self._lock:
            self.folder.mkdir(exist_ok=True)
            sites = [site.stored for site in self.sites.values()]
            (self.folder / "new").write_text(_as_json({"sites": sites, **state}), encoding="utf-8")
            os.replace(self.folder / "new", self.folder / INDEX_NAME)
            (self.folder / JOURNAL_NAME).unlink(missing_ok=True)


def _as_json(value: Any) -> str:
    return json.dumps(value, default=lambda odd: odd.item() if isinstance(odd, np.generic) else str(odd))


def _is_tracked(tensor: Any) -> bool:
    return bool(getattr(tensor, "requires_grad", False) and torch.is_grad_enabled())


def _traits(tensor: Any) -> list[str]:
    """The kinds of value at which frameworks are known to part."""
    if not isinstance(tensor, torch.Tensor) or not tensor.numel() or tensor.is_complex():
        return []
    values = tensor.detach()
    low, high = float(values.min()), float(values.max())
    size = max(-low, high)
    found = {"nan": math.isnan(size), "inf": math.isinf(size), "negative": low < 0, "large": size > 32}
    found |= {"huge": size > 1e4, "tiny": size < 1e-6}
    if values.numel() <= SMALL_ELEMENTS:
        found["zero"] = not values.all()
        found["ties"] = values.unique().numel() < 0.99 * values.numel()
        found["half"] = values.is_floating_point() and bool((values.frac().abs() == 0.5).any())
    return [name for name, holds in found.items() if holds]
