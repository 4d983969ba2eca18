"""Runs a test's body in a long-lived process that holds frameworks, since pytest's must import none."""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import re
import runpy
import select
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

from tensorparity.adapters.jittor import environment, python_config

ROOT = Path(__file__).parents[2]
DEVICE = os.environ.get("TENSORPARITY_TEST_DEVICE", "cpu")
ENVIRONMENT = {
    **os.environ,
    **python_config(),
    **environment("cpu" if DEVICE == "cpu" else "cuda:0"),
    "OMP_NUM_THREADS": "1",
    "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")])),
}
TIMEOUT = 900  # Jittor's first import on a machine builds its core
IN_CHILD = "TENSORPARITY_TEST_CHILD"


def isolated(*frameworks):
    """The test runs in the process that has imported `frameworks`. Its arguments must be JSON."""

    def decorate(test):
        if IN_CHILD in os.environ:
            return test

        @functools.wraps(test)
        def forward(**arguments):
            call(frameworks, test, **arguments)

        return forward

    return decorate


def call(frameworks, function, **arguments):
    """Returns what a top-level function of a test module returns, in the process that holds `frameworks`."""
    key = tuple(frameworks)
    if key not in _children or _children[key].process.poll() is not None:
        _children[key] = _Child(key)
    return _children[key].ask([function.__code__.co_filename, function.__name__, arguments])


def run_script(*arguments, environment=ENVIRONMENT):
    """Runs a fresh interpreter, and returns what it printed."""
    finished = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


class _Child:
    def __init__(self, frameworks):
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        reader, writer = os.pipe()  # not stdout, where the frameworks write
        self.process = subprocess.Popen(
            [sys.executable, "-m", "bridge.isolation", str(writer), *frameworks],
            env={**ENVIRONMENT, IN_CHILD: "1"},
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=self.log,
            pass_fds=[writer],
            start_new_session=True,
            text=True,
        )
        os.close(writer)
        self.replies = os.fdopen(reader)
        atexit.register(self.stop, patience=10)

    def ask(self, request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        line = self.replies.readline() if select.select([self.replies], [], [], TIMEOUT)[0] else ""
        if not line:
            self.stop(patience=0)
            self.log.seek(0)
            raise AssertionError(
                f"the process died or hung:\n{self.log.read()[-4000:].decode(errors='replace')}"
            )
        failure, result = json.loads(line)
        if failure:
            raise AssertionError(failure)
        return result

    def stop(self, patience):
        if self.process.returncode is not None:
            return
        self.process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)  # with its compilers and loader workers
        self.process.wait()


_children = {}


def _serve(replies, frameworks):
    from tensorparity.bridge import LostGradientWarning

    for name in frameworks:
        importlib.import_module(name)
        if name == "jittor":
            importlib.import_module("tensorparity.adapters.jittor.fast_compile").enable()
    gc.freeze()  # keeps the collection after each test short
    load = functools.cache(runpy.run_path)
    for line in sys.stdin:
        path, name, arguments = json.loads(line)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", LostGradientWarning)
            try:
                reply = [None, load(path)[name](**arguments)]
            except BaseException:  # pytest's own failures are not Exceptions
                reply = [traceback.format_exc(), None]
            gc.collect()
        lost = [str(each.message) for each in caught if each.category is LostGradientWarning]
        if lost and not reply[0]:
            reply[0] = f"unexpected warning: {lost[0]}"
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve(os.fdopen(int(sys.argv[1]), "w"), sys.argv[2:])
