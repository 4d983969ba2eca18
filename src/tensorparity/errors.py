"""The error that users see, and helpers for its wording."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """An option or a file cannot be used. The message names the cause and needs no traceback."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is not one of `valid`, and suggest the nearest."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else "."
    listing = f" Valid: {', '.join(names)}." if 0 < len(names) <= 16 else ""
    return f"unknown {what} {name!r}{hint}{listing}"
