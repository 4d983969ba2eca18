"""Outlives an audit however it ends, `kill -9` included, to end its script and remove its recording."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
import sys
from collections.abc import Iterator

import psutil

_GRACE_SECONDS = 3


@contextlib.contextmanager
def watching(pid: int, folder: str) -> Iterator[None]:
    """The script shares the terminal's process group, as it would alone, so the group is not ours to end."""
    command = [sys.executable, "-P", __file__, str(pid), str(psutil.Process(pid).create_time()), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0):
        yield


def end_with_descendants(script: psutil.Process) -> None:
    script.suspend()  # so that it starts no more
    processes = [script, *script.children(recursive=True)]
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()
            process.resume()
    for process in psutil.wait_procs(processes, _GRACE_SECONDS)[1]:
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    sys.stdin.read()
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(int(sys.argv[1]))
        if process.create_time() == float(sys.argv[2]):  # or another process has the number by now
            end_with_descendants(process)
    shutil.rmtree(sys.argv[3], ignore_errors=True)
