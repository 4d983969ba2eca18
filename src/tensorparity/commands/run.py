"""`tensorparity run`: pytest on the suite that came with the package."""

from __future__ import annotations

import argparse
import os

import pytest

from tensorparity.folders import suite_root
from tensorparity.suite.settings import declare_options


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        declare_options(parser.add_argument)
        parser.add_argument("--strict", action="store_true", help="fail on drift too")
        parser.add_argument("-k", metavar="EXPRESSION", help="run only the cases that match")
        parser.add_argument("-n", metavar="COUNT", help="pytest workers: a number, or auto")
        parser.print_help()
        return 0
    suite = suite_root() / "conformance"
    # The user's own pytest settings and conftest files are for their tests, not for ours.
    isolation = ["-c", os.devnull, f"--rootdir={suite}", "--noconftest", "-p", "no:cacheprovider"]
    return pytest.main([str(suite), *isolation, "--import-mode=importlib", *arguments])
