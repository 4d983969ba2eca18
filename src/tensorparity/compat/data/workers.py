"""The processes that fetch a loader's batches ahead of time."""

from __future__ import annotations

import collections
import itertools
import multiprocessing
import os
import pickle
import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import numpy as np

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export

kernel = kernels("processes")


class WorkerInfo(NamedTuple):
    id: int
    num_workers: int
    seed: int
    dataset: Any


_own: dict[str, Any] = {}  # in a worker: its info, its loader, and its pass over an iterable dataset


@export("utils.data.get_worker_info")
def get_worker_info() -> WorkerInfo | None:
    return _own.get("info")


def _start(loader: Any, number: int, seed: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    kernel.after_fork()
    _own.update(info=WorkerInfo(number, loader.num_workers, seed, loader.dataset), loader=loader)
    seeders: list[Callable[[int], Any]] = [random.seed, np.random.seed, torch.manual_seed]
    for seeder in seeders:
        seeder(seed)


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        wait([parent.sentinel])
        os._exit(1)


def _initialise() -> None:
    if (function := _own["loader"].worker_init_fn) is not None:
        function(_own["info"].id)


# Batches cross as bytes, so that no thread of the executor's makes a tensor.
def _fetch(index: bytes) -> bytes:
    return pickle.dumps(_own["loader"]._fetch(pickle.loads(index)))


def _next(is_first: bool) -> bytes | None:
    if is_first:
        _own["pass"] = map(pickle.dumps, _own["loader"]._stream())
    return next(_own["pass"], None)


class Pool:
    """One process for each worker, so that batch k comes from worker k modulo their number."""

    def __init__(self, loader: Any) -> None:
        seed = torch.randint(2**24, (), generator=loader.generator).item() * 128
        self.timeout, self.depth = loader.timeout or None, loader.prefetch_factor
        kernel.before_fork()
        context = multiprocessing.get_context("fork")
        self.workers = [
            ProcessPoolExecutor(1, context, _start, (loader, number, seed + number))
            for number in range(loader.num_workers)
        ]
        for started in [worker.submit(_initialise) for worker in self.workers]:
            started.result()

    def close(self) -> None:
        for worker in self.workers:
            worker.shutdown(wait=False, cancel_futures=True)

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result(self.timeout)
        except TimeoutError:
            raise RuntimeError(f"the DataLoader timed out after {self.timeout} seconds") from None

    def fetched(self, indices: Iterator[Any]) -> Iterator[Any]:
        tasks = zip(itertools.cycle(self.workers), indices)
        futures = (worker.submit(_fetch, pickle.dumps(index)) for worker, index in tasks)
        pending = collections.deque(itertools.islice(futures, self.depth * len(self.workers)))
        while pending:
            batch = self._result(pending.popleft())
            pending.extend(itertools.islice(futures, 1))
            yield pickle.loads(batch)

    def streamed(self) -> Iterator[Any]:
        turns = itertools.product(range(self.depth), self.workers)
        pending = collections.deque((worker, worker.submit(_next, turn == 0)) for turn, worker in turns)
        while pending:
            worker, future = pending.popleft()
            if (batch := self._result(future)) is not None:
                pending.append((worker, worker.submit(_next, False)))
                yield pickle.loads(batch)
