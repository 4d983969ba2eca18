"""What several test modules share."""

import argparse
import csv
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from unittest import mock

import psutil

from tensorparity.engine import catalogue
from tensorparity.judge.known_files import load_known
from tensorparity.suite.settings import declare_options, read_settings

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "tensorparity"]


def settings(*arguments):
    parser = argparse.ArgumentParser()
    declare_options(parser)
    return read_settings(parser.parse_args(arguments), ROOT)


def catalogue_without(prefix):
    """As if the known differences whose ids start so had never been entered."""

    def load(*arguments):
        return {name: known for name, known in load_known(*arguments).items() if not name.startswith(prefix)}

    with mock.patch.object(catalogue, "load_known", load):
        return catalogue.Catalogue(ROOT)


def environment(**changes):
    """Ours, less what would tell a child pytest that it is inside this one."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    return kept | {name: str(value) for name, value in changes.items()}


def tensorparity(*arguments, cwd, **variables):
    """Run the command line as a user would. `stdout` holds all that it printed."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=environment(**variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
