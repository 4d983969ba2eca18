"""Datasets."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from types import GenericAlias
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor


def _names(name: str) -> tuple[str, str]:
    return f"utils.data.{name}", f"utils.data.dataset.{name}"


@export(*_names("Dataset"))
class Dataset:
    __class_getitem__: Any = classmethod(GenericAlias)

    def __getitem__(self, index: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def __add__(self, other: Any) -> Dataset:
        return ConcatDataset([self, other])


@export(*_names("IterableDataset"))
class IterableDataset(Dataset):
    def __add__(self, other: Any) -> Dataset:
        return ChainDataset([self, other])


@export(*_names("TensorDataset"))
class TensorDataset(Dataset):
    def __init__(self, *tensors: Tensor) -> None:
        if len(sizes := {len(tensor) for tensor in tensors}) > 1:
            raise AssertionError(f"the tensors must be equally long, not {sorted(sizes)}")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(tensor[index] for tensor in self.tensors)

    def __len__(self) -> int:
        return len(self.tensors[0])


@export(*_names("ConcatDataset"))
class ConcatDataset(Dataset):
    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise AssertionError("there is no dataset to concatenate")
        self.cumulative_sizes = list(itertools.accumulate(map(len, self.datasets)))

    def __getitem__(self, idx: int) -> Any:
        index = range(len(self))[idx]
        part = bisect.bisect_right(self.cumulative_sizes, index)
        return self.datasets[part][index - (self.cumulative_sizes[part - 1] if part else 0)]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


@export(*_names("ChainDataset"))
class ChainDataset(IterableDataset):
    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = datasets

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self.datasets)

    def __len__(self) -> int:
        return sum(map(len, self.datasets))


@export(*_names("Subset"))
class Subset(Dataset):
    def __init__(self, dataset: Any, indices: Sequence[int]) -> None:
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, idx: Any) -> Any:
        return self.dataset[[self.indices[at] for at in idx] if isinstance(idx, list) else self.indices[idx]]

    def __len__(self) -> int:
        return len(self.indices)


@export(*_names("random_split"))
def random_split(dataset: Any, lengths: Sequence[float], generator: Any = None) -> list[Subset]:
    total = len(dataset)
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        counts = [math.floor(total * share) for share in lengths]
        for extra in range(total - sum(counts)):
            counts[extra % len(counts)] += 1
    else:
        counts = list(map(int, lengths))
    if sum(counts) != total or min(counts) < 0:
        raise ValueError(f"the lengths {list(lengths)} do not add up to 1, nor to the dataset's {total}")
    order = iter(torch.randperm(total, generator=generator).tolist())
    return [Subset(dataset, list(itertools.islice(order, count))) for count in counts]
