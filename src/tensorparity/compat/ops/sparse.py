"""Sparse COO tensors, as graph networks use them: to build, to read, and to multiply by a dense matrix."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.core.views import contiguous_strides
from tensorparity.compat.ops.devices import sparse_coo


def _on_values(name: str) -> Callable[..., Any]:
    def method(self: SparseTensor, *args: Any, **kwargs: Any) -> SparseTensor:
        values = getattr(self._entries, name)(*args, **kwargs)
        return _made(self._places.to(values.device), values, self._shape, self._is_coalesced)

    return method


class SparseTensor(Tensor):
    """It has no native tensor, so every call that is not here refuses it."""

    _places: Tensor  # [rank, count]
    _entries: Tensor
    _is_coalesced: bool
    is_sparse, layout = True, sparse_coo
    device = property(lambda self: self._entries.device)
    requires_grad = property(lambda self: self._entries.requires_grad)
    to, cpu, cuda, float, double, detach, clone = map(
        _on_values, "to cpu cuda float double detach clone".split()
    )

    def __getattr__(self, name: str) -> Any:
        if name in ("_native", "_node"):
            raise not_supported("this operation on a sparse tensor", "call to_dense() first")
        return super().__getattr__(name)

    def __repr__(self) -> str:
        return f"sparse_coo_tensor({self._places}, {self._entries}, {self._shape})"

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _made, (self._places, self._entries, self._shape, self._is_coalesced)

    def __deepcopy__(self, memo: dict[int, Any]) -> SparseTensor:
        return self.clone()

    def _indices(self) -> Tensor:
        return self._places

    def _values(self) -> Tensor:
        return self._entries.detach()

    def _nnz(self) -> int:
        return len(self._entries)

    def is_coalesced(self) -> bool:
        return self._is_coalesced

    def indices(self) -> Tensor:
        return self._coalesced_only()._places

    def values(self) -> Tensor:
        return self._coalesced_only()._entries

    def _coalesced_only(self) -> SparseTensor:
        if not self._is_coalesced:
            raise RuntimeError("this sparse tensor may hold a place twice: call coalesce() first")
        return self

    def _flat_places(self) -> Tensor:
        return (self._places * torch.tensor(contiguous_strides(self._shape)).unsqueeze(1)).sum(0)

    def coalesce(self) -> SparseTensor:
        flat, slots = self._flat_places().unique(return_inverse=True)
        pairs = zip(contiguous_strides(self._shape), self._shape, strict=True)
        places = torch.stack([flat // stride % size for stride, size in pairs])
        return _made(places, self._summed_into(len(flat), slots), self._shape, True)

    def to_dense(self) -> Tensor:
        return self._summed_into(math.prod(self._shape), self._flat_places()).reshape(self._shape)

    def _summed_into(self, count: int, slots: Tensor) -> Tensor:
        return self._entries.new_zeros(count).index_add(0, slots, self._entries)

    def transpose(self, dim0: int, dim1: int) -> SparseTensor:
        order = list(range(len(self._shape)))
        order[dim0], order[dim1] = order[dim1], order[dim0]
        return _made(self._places[order], self._entries, tuple(self._shape[at] for at in order), False)

    def t(self) -> SparseTensor:
        return self.transpose(0, -1)

    def times(self, dense: Tensor) -> Tensor:
        if isinstance(dense, SparseTensor) or (len(self._shape), len(dense._shape)) != (2, 2):
            raise not_supported("a sparse product other than of a sparse matrix and a dense one")
        if self._shape[1] != dense._shape[0] or self._dtype is not dense._dtype:
            raise RuntimeError(
                f"cannot multiply {self._dtype} {self._shape} by {dense._dtype} {dense._shape}"
            )
        terms = dense.index_select(0, self._places[1]) * self._entries.unsqueeze(1)
        return dense.new_zeros(self._shape[0], dense._shape[1]).index_add(0, self._places[0], terms)


def _made(places: Tensor, entries: Tensor, shape: Shape, is_coalesced: bool) -> SparseTensor:
    tensor = object.__new__(SparseTensor)
    tensor._places, tensor._entries, tensor._is_coalesced = places, entries, is_coalesced
    tensor._shape, tensor._dtype = shape, entries._dtype
    return tensor


@export("sparse_coo_tensor")
def sparse_coo_tensor(
    indices: Any,
    values: Any,
    size: Any = None,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    check_invariants: bool | None = None,
    is_coalesced: bool | None = None,
) -> Tensor:
    places, entries = torch.as_tensor(indices, torch.int64, device), torch.as_tensor(values, dtype, device)
    if requires_grad or len(entries._shape) != 1:
        raise not_supported("a sparse tensor that is a leaf with requires_grad, or that has dense dimensions")
    shape = tuple((places.amax(1) + 1).tolist() if size is None else size)
    if places._shape != (len(shape), len(entries)):
        raise RuntimeError(f"{len(entries)} values in {shape} do not fit indices of shape {places._shape}")
    if check_invariants and ((places < 0) | (places >= torch.tensor(shape).unsqueeze(1))).any():
        raise RuntimeError(f"an index lies outside the size {shape}")
    return _made(places, entries, shape, bool(is_coalesced) or len(entries) < 2)


@export("sparse.FloatTensor")
def sparse_floats(indices: Tensor, values: Tensor, size: Any = None) -> Tensor:
    return sparse_coo_tensor(indices, values, size, dtype=torch.float32)


@export("Tensor.to_sparse", "Tensor.to_sparse_coo")
def to_sparse(
    self: Tensor,
    sparse_dim: int | None = None,
    *,
    layout: Any = None,
    blocksize: Any = None,
    dense_dim: Any = None,
) -> Tensor:
    other = dict(
        sparse_dim=sparse_dim not in (None, len(self._shape)), layout=layout not in (None, sparse_coo)
    )
    refuse("Tensor.to_sparse", **other, blocksize=blocksize, dense_dim=bool(dense_dim))
    if isinstance(self, SparseTensor):
        return self
    return _made(self.nonzero().t(), self[self != 0], self._shape, True)


@export("spmm")
def older_spmm(input: Tensor, mat2: Tensor) -> Tensor:
    return torch.mm(input, mat2)


@export("sparse.mm")
def spmm(sparse: Tensor, dense: Tensor, reduce: str = "sum") -> Tensor:
    refuse("sparse.mm", reduce=reduce != "sum")
    return torch.mm(sparse, dense)


@export("Tensor.to_dense")
def to_dense(self: Tensor, dtype: Any = None, *, masked_grad: bool | None = None) -> Tensor:
    refuse("Tensor.to_dense", dtype=dtype, masked_grad=masked_grad)
    return self
