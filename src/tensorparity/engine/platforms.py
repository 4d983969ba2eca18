"""Names the platform of a target, which decides the answers that depend on the CPU or the compiler."""

from __future__ import annotations

import contextlib
import functools
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_VENDORS = {"AuthenticAMD": "AMD", "GenuineIntel": "Intel"}
_VECTOR_UNITS = {"avx512f": "AVX-512", "avx2": "AVX2", "avx": "AVX"}


def cpu_name() -> str:
    return _cpu().get("model name") or platform.processor() or platform.machine()


def platform_of(facts: Mapping[str, Any]) -> str:
    """Such as `AMD AVX2, g++ 12 for znver3`. The driver's `kernels` gives the part after the comma."""
    vendor = _VENDORS.get(_cpu().get("vendor_id", ""), platform.machine())
    units = [name for flag, name in _VECTOR_UNITS.items() if flag in _cpu().get("flags", "").split()]
    hardware = facts.get("card") or " ".join([vendor, *units[:1]])
    return ", ".join(filter(None, [hardware, facts.get("kernels")]))


@functools.cache
def _cpu() -> dict[str, str]:
    with contextlib.suppress(OSError):
        lines = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines()
        return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    return {}
