"""The aliases that PyTorch code imports for its annotations."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.registry import export_value

for _name, _item in dict(_size_=int, _ratio_=float).items():
    for _count in ("any", 1, 2, 3, 4, 5, 6) if _item is int else ("any", 2, 3):
        _items: Any = (_item, ...) if isinstance(_count, str) else (_item,) * _count
        export_value(_item | tuple[_items], f"nn.common_types.{_name}{_count}_t")
for _count in ("any", 2, 3):
    export_value(int | tuple[int | None, ...] | None, f"nn.common_types._size_{_count}_opt_t")
