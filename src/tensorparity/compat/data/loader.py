"""`DataLoader`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import GenericAlias
from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.registry import export
from tensorparity.compat.data.collation import default_collate, default_convert
from tensorparity.compat.data.datasets import IterableDataset
from tensorparity.compat.data.samplers import (
    BatchSampler,
    RandomSampler,
    SequentialSampler,
    batches,
    count_batches,
)
from tensorparity.compat.data.workers import Pool


@export("utils.data.DataLoader", "utils.data.dataloader.DataLoader")
class DataLoader:
    __class_getitem__: Any = classmethod(GenericAlias)
    _pool: Pool | None = None

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: Any = None,
        generator: Any = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        if num_workers < 0 or timeout < 0 or (prefetch_factor is not None and prefetch_factor < 1):
            raise ValueError(
                "num_workers and timeout cannot be negative, and prefetch_factor must be positive"
            )
        if not num_workers and (persistent_workers or prefetch_factor is not None):
            raise ValueError("persistent_workers and prefetch_factor need num_workers above 0")
        if getattr(multiprocessing_context, "get_start_method", lambda: multiprocessing_context)() not in (
            None,
            "fork",
        ):
            raise not_supported("DataLoader(multiprocessing_context=...) other than 'fork'")
        self._is_stream = isinstance(dataset, IterableDataset)
        if self._is_stream and (shuffle or sampler is not None or batch_sampler is not None):
            raise ValueError("an IterableDataset takes no shuffle, sampler or batch_sampler")
        if sampler is not None and shuffle:
            raise ValueError("give a sampler or shuffle, not both")
        if batch_sampler is not None:
            if batch_size != 1 or shuffle or sampler is not None or drop_last:
                raise ValueError("a batch_sampler excludes batch_size, shuffle, sampler and drop_last")
            batch_size = None
        elif batch_size is None and drop_last:
            raise ValueError("drop_last needs a batch_size")
        if sampler is None and not self._is_stream:
            sampler = RandomSampler(dataset, generator=generator) if shuffle else SequentialSampler(dataset)
        if batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        self.dataset, self.sampler, self.batch_sampler = dataset, sampler, batch_sampler
        self.batch_size, self.drop_last, self.generator = batch_size, drop_last, generator
        self.collate_fn = collate_fn or (default_convert if batch_sampler is None else default_collate)
        self.num_workers, self.timeout, self.worker_init_fn = num_workers, timeout, worker_init_fn
        self.prefetch_factor = prefetch_factor or (2 if num_workers else None)
        self.persistent_workers, self.multiprocessing_context = persistent_workers, multiprocessing_context
        self.pin_memory, self.pin_memory_device, self.in_order = pin_memory, pin_memory_device, in_order

    def _indices(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def _fetch(self, index: Any) -> Any:
        if self.batch_sampler is None:
            return self.collate_fn(self.dataset[index])
        several = getattr(self.dataset, "__getitems__", None)
        return self.collate_fn(several(index) if several else [self.dataset[at] for at in index])

    def _stream(self) -> Iterator[Any]:
        size = self.batch_size
        return map(
            self.collate_fn, self.dataset if size is None else batches(self.dataset, size, self.drop_last)
        )

    def __iter__(self) -> Iterator[Any]:
        if self.num_workers:
            return self._from_workers()
        return self._stream() if self._is_stream else map(self._fetch, self._indices())

    def _from_workers(self) -> Iterator[Any]:
        pool = self._pool or Pool(self)
        self._pool = pool if self.persistent_workers else None
        try:
            yield from pool.streamed() if self._is_stream else pool.fetched(iter(self._indices()))
        finally:
            if not self.persistent_workers:
                pool.close()

    def __len__(self) -> int:
        if self._is_stream:
            return count_batches(len(self.dataset), self.batch_size or 1, self.drop_last)
        return len(self._indices())
