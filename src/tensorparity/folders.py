"""Where tensorparity finds its suite, and keeps what it can rebuild."""

from __future__ import annotations

import os
from pathlib import Path


def cache_folder(*parts: str) -> Path:
    """A folder under $TENSORPARITY_CACHE (by default the user's cache), created if need be."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("TENSORPARITY_CACHE") or user_cache / "tensorparity", *parts).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def suite_root() -> Path:
    """The folder that holds `cases/` and `conformance/`: the package in a wheel, or else the checkout."""
    package = Path(__file__).parent
    return package if (package / "cases").is_dir() else package.parents[1]
