"""What recurrent layers need of Jittor."""

from __future__ import annotations

from typing import Any

_BRANCHES = 4


def split(x: Any, sizes: tuple[int, ...], axis: int) -> tuple[Any, ...]:
    """Each slice has a gradient of the full size, so many are cut as a tree, and not in quadratic time."""
    pieces: list[Any] = []
    start, together = 0, -(-len(sizes) // _BRANCHES)
    for at in range(0, len(sizes), together):
        group = sizes[at : at + together]
        part = x.getitem((*[slice(None)] * axis, slice(start, start + sum(group))))
        pieces += split(part, group, axis) if len(group) > 1 else [part]
        start += sum(group)
    return tuple(pieces)
