"""The workers of one pytest process, started when they are first needed."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from tensorparity.core.folders import cache_folder
from tensorparity.engine.targets import Target, adapter_for
from tensorparity.worker.process import Limits
from tensorparity.worker.supervisor import Unavailable, Worker


def first_start_notice(target: Target) -> str | None:
    if target.adapter.first_start and not target.lacks() and not _started_mark(target).exists():
        return f"{target.name}: {target.adapter.first_start}"
    return None


def _started_mark(target: Target) -> Path:
    identity = f"{target.python} {target.adapter.first_start} {target.adapter.environment(target.device)}"
    return cache_folder("started") / hashlib.sha256(identity.encode()).hexdigest()[:16]


class Workers:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._workers: dict[tuple[Target, str | None], Worker] = {}
        self._unavailable: dict[tuple[Target, str | None], str] = {}

    @property
    def kernels_compiled(self) -> int:
        return sum(worker.kernels_compiled for worker in self._workers.values())

    def prepare(self, targets: Iterable[Target], guest: str | None = None) -> None:
        """Let the workers import their frameworks side by side, and free those that hold another guest."""
        for (_, held), worker in self._workers.items():
            if held not in (None, guest):
                worker.stop()
        for target in targets:
            key = target, guest
            if key not in self._workers and not target.lacks() and not first_start_notice(target):
                self._workers[key] = Worker(target.launch(guest), self.limits)
                with contextlib.suppress(Unavailable):  # `get` reports it
                    self._workers[key].spawn()

    def get(self, target: Target, guest: str | None = None) -> Worker:
        """A worker that has started once. Raises Unavailable, with the cause and the cure."""
        key = target, guest
        if key not in self._unavailable and not (key in self._workers and self._workers[key].facts):
            try:
                self._start(*key)
            except Unavailable as error:
                self._unavailable[key] = str(error)
        if key in self._unavailable:
            raise Unavailable(self._unavailable[key])
        return self._workers[key]

    def stop(self) -> None:
        for worker in self._workers.values():
            worker.stop()

    def _start(self, target: Target, guest: str | None) -> None:
        if lacking := target.lacks():
            raise Unavailable(lacking)
        worker = self._workers.setdefault((target, guest), Worker(target.launch(guest), self.limits))
        mark = _started_mark(target)
        try:
            # One process does a slow first start, and the others wait for it.
            with (
                FileLock(mark.with_suffix(".lock"))
                if first_start_notice(target)
                else contextlib.nullcontext()
            ):
                worker.ready()
        except Unavailable as error:
            cure = adapter_for(guest or target.framework).install
            hint = f"; in {target.python}, {cure}" if "ModuleNotFoundError" in str(error) else ""
            raise Unavailable(f"{error}{hint}") from None
        mark.touch()
