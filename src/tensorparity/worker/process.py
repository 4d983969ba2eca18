"""One worker process: its start, its channel, its limits and its end."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from tensorparity.core.folders import cache_folder
from tensorparity.worker.protocol import HEADER, decode, encode

_POLL_SECONDS = 0.1
_FEW_REPLIES, _SHORTEST_CALL_SECONDS, _LONGEST_NAP_SECONDS = 4, 6e-5, 5e-3
_INSPECT_SECONDS = 0.5  # it reads every process of the machine
_LOG_BYTES = 4096
_COMPILE_SECONDS = 1800
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# Waits for our end of its pipe to close, which even `kill -9` of this process does. Then it ends the worker's
# process group, compilers included. A thread in the worker could not: a hung call may hold the GIL.
_REAPER = 'read _; kill -9 "-$1" 2>/dev/null; rm -rf "$2" 2>/dev/null || { sleep 1; rm -rf "$2"; }'


@dataclass(frozen=True)
class Launch:
    python: str
    device: str
    driver: str  # module names
    guest: str  # the driver again, where the worker holds one framework
    import_order: tuple[str, ...]
    environment: Mapping[str, str]
    speedup: str | None = None
    library: str | None = None


@dataclass(frozen=True)
class Limits:
    call_seconds: float = 60.0
    memory_bytes: int = 4 * 2**30


class WorkerDied(Exception):
    """`status` is `crashes` or `timeout`, or `fault` where the framework is not the cause."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


class WorkerProcess:
    def __init__(self, launch: Launch, limits: Limits) -> None:
        self.limits = limits
        self.log = b""
        self._received = bytearray()
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(limits.call_seconds)
        scratch = tempfile.mkdtemp(dir=cache_folder("scratch"))
        roots = dict.fromkeys(["tensorparity", *(name.partition(".")[0] for name in launch.import_order)])
        settings = {
            "channel": theirs.fileno(),
            "device": launch.device,
            "driver": launch.driver,
            "guest": launch.guest,
            "speedup": launch.speedup,
            "library": launch.library,
            "drivers": launch.import_order,
            "packages": {name: getattr(importlib.util.find_spec(name), "origin", None) for name in roots},
        }
        with theirs:
            self._process = subprocess.Popen(
                [launch.python, str(Path(__file__).with_name("boot.py")), json.dumps(settings)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                process_group=0,
                cwd=scratch,
                env=os.environ
                | _ONE_THREAD
                | dict(launch.environment)
                | {"TENSORPARITY_CACHE": str(cache_folder())},
            )
        self.pid = self._process.pid  # of the process that runs the calls, which may come to be a fork
        self._reaper = subprocess.Popen(
            ["sh", "-c", _REAPER, "tensorparity-reaper", str(self.pid), scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        assert self._process.stdout is not None
        self._output = self._process.stdout
        self._poller = select.poll()
        for source in (self._channel, self._output):
            self._poller.register(source, select.POLLIN)

    def send(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # `receive` finds out what became of the worker
            self._channel.sendall(encode(message))

    def receive(self, seconds: float | None = None) -> Any:
        """The next message. Time spent compiling, or waiting for another worker to, does not count."""
        seconds = seconds or self.limits.call_seconds
        started = checked = time.monotonic()
        waited = compile_time = 0.0
        while (message := self._next_message()) is None:
            self._read_what_is_ready()
            if (now := time.monotonic()) - checked < _INSPECT_SECONDS:
                continue
            previous, compile_time = compile_time, self._inspect()
            compiling = compile_time != previous or _waits_for_a_lock(self.pid)
            if not compiling or now - started > _COMPILE_SECONDS:
                waited += min(now - checked, 1.0)  # a longer gap means that we were suspended ourselves
            checked = now
            if waited > seconds:
                raise WorkerDied("timeout", f"no answer in {seconds:g} s")
        return message

    def let_replies_gather(self, expected: int) -> None:
        """Waking for each reply costs both processes more than most calls do."""
        if expected > _FEW_REPLIES and not self._received:
            time.sleep(min(expected * _SHORTEST_CALL_SECONDS, _LONGEST_NAP_SECONDS))

    def replace_fork(self) -> bool:
        """If the calls run in a fork, it ends as in a crash, and so a new one takes over."""
        if self.pid != self._process.pid:
            with contextlib.suppress(ProcessLookupError, WorkerDied):
                os.kill(self.pid, signal.SIGABRT)
                self.pid = self.receive()["pid"]
                return True
        return False

    def stop(self) -> None:
        self._reaper.communicate()
        self._process.kill()  # in case someone has ended the reaper
        self._process.wait()
        self._channel.close()
        self._output.close()

    def _next_message(self) -> Any:
        if len(self._received) < HEADER.size:
            return None
        text_length, blob_length = HEADER.unpack_from(self._received)
        middle = HEADER.size + text_length
        if len(self._received) < (end := middle + blob_length):
            return None
        text, blob = bytes(self._received[HEADER.size : middle]), bytes(self._received[middle:end])
        del self._received[:end]
        return decode(text, blob)

    def _read_what_is_ready(self) -> None:
        ready = dict(self._poller.poll(_POLL_SECONDS * 1000))
        if self._output.fileno() in ready:
            output = os.read(self._output.fileno(), 2**16)
            self.log = (self.log + output)[-_LOG_BYTES:]
            if not output:
                self._poller.unregister(self._output)
        if self._channel.fileno() in ready:
            data = b""
            with contextlib.suppress(ConnectionError):
                data = self._channel.recv(2**18)
            if not data:
                raise self._cause_of_death()
            self._received += data
        elif not ready and self._process.poll() is not None:  # a forked child holds the channel open
            raise self._cause_of_death()

    def _inspect(self) -> float:
        """Enforce the memory limit, and return the CPU time of the worker's children."""
        try:
            worker = psutil.Process(self.pid)
            if worker.memory_info().rss > self.limits.memory_bytes:
                limit = self.limits.memory_bytes // 2**20
                raise WorkerDied("fault", f"the worker passed its memory limit of {limit} MB")
            return sum(sum(child.cpu_times()[:2]) for child in worker.children(recursive=True))
        except psutil.Error:
            return -time.monotonic()  # a child has just ended, which is progress too

    def _cause_of_death(self) -> WorkerDied:
        try:
            code = self._process.wait(5)
        except subprocess.TimeoutExpired:
            return WorkerDied("fault", "the worker closed its channel")
        if code >= 0:
            return WorkerDied("crashes", f"exit status {code}")
        name = signal.Signals(-code).name
        if -code in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            return WorkerDied("fault", f"the worker was ended from outside ({name})")
        return WorkerDied("crashes", name)


def _waits_for_a_lock(pid: int) -> bool:
    """On a GPU, Jittor's workers share one lock on their compiler."""
    with contextlib.suppress(OSError):
        return re.search(rf"-> FLOCK +\w+ +\w+ +{pid} ", Path("/proc/locks").read_text()) is not None
    return False
