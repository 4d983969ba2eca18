"""Runs the same PyTorch call in several frameworks, and shows where the answers part.

Names are imported on first use: workers and the bridge live in interpreters that have no Hypothesis.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the names whose types matter to a caller
    from tensorparity.adapters import Adapter as Adapter
    from tensorparity.adapters import rewrite as rewrite
    from tensorparity.core.protocols import Driver as Driver
    from tensorparity.core.protocols import Models as Models
    from tensorparity.engine.adapter_check import check_adapter as check_adapter
    from tensorparity.engine.weights import copy_weights as copy_weights
    from tensorparity.port.check import PortMismatch as PortMismatch
    from tensorparity.port.check import PortUnchecked as PortUnchecked
    from tensorparity.port.check import check_port as check_port
    from tensorparity.report.tables import load_results as load_results

_HOMES = {
    "case.declarations": "operation scenario",
    "case.records": "record",
    "case.forms": "written",
    "case.families": "unary binary reduction rearranges shares_memory",
    "case.specs": "tensor array mask indices constant Domain POSITIVE DIVISOR UNIT PROBABILITY",
    "case.model": "EXACT ROUNDED SCALED FLOORED SPREAD NORMALISED "
    "promotes_integers numpy_result python_result",
    "core.values": "FLOATS INTEGERS NUMBERS ALL",
    "adapters": "Adapter rewrite",
    "core.protocols": "Driver Models",
    "engine.adapter_check": "check_adapter",
    "port.check": "check_port PortMismatch PortUnchecked",
    "engine.weights": "copy_weights",
    "engine.weight_names": "WeightsError",
    "report.tables": "load_results",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'tensorparity' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tensorparity.{_HOME_OF[name]}"), name)
