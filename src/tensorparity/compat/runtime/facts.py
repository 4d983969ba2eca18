"""Constants, and what a script asks about PyTorch itself."""

from __future__ import annotations

import math
import multiprocessing
import re
from collections.abc import Callable
from operator import ge, gt, le, lt
from typing import Any

from tensorparity.compat.core.registry import export, export_value


def _by_numbers(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    def numbers(version: Any) -> list[int]:
        return [*map(int, re.findall(r"\d+", str(version))), 0, 0][:3]

    return lambda self, other: compare(numbers(self), numbers(other))


class TorchVersion(str):
    """Scripts compare it with "2.9" and with (2, 9), and mean the numbers."""

    __lt__, __le__, __gt__, __ge__ = map(_by_numbers, (lt, le, gt, ge))


export_value(
    TorchVersion("2.13.0"), "__version__", "version.__version__"
)  # the release whose API this follows
export_value(None, "version.cuda", "version.hip", "newaxis")
for _name in ("pi", "e", "inf", "nan"):
    export_value(getattr(math, _name), _name)
export_value(int | float | bool, "types.Number")
for _name in "Process Queue Pipe Pool Lock Event Value cpu_count get_context set_start_method".split():
    export_value(getattr(multiprocessing, _name), f"multiprocessing.{_name}")


@export("_assert")
def _assert(condition: Any, message: str) -> None:
    if not condition:
        raise AssertionError(message)
