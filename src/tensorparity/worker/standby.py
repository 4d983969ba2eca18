"""Spares a worker its framework's import after a crash: the calls run in a fork, and a new one follows it."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable

CRASHES = (signal.SIGFPE, signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGABRT)


def fork_and_stand_by(after_crash: Callable[[], object]) -> str:
    """Returns in a fork, and again in a new one after each crash, with the name of that crash's signal."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Jittor would end with its child
    crash = ""
    while child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if -code not in CRASHES:  # end as the fork did, for the suite to judge
            if code < 0:
                os.kill(os.getpid(), -code)
            os._exit(code)
        crash = signal.Signals(-code).name
        after_crash()
    return crash
