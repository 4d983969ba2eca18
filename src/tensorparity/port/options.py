"""The options that `check-port` and `convert-weights` share."""

from __future__ import annotations

import argparse
from collections.abc import Iterable

from tensorparity.core.errors import InputError
from tensorparity.engine.options import REPEATED, declare_engine_options
from tensorparity.port.hosts import DEFAULT_TIMEOUT


def declare_port_options(parser: argparse.ArgumentParser, frameworks: Iterable[str]) -> None:
    add = parser.add_argument
    for name in frameworks:
        add(f"--{name}", dest=name, metavar="MODULE:NAME", help=f"the builder for {name}")
    add("--rename", metavar="OLD=NEW", help="how names start in the original, and in the port", **REPEATED)
    add("--skip", metavar="PATTERN", help="names to leave out, with * as a wildcard", **REPEATED)
    purpose = f"the longest that a builder or a step may take (default: {DEFAULT_TIMEOUT:g})"
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=purpose)
    declare_engine_options(parser, "--python")


def read_pairs(option: str, texts: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        left, equals, right = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"{option} {text}: write it as two names with = between them")
        if pairs.setdefault(left, right) != right:
            raise InputError(f"{option} has both {left}={pairs[left]} and {text}")
    return pairs
