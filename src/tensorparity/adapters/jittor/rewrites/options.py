"""How the rewrites of `nn.functional` read PyTorch's arguments."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any


def per_axis(value: Any, rank: int) -> tuple[Any, ...]:
    values = tuple(value) if isinstance(value, list | tuple) else (value,)
    return values * rank if len(values) == 1 else values


def refuse(**options: Any) -> None:
    """An option that a rewrite cannot honour must not pass in silence."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise NotImplementedError(f"this rewrite does not support {name}")


def with_older_keywords(loss: Callable[..., Any]) -> Callable[..., Any]:
    """`size_average` and `reduce` win over `reduction`."""

    @functools.wraps(loss)
    def call(*args: Any, size_average: bool | None = None, reduce: bool | None = None, **kwargs: Any) -> Any:
        if size_average is not None or reduce is not None:
            kwargs["reduction"] = "none" if reduce is False else "sum" if size_average is False else "mean"
        return loss(*args, **kwargs)

    return call
