"""`utils.checkpoint`. The results are PyTorch's, but the activations are kept and not recomputed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.registry import export


@export("utils.checkpoint.checkpoint")
def checkpoint(
    function: Callable[..., Any],
    *args: Any,
    use_reentrant: bool | None = None,
    context_fn: Any = None,
    determinism_check: str = "default",
    debug: bool = False,
    early_stop: bool = True,
    **kwargs: Any,
) -> Any:
    del use_reentrant, determinism_check, debug, early_stop  # they concern the second run
    refuse("utils.checkpoint.checkpoint", context_fn=context_fn)
    kwargs.pop("preserve_rng_state", None)
    return function(*args, **kwargs)


@export("utils.checkpoint.checkpoint_sequential")
def checkpoint_sequential(
    functions: Iterable[Callable[[Any], Any]],
    segments: int,
    input: Any,
    use_reentrant: bool | None = None,
    **kwargs: Any,
) -> Any:
    del segments
    for function in functions:
        input = checkpoint(function, input, use_reentrant=use_reentrant, **kwargs)
    return input
