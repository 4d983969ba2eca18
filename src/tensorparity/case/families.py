"""Constructors that supply the inputs of a whole family of operations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.case import dialect
from tensorparity.case.declarations import operation
from tensorparity.case.model import EXACT, Structure
from tensorparity.case.specs import ANY, Domain, tensor
from tensorparity.core.values import ALL

Reference = Callable[..., Any] | None


def unary(call: str, reference: Reference = None, /, *, domain: Domain = ANY, **keywords: Any) -> None:
    """An elementwise function of `x`."""
    _declare(call, reference, keywords, x=tensor("n", domain), elementwise=True, zero_d=True)


def binary(
    call: str,
    reference: Reference = None,
    /,
    *,
    domain: Domain = ANY,
    y_domain: Domain = ANY,
    **keywords: Any,
) -> None:
    """An elementwise function of `x` and `y` that broadcasts."""

    def shaped(x: str, y: str) -> Structure:
        return {"x": tensor(x, domain), "y": tensor(y, y_domain)}

    structures = {"also": [shaped("m 1", "n")], "invalid": [shaped("2", "3")]}
    _declare(call, reference, keywords, **shaped("n", "n"), **structures, elementwise=True, zero_d=True)


def reduction(
    api: str,
    reference: Callable[..., Any],
    /,
    *,
    along: Callable[..., Any] | None = None,
    along_dtype: Any = None,
    several_dims: bool = False,
    domain: Domain = ANY,
    **keywords: Any,
) -> None:
    """Three cases: `api(x)`, `api(x, dim)` and `api(x, dim=dim, keepdim=keepdim)`.

    The references take `(x, axis=, keepdims=)`. `along` serves the last two, if they return more.
    """
    by_axis = along or reference

    def reduce_whole(x: Any) -> Any:
        return reference(x, axis=None, keepdims=False)

    def reduce_along(x: Any, dim: Any, keepdim: bool = False) -> Any:
        return by_axis(x, axis=dim, keepdims=keepdim)

    def shaped(shape: str, **arguments: Any) -> Structure:
        return {"x": tensor(shape, domain), **arguments}

    _declare(f"{api}(x)", reduce_whole, keywords, **shaped("n"), also=[shaped("m n")], zero_d=True)
    if along_dtype is not None:
        keywords = keywords | {"dtype": along_dtype}
    other_dims = [shaped("m n", dim=0), shaped("n", dim=0), shaped("a n b", dim=-2)]
    if several_dims:
        other_dims.append(shaped("a b n", dim=(0, 2)))
    _declare(
        f"{api}(x, dim)",
        reduce_along,
        keywords,
        **shaped("m n", dim=1),
        name=f"{dialect.short_name(api)}-dim",
        also=other_dims,
        invalid=[{"dim": 2}, {"dim": -3}],
    )
    _declare(
        f"{api}(x, dim=dim, keepdim=keepdim)",
        reduce_along,
        keywords,
        **shaped("m n", dim=-1, keepdim=True),
        also=[{"dim": 0, "keepdim": False}],
    )


def rearranges(call: str, reference: Reference = None, /, **keywords: Any) -> None:
    """An operation that only moves elements, and so is exact for every dtype."""
    _declare(call, reference, keywords, dtypes=ALL, tolerance=EXACT)


def shares_memory(call: str, shares: bool, /, **keywords: Any) -> None:
    """Whether a write to the result of `call` shows in `x`. Every element of `x` must be in the result."""
    api = keywords.pop("api", None) or dialect.api_of(dialect.result_of(dialect.parse_call(call))) or ""
    _declare(
        f"result = {call}\nresult[...] = 9\nx",
        lambda x: x * 0 + 9 if shares else x,
        keywords,
        api=api,
        name=f"{dialect.short_name(api)}-aliasing",
        dtypes=("float32",),
        classes=("ordinary",),
        tolerance=EXACT,
        gradient=False,
        writes=True,
        aspect="aliasing",
    )


def _declare(call: str, reference: Reference, keywords: dict[str, Any], **defaults: Any) -> None:
    """The caller's keywords win, but its `also` and `invalid` add to the family's."""
    merged = defaults | keywords
    for name in ("also", "invalid"):
        merged[name] = [*defaults.get(name, ()), *keywords.get(name, ())]
    body = dialect.parse_call(call)
    merged.setdefault("method", len(body) == 1 and dialect.as_method(dialect.result_of(body)) is not None)
    operation(call, reference, **merged)
