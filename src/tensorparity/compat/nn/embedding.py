"""Embedding layers."""

from __future__ import annotations

from typing import Any, Self

from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.tensor import Shape, Tensor, recording
from tensorparity.compat.nn import init
from tensorparity.compat.nn.declaring import F, shown
from tensorparity.compat.nn.module import Module, layer

_LOOKUP = dict(padding_idx=None, max_norm=None, norm_type=2.0, scale_grad_by_freq=False, sparse=False)


class _Table(Module):
    def _add_table(self, shape: Shape, padding_idx: int | None, given: Tensor | None, **factory: Any) -> None:
        self.num_embeddings, self.embedding_dim = shape
        if padding_idx is not None and padding_idx != 0 and not -shape[0] <= padding_idx < shape[0]:
            raise AssertionError(f"padding_idx {padding_idx} is not among {shape[0]} embeddings")
        self.padding_idx = padding_idx % shape[0] if padding_idx else padding_idx
        if given is not None and given._shape != shape:
            raise AssertionError(f"the weight has the shape {list(given._shape)}, not {list(shape)}")
        self.weight = init.new_parameter(*shape, **factory) if given is None else Parameter(given)
        if given is None:
            self.reset_parameters()

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        self._fill_padding_idx_with_zero()

    def _fill_padding_idx_with_zero(self) -> None:
        if self.padding_idx is not None:
            with recording(False):
                self.weight[self.padding_idx] = 0

    def _lookup_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _LOOKUP}

    def extra_repr(self) -> str:
        unusual = [shown(self, name) for name, usual in _LOOKUP.items() if getattr(self, name) != usual]
        return ", ".join([f"{self.num_embeddings}, {self.embedding_dim}", *unusual])


def _table_size(embeddings: Tensor) -> tuple[int, int]:
    if embeddings.dim() != 2:
        raise AssertionError(f"embeddings must have 2 dimensions, not {embeddings.dim()}")
    return embeddings._shape[0], embeddings._shape[1]


@layer("sparse")
class Embedding(_Table):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        self._add_table((num_embeddings, embedding_dim), padding_idx, _weight, device=device, dtype=dtype)
        self.weight.requires_grad_(not _freeze)

    def forward(self, input: Tensor) -> Tensor:
        return F.embedding(input, self.weight, **self._lookup_options())

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
    ) -> Self:
        options: Any = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse, embeddings, freeze
        return cls(*_table_size(embeddings), *options)


@layer("sparse")
class EmbeddingBag(_Table):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        self.mode, self.include_last_offset = mode, include_last_offset
        self._add_table((num_embeddings, embedding_dim), padding_idx, _weight, device=device, dtype=dtype)

    def forward(
        self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None
    ) -> Tensor:
        options = self._lookup_options() | dict(mode=self.mode, include_last_offset=self.include_last_offset)
        return F.embedding_bag(input, self.weight, offsets, per_sample_weights=per_sample_weights, **options)

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
    ) -> Self:
        options: Any = max_norm, norm_type, scale_grad_by_freq, mode, sparse, embeddings
        options += include_last_offset, padding_idx
        bag = cls(*_table_size(embeddings), *options)
        return bag.requires_grad_(not freeze)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, mode={self.mode!r}"
