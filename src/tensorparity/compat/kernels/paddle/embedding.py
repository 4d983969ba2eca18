"""Reading a table's rows by a vector of checked indices."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F

from tensorparity.compat.kernels.paddle.detour import Detour


def rows(table: Any, ids: Any) -> Any:
    if table.dtype not in (paddle.float32, paddle.float64, paddle.float16):
        return paddle.gather(table, ids)
    shape = table.shape
    detour = Detour(lambda incoming: [paddle.zeros(shape, incoming.dtype).index_add(ids, 0, incoming)])
    return detour.leave(F.embedding(ids, *detour.enter(table)))


def without_gradient_at(found: Any, ids: Any, padding: int) -> Any:
    wide = found.astype("float32") if found.element_size() == 2 else found
    is_padding = (ids == padding).unsqueeze(1).expand(found.shape)
    return paddle.where(is_padding, wide.detach(), wide).astype(found.dtype)
