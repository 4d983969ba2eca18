"""An identity sampler that gives the same batches in PyTorch, Paddle and Jittor. See docs/sampler.md."""

import operator
import random
import secrets
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

__all__ = ["RandomIdentitySampler"]

Item = TypeVar("Item")


class RandomIdentitySampler:
    """Visits each identity once per epoch, in random order, with `num_instances` of its indices in a row.

    The items of `data_source` are `(image, identity, camera)`. Indices repeat only for an identity that has
    fewer than `num_instances` items.

    The order depends only on the data, the seed and the epoch, so call `set_epoch` before each epoch.
    Without a seed, and until `set_epoch` is called, every pass is a new order.
    """

    def __init__(self, data_source: Any, num_instances: int = 4, seed: int | None = None) -> None:
        self.num_instances = _integer("num_instances", num_instances)
        if self.num_instances < 1:
            raise ValueError(f"num_instances must be at least 1, got {self.num_instances}")
        self.seed = secrets.randbits(63) if seed is None else _integer("seed", seed)
        self._epoch = 0
        self._advances_by_itself = seed is None
        indices_by_identity: dict[Hashable, list[int]] = {}
        for index, item in enumerate(_items(data_source)):
            indices_by_identity.setdefault(_identity(item, index), []).append(index)
        if not indices_by_identity:
            raise ValueError("data_source is empty: there is no identity to sample")
        self._groups = list(indices_by_identity.values())

    def set_epoch(self, epoch: int) -> None:
        """Chooses the order of all later passes. Epochs differ, and each one repeats."""
        epoch = _integer("epoch", epoch)
        if epoch < 0:
            raise ValueError(f"epoch cannot be negative, got {epoch}")
        self._epoch = epoch
        self._advances_by_itself = False

    def __len__(self) -> int:
        return len(self._groups) * self.num_instances

    def __iter__(self) -> Iterator[int]:
        # A new generator for each pass: Jittor's loader starts more passes than it finishes.
        generator = random.Random(f"{self.seed}/{self._epoch}")
        if self._advances_by_itself:
            self._epoch += 1
        indices = []
        for group in _draw_distinct(generator, self._groups, len(self._groups)):
            if len(group) >= self.num_instances:
                indices += _draw_distinct(generator, group, self.num_instances)
            else:
                indices += [group[_below(generator, len(group))] for _ in range(self.num_instances)]
        return iter(indices)


def _below(generator: random.Random, limit: int) -> int:
    # Python keeps the stream of random() the same between versions, but not that of shuffle or sample.
    return int(generator.random() * limit)


def _draw_distinct(generator: random.Random, items: Sequence[Item], count: int) -> list[Item]:
    pool = list(items)
    for position in range(count):
        chosen = position + _below(generator, len(pool) - position)
        pool[position], pool[chosen] = pool[chosen], pool[position]
    return pool[:count]


def _integer(name: str, value: Any) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    return operator.index(value)


def _items(data_source: Any) -> Iterable[Any]:
    if not (hasattr(data_source, "__len__") and hasattr(data_source, "__getitem__")):
        raise TypeError(f"data_source needs a length and indexing, which {type(data_source).__name__} lacks")
    # By index, and by total_len where there is one: a Jittor dataset iterates and counts in batches.
    count = getattr(data_source, "total_len", None)
    return (data_source[index] for index in range(len(data_source) if count is None else count))


def _identity(item: Any, index: int) -> Hashable:
    try:
        if isinstance(item, str | bytes | dict):
            raise TypeError(f"it is a {type(item).__name__}")
        _, identity, _ = item
    except (TypeError, ValueError) as error:
        raise ValueError(f"item {index} is not (image, identity, camera): {error}") from error
    if hasattr(identity, "item"):  # tensors hash by address, which would make every item its own identity
        try:
            identity = identity.item()
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"the identity of item {index} is not a single value: {error}") from error
    if not isinstance(identity, Hashable):
        raise TypeError(f"the identity of item {index} is a {type(identity).__name__}, which is not hashable")
    if identity != identity:
        raise ValueError(f"the identity of item {index} is NaN")
    return identity
