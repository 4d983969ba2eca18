"""The workers of a check, and the models that are built in them."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil

from tensorparity.core.errors import InputError
from tensorparity.core.folders import cache_folder, suite_root
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target
from tensorparity.engine.workers import Workers, first_start_notice
from tensorparity.port.hosted import requests
from tensorparity.port.progress import Progress
from tensorparity.port.remote_model import RemoteModel
from tensorparity.port.shelf import Scratch
from tensorparity.worker.process import Limits
from tensorparity.worker.supervisor import RequestFailed, Unavailable, Worker

DEFAULT_TIMEOUT = 900.0
_shared: list[tuple[Workers, Workers]] = []


@functools.cache
def catalogue() -> Catalogue:
    return Catalogue(suite_root())


@contextlib.contextmanager
def sharing_workers() -> Iterator[None]:
    """Checks within it use the same processes. Users' checks do not: a builder may change its process."""
    with _new_workers(DEFAULT_TIMEOUT) as pools:
        _shared.append(pools)
        try:
            yield
        finally:
            _shared.pop()


@contextlib.contextmanager
def _new_workers(timeout: float) -> Iterator[tuple[Workers, Workers]]:
    """Those for the models, and those in which a replayed call may crash at no cost to a model."""
    limits = Limits(timeout, psutil.virtual_memory().total)
    with contextlib.ExitStack() as stack:
        pools = Workers(limits), Workers(limits)
        for pool in pools:
            stack.callback(pool.stop)
        yield pools


@contextlib.contextmanager
def hosting(builders: Mapping[Target, tuple[str, str]], seed: int, timeout: float) -> Iterator[Hosts]:
    """`builders` has each target's builder, and the library that it runs on, if any. The base is first."""
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=cache_folder("scratch")))
        shares = bool(_shared) and timeout == DEFAULT_TIMEOUT
        pools = _shared[-1] if shares else stack.enter_context(_new_workers(timeout))
        for notice in filter(None, map(first_start_notice, builders)):
            print(notice, file=sys.stderr)
        pools[0].prepare(builders)
        hosts = Hosts(builders, seed, Scratch(Path(folder)), *pools)
        if shares:
            stack.callback(hosts.release)
        try:
            yield hosts
        except Unavailable as error:
            raise InputError(f"a framework cannot run: {error}") from None


class Hosts:
    def __init__(
        self,
        builders: Mapping[Target, tuple[str, str]],
        seed: int,
        scratch: Scratch,
        workers: Workers,
        replayers: Workers,
    ) -> None:
        self.base, *self.ports = builders
        self.seed, self.scratch, self.progress = seed, scratch, Progress()
        self._builders, self._workers, self._replayers = builders, workers, replayers
        self._used: set[Worker] = set()
        # Only the user's own folders: another interpreter must not see this one's packages.
        installed = (sys.prefix, sys.base_prefix)
        paths = [p for p in ("", *sys.path) if not p.startswith(installed) and "site-packages" not in p]
        self.whereabouts: dict[str, Any] = {"folder": os.getcwd(), "paths": [*map(os.path.abspath, paths)]}

    @functools.cached_property
    def engine(self) -> Engine:
        return Engine(catalogue(), self.base, self._replayers)

    def build(self, target: Target, role: str = "own") -> RemoteModel:
        """It takes the place of the model that had this role. The role "wide" is built in float64."""
        self.progress.now(f"building the model on {target.name}")
        spec, library = self._builders[target]
        worker = self._workers.get(target)
        self._used.add(worker)
        return RemoteModel(
            target, worker, self.scratch, role, library, spec=spec, seed=self.seed, **self.whereabouts
        )

    def release(self) -> None:
        for worker in self._used:
            with contextlib.suppress(RequestFailed, Unavailable):
                worker.ask(requests.release)
