"""A worker's main loop."""

from __future__ import annotations

import contextlib
import importlib
import os
import platform
import resource
import signal
import socket
import warnings
from typing import Any, BinaryIO

import numpy as np

from tensorparity.core.heap import loading_for_good
from tensorparity.core.protocols import Driver
from tensorparity.worker.protocol import HEADER, decode, encode, pack
from tensorparity.worker.runner import Reply, Runner, library_driver, one_line
from tensorparity.worker.standby import CRASHES, fork_and_stand_by


def serve(settings: dict[str, Any]) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    channel = socket.socket(fileno=settings["channel"])
    if host := os.environ.get("TENSORPARITY_HOST_NAME"):
        platform.node = lambda: host  # Jittor names its cache after the host, and CI runners change theirs
    try:
        with loading_for_good():
            drivers = {name: importlib.import_module(name) for name in settings["drivers"]}
        # Not before, since Jittor's import may start Python anew. A compiler that held the channel open
        # would hide this process's death.
        channel.set_inheritable(False)
        speedup = importlib.import_module(settings["speedup"]) if settings["speedup"] else None
        if speedup is not None:
            speedup.enable()
        facts = {name: driver.start(settings["device"]) for name, driver in drivers.items()}
    except Exception as error:
        channel.sendall(encode({"unavailable": one_line(error, str(error))}))
        return
    # Some frameworks catch these and exit with a plain status, which would hide the cause.
    for fatal in (*CRASHES, signal.SIGTERM):
        signal.signal(fatal, signal.SIG_DFL)
    warnings.simplefilter("ignore")
    driver, guest = drivers[settings["driver"]], drivers[settings["guest"]]
    versions = {"python": platform.python_version(), "numpy": np.__version__}
    count_kernels = getattr(speedup, "kernels_compiled", lambda: None)
    # A card cannot be used after a fork, and of a guest we do not know.
    forks = getattr(driver, "SURVIVES_FORK", False) and settings["device"] == "cpu" and guest is driver
    crash = fork_and_stand_by(lambda: _preload(settings["library"], driver)) if forks else ""
    reported = count_kernels() or 0 if crash else 0
    news = (
        {"status": "crashes", "message": crash} if crash else {"facts": facts[settings["driver"]] | versions}
    )
    channel.sendall(encode(news | {"pid": os.getpid()}))

    def send(reply: Reply) -> None:
        nonlocal reported
        if (compiled := count_kernels() or 0) > reported:
            reply["kernels"], reported = compiled - reported, compiled
        channel.sendall(encode(reply))

    stream = channel.makefile("rb")
    while (batch := _receive(stream)) is not None:
        if "function" in batch:
            send(_answer(driver, batch["module"], batch["function"], batch["arguments"]))
            continue
        try:
            runners = [Runner(program, driver, guest, settings["device"]) for program in batch["programs"]]
        except Exception as error:
            send({"status": "fault", "message": f"a program does not load: {type(error).__name__}: {error}"})
            return
        for program, inputs, wrt in batch["calls"]:
            reply = runners[program].run(batch["inputs"][inputs])
            send(reply)
            if wrt and "leaves" in reply:
                send(runners[program].run(batch["inputs"][inputs], wrt))


def _preload(library: str | None, driver: Any) -> None:
    """The library is imported when it is first used. The forks that follow a crash share one import."""
    if library:
        with contextlib.suppress(Exception):  # the call that needs it reports why
            library_driver(library, driver)


def _answer(driver: Driver, module: str, name: str, arguments: dict[str, Any]) -> Reply:
    try:
        return {"answer": pack(getattr(importlib.import_module(module), name)(driver, **arguments))}
    except Exception as error:
        return {"status": "raises", "message": one_line(error, str(error))}


def _receive(stream: BinaryIO) -> Any:
    header = stream.read(HEADER.size)
    return decode(*map(stream.read, HEADER.unpack(header))) if header else None
