"""Finds the user's own line, as `file:number`."""

from __future__ import annotations

import inspect
import linecache
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

OURS = str(Path(__file__).parents[2]) + os.sep
_FRAMEWORKS = re.compile(r"[/\\](site|dist)-packages[/\\](torch|paddle|jittor)[/\\]")


def is_users(file: str) -> bool:
    return not (file.startswith((OURS, "<")) or _FRAMEWORKS.search(file))


def calling_line() -> str:
    frame = sys._getframe(1)
    while frame.f_back and not is_users(frame.f_code.co_filename):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if is_users(frame.f_code.co_filename) else ""


def definition(function: Any) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code and is_users(code.co_filename) else ""


def construction(name: str, layers: Mapping[str, Any]) -> str:
    """Where the layer, or the nearest container of it, is assigned."""
    while name:
        name, _, attribute = name.rpartition(".")
        for kind in type(layers.get(name)).__mro__:
            code = getattr(vars(kind).get("__init__"), "__code__", None)
            if code and is_users(code.co_filename):
                for number in sorted({number for *_, number in code.co_lines() if number}):
                    if re.search(rf"\.{re.escape(attribute)}\b", linecache.getline(code.co_filename, number)):
                        return f"{code.co_filename}:{number}"
    return ""
