"""Where tensorparity finds its suite, and keeps what it can rebuild."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from tensorparity.core.errors import InputError

_ROOM_BYTES = 2**22


def cache_folder(*parts: str) -> Path:
    """A folder under $TENSORPARITY_CACHE (by default the user's cache), created if need be."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("TENSORPARITY_CACHE") or user_cache / "tensorparity", *parts).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    return folder


def require_room_in_cache() -> None:
    """Workers cannot tell a full or read-only disk from a framework's failure."""
    folder = cache_folder("scratch")
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            os.posix_fallocate(probe.fileno(), 0, _ROOM_BYTES)
    except OSError as error:
        raise _unusable(folder, error) from None


def _unusable(folder: Path, error: OSError) -> InputError:
    return InputError(f"cannot write to {folder}: {error.strerror}; set TENSORPARITY_CACHE to another folder")


def suite_root() -> Path:
    """The folder that holds `cases/` and `conformance/`: the package in a wheel, or else the checkout."""
    package = Path(__file__).parents[1]
    return package if (package / "cases").is_dir() else package.parents[1]
