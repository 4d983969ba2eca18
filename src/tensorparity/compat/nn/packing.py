"""`nn.utils.rnn`: packed and padded batches of sequences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import from_array
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor


class _Fields(NamedTuple):
    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None
    unsorted_indices: Tensor | None


@export("nn.utils.rnn.PackedSequence")
class PackedSequence(_Fields):
    def __new__(
        cls,
        data: Any,
        batch_sizes: Any = None,
        sorted_indices: Tensor | None = None,
        unsorted_indices: Tensor | None = None,
    ) -> Self:
        if batch_sizes is None:
            data, batch_sizes = data[:2]
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(self, *args: Any, **kwargs: Any) -> Self:
        return self._replace(data=self.data.to(*args, **kwargs))

    @property
    def is_cuda(self) -> bool:
        return self.data.is_cuda


def _on_data(name: str) -> Callable[..., PackedSequence]:
    return lambda self, *args, **kwargs: self._replace(data=getattr(self.data, name)(*args, **kwargs))


for _name in "cpu cuda pin_memory double float half long int short char byte".split():
    setattr(PackedSequence, _name, _on_data(_name))


@export("nn.utils.rnn.invert_permutation")
def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    return None if permutation is None else permutation.argsort()


def _indices(values: Any) -> Tensor:
    return from_array(values, dtypes.int64)


@export("nn.utils.rnn.pack_padded_sequence")
def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    sizes = np.array(lengths.tolist() if isinstance(lengths, Tensor) else [int(n) for n in lengths], "int64")
    first, second, *features = input._shape
    steps, count = (second, first) if batch_first else (first, second)
    if sizes.shape != (count,) or not count or sizes.min() <= 0 or sizes.max() > steps:
        raise RuntimeError(f"expected {count} lengths from 1 to {steps}, not {sizes.tolist()}")
    if enforce_sorted and (np.diff(sizes) > 0).any():
        raise RuntimeError("the lengths must be in decreasing order, unless enforce_sorted=False")
    order = np.argsort(-sizes, kind="stable")
    is_present = np.arange(sizes.max())[:, None] < sizes[order]
    step, place = np.nonzero(is_present)
    rows = order[place] * steps + step if batch_first else step * count + order[place]
    data = input.reshape(steps * count, *features).index_select(0, _indices(rows))
    orders = () if enforce_sorted else (_indices(order), _indices(np.argsort(order)))
    return PackedSequence(data, _indices(is_present.sum(1)), *orders)


@export("nn.utils.rnn.pad_packed_sequence")
def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    data, sizes = sequence.data, sequence.batch_sizes.tolist()
    if total_length is not None:
        if total_length < len(sizes):
            raise ValueError(
                f"total_length is {total_length}, but the longest sequence has {len(sizes)} steps"
            )
        sizes += [0] * (total_length - len(sizes))
    is_present = np.arange(sizes[0]) < np.array(sizes)[:, None]
    rows = np.where(is_present, np.cumsum(is_present).reshape(is_present.shape) - 1, data._shape[0])
    if sequence.unsorted_indices is not None:
        order = sequence.unsorted_indices.tolist()
        rows, is_present = rows[:, order], is_present[:, order]
    rows, features = rows.T if batch_first else rows, data._shape[1:]
    with_padding = torch.cat([data, data.new_full((1, *features), padding_value)])
    padded = with_padding.index_select(0, _indices(rows.ravel())).reshape(*rows.shape, *features)
    return padded, _indices(is_present.sum(0))


@export("nn.utils.rnn.pad_sequence")
def pad_sequence(
    sequences: Any, batch_first: bool = False, padding_value: float = 0.0, padding_side: str = "right"
) -> Tensor:
    sequences = list(sequences)
    if not sequences:
        raise RuntimeError("there are no sequences to pad")
    if padding_side not in ("left", "right"):
        raise RuntimeError(f"padding_side must be 'left' or 'right', not {padding_side!r}")
    first, longest = sequences[0], max(map(len, sequences))
    pieces = []
    for sequence in sequences:
        padding = first.new_full((longest - len(sequence), *first._shape[1:]), padding_value)
        pieces += [sequence.to(first._dtype), padding][:: 1 if padding_side == "right" else -1]
    padded = torch.cat(pieces).reshape(len(sequences), longest, *first._shape[1:])
    return padded if batch_first else padded.transpose(0, 1).contiguous()


@export("nn.utils.rnn.unpad_sequence")
def unpad_sequence(padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False) -> list[Tensor]:
    rows = padded_sequences.unbind(0 if batch_first else 1)
    return [row[: int(length)].clone() for row, length in zip(rows, lengths, strict=True)]


@export("nn.utils.rnn.pack_sequence")
def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    padded = pad_sequence(sequences, batch_first=True)
    return pack_padded_sequence(padded, list(map(len, sequences)), True, enforce_sorted)


@export("nn.utils.rnn.unpack_sequence")
def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    return unpad_sequence(*pad_packed_sequence(packed_sequences, batch_first=True), batch_first=True)
