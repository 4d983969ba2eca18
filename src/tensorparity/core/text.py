"""Text for a terminal or for Markdown. What comes from a file or a framework stays text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.strip()}\n{fence}"


def escaped(text: str) -> str:
    """For a line or a table cell of Markdown."""
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])|^#", r"\\\g<0>", " ".join(text.split()))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(items: Iterable[str], limit: int = 3) -> str:
    listed = list(dict.fromkeys(items))
    return ", ".join(listed[:limit]) + f" and {len(listed) - limit} more" * (len(listed) > limit)


def short_line(line: str) -> str:
    """A file and a line number, from the working folder or from the installed package."""
    return line.rpartition("site-packages" + os.sep)[2].removeprefix(os.getcwd() + os.sep)
