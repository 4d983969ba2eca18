"""`tensorparity merge`: `report`, but a gap in the parts is a failure."""

from __future__ import annotations

import argparse

from tensorparity.commands.report import rebuild


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    return 0 if rebuild(parser, arguments).complete else 1
