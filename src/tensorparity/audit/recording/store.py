"""Chooses which calls to keep, and keeps them on disk, so that memory does not grow with the run."""

from __future__ import annotations

import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tensorparity.audit.quotas import DISK_BYTES, EXAMPLES, FORMS, INDEX_NAME, SMALL_ELEMENTS
from tensorparity.audit.recording.expressions import dtype_name, snapshot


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
    unchecked: str = ""  # why some or all of its calls cannot be replayed
    examples: list[dict[str, Any]] = field(default_factory=list)
    forms: dict[Any, CallForm] = field(default_factory=dict)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sites: dict[tuple[str, str, int, int], Site] = {}
        self.scope = 0  # `check_port` moves it at each layer
        self._bytes = self._files = 0

    def count(self, api: str, file: str, line: int) -> Site:
        key = api, file, line, self.scope
        site = self.sites.get(key) or self.sites.setdefault(key, Site(*key))
        site.count += 1
        return site

    def wants(self, site: Site, text: str, tensors: dict[str, Any]) -> bool:
        """A form's first call; one with values of a new kind; of small ones the 2nd, 10th and 100th."""
        tracked = [getattr(t, "requires_grad", False) and torch.is_grad_enabled() for t in tensors.values()]
        key = text, *((tuple(t.shape), t.dtype) for t in tensors.values()), *tracked
        if key not in site.forms and len(site.forms) >= FORMS:
            site.unchecked = f"only its first {FORMS} sets of shapes and arguments were kept"
            return False
        form = site.forms.setdefault(key, CallForm())
        form.count += 1
        if form.kept >= 2 * EXAMPLES:
            return False
        elements = sum(math.prod(tensor.shape) for tensor in tensors.values())
        traits = {(name, trait) for name, tensor in tensors.items() for trait in _traits(tensor)}
        routine = form.count in (2, 10, 100) and 0 < elements <= SMALL_ELEMENTS and form.kept < EXAMPLES
        if form.kept and not routine and traits <= form.traits:
            return False
        # Large examples leave a tenth of the room, so that they cannot crowd out every later call.
        if self._bytes + 4 * elements > DISK_BYTES * (1 if elements <= SMALL_ELEMENTS else 0.9):
            site.unchecked = f"the recording reached its limit of {DISK_BYTES >> 20} MiB"
            return False
        form.kept += 1
        form.traits |= traits
        return True

    def keep(
        self, site: Site, example: dict[str, Any], tensors: dict[str, Any], before: dict[str, Any]
    ) -> None:
        self._files += 1
        np.savez(self.folder / f"{self._files}.npz", **before)
        self._bytes += sum(array.nbytes for array in before.values())
        dtypes = {name: dtype_name(tensor) for name, tensor in tensors.items()}
        site.examples.append(example | {"arrays": f"{self._files}.npz", "dtypes": dtypes})

    def save(self, **state: Any) -> None:
        sites = [{k: v for k, v in vars(site).items() if k != "forms"} for site in self.sites.values()]
        (self.folder / "new").write_text(json.dumps({"sites": sites, **state}), encoding="utf-8")
        os.replace(self.folder / "new", self.folder / INDEX_NAME)


def snapshots(tensors: dict[str, Any]) -> dict[str, Any]:
    return {name: snapshot(tensor) for name, tensor in tensors.items()}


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
