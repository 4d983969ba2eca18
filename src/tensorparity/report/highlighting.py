"""Python source, and sentences that hold some, as HTML."""

from __future__ import annotations

import functools
import re

import pygments
from markupsafe import Markup, escape
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, String, Text, is_token_subtype

_COLOURED = (Comment, Keyword, Number, String, Name.Function, Name.Class)
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True, classprefix="py-")


@functools.lru_cache(maxsize=4096)
def highlight(source: str) -> Markup:
    """Only a few kinds of token get an element, which keeps pages small."""
    tokens = (
        (next((coloured for coloured in _COLOURED if is_token_subtype(kind, coloured)), Text), text)
        for kind, text in _LEXER.get_tokens(source)
    )
    return Markup(pygments.format(tokens, _FORMATTER).rstrip("\n"))


def prose(text: str) -> Markup:
    """What stands between backticks is code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
