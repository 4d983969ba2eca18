"""Reading a table's rows by a vector of checked indices."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor import base


def rows(table: Any, ids: Any) -> Any:
    return table.getitem((ids,))


def without_gradient_at(found: Any, ids: Any, padding: int) -> Any:
    return jt.ternary((ids == padding).broadcast(found.shape, [1]), base.detached(found), found)
