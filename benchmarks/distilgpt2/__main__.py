"""Checks a Paddle port of full-size distilgpt2, and measures the time and the memory of all its processes.

python -m benchmarks.distilgpt2 [further options of check-port]
"""

import contextlib
import sys
import time
from pathlib import Path

import psutil

HERE = Path(__file__).parent
ARGUMENTS = [
    *("--torch", f"{HERE}/in_pytorch.py:build", "--paddle", f"{HERE}/in_paddle.py:build"),
    *("--batches", f"{HERE}/in_pytorch.py:batches", "--rename", "transformer="),
]


def main():
    started, peak, seconds = time.monotonic(), 0, {}
    command = psutil.Popen([sys.executable, "-m", "tensorparity", "check-port", *ARGUMENTS, *sys.argv[1:]])
    while command.poll() is None:
        with contextlib.suppress(psutil.Error):
            processes = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
            seconds |= {process.pid: sum(process.cpu_times()[:2]) for process in processes}
        time.sleep(0.05)
    print(
        f"{time.monotonic() - started:.0f} s, {sum(seconds.values()):.0f} CPU s, at most {peak / 1e9:.2f} GB"
    )
    return command.returncode


if __name__ == "__main__":
    sys.exit(main())
