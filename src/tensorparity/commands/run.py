"""`tensorparity run`: pytest on the suite that came with the package."""

from __future__ import annotations

import argparse
import os

import pytest

from tensorparity.core.folders import suite_root
from tensorparity.suite.settings import INSTALLED_SUITE, declare_options, prefixed


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        declare_options(parser)
        parser.add_argument("--strict", action="store_true", help="fail on drift too")
        parser.add_argument("-k", metavar="EXPRESSION", help="run only the cases that match")
        parser.add_argument("-n", metavar="COUNT", help="pytest workers: a number, or auto")
        parser.print_help()
        return 0
    # The user's own pytest settings and conftest files are for their tests, not for ours.
    isolation = [f"--config-file={os.devnull}", "--noconftest", "-p", "no:cacheprovider"]
    if not any(argument.startswith("--tx") for argument in arguments):
        isolation.append(f"--rootdir={suite_root() / 'conformance'}")
    # pytest would like to rewrite our asserts, and this command has imported the package already.
    quiet = "-Wignore:Module already imported so cannot be rewritten; tensorparity"
    return pytest.main(
        [INSTALLED_SUITE, *isolation, "--import-mode=importlib", quiet, *map(prefixed, arguments)]
    )
