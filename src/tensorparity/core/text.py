"""Keeps text from a results file or a framework as text, in a terminal and in Markdown."""

from __future__ import annotations

import re


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.strip()}\n{fence}"


def escaped(text: str) -> str:
    """For a line or a table cell of Markdown."""
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])|^#", r"\\\g<0>", " ".join(text.split()))
