"""The error that users see, and helpers for its wording."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """An option or a file cannot be used. The message names the cause and needs no traceback."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is not one of `valid`, and suggest the nearest."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else "."
    listing = f" Valid: {', '.join(names)}." if 0 < len(names) <= 16 else ""
    return f"unknown {what} {name!r}{hint}{listing}"


def require_format(path: Path, version: object, newest: int) -> None:
    if not isinstance(version, int) or isinstance(version, bool) or version < 1:
        raise InputError(
            f"{path}:1: the format version is missing or not a number; the current one is {newest}"
        )
    if version > newest:
        raise InputError(
            f"{path}:1: this file has format {version}, and this tensorparity reads up to {newest}; "
            "upgrade tensorparity"
        )


def require_small(path: Path, limit: int) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if size > limit:
        raise InputError(f"{path}: {size} bytes is past the limit of {limit} for this kind of file")
