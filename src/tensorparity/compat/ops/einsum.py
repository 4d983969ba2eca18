"""`einsum` and `tensordot`, as matrix products of two operands at a time."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.operands import axes, cast
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.core.views import permuted, reshaped

Labels = tuple[Hashable, ...]  # letters; the axes of an ellipsis are -1, -2, ... from its end


class Term(NamedTuple):
    tensor: Tensor
    labels: Labels

    @property
    def sizes(self) -> dict[Hashable, int]:
        return dict(zip(self.labels, self.tensor._shape, strict=True))


@api("einsum")
def einsum(*args: Any) -> Tensor:
    equation, operands = _from_sublists(args) if args and isinstance(args[0], Tensor) else (args[0], args[1:])
    if len(operands) == 1 and isinstance(operands[0], list | tuple):
        operands = tuple(operands[0])
    inputs, output = _parsed(equation, tuple([len(x._shape) for x in operands]))
    dtype = functools.reduce(dtypes.promote_types, [x._dtype for x in operands])
    terms = [_without_repeats(Term(x, labels)) for x, labels in zip(operands, inputs, strict=True)]
    return _contracted(terms, output, dtype)


@api("tensordot", out=True)
def tensordot(a: Tensor, b: Tensor, dims: Any = 2, out: Tensor | None = None) -> Tensor:
    if out is not None:
        return tensordot(a, b, dims, out=out)
    dims = dims.tolist() if isinstance(dims, Tensor) else dims
    dims = dims[0] if isinstance(dims, Sequence) and len(dims) == 1 else dims
    if isinstance(dims, int):
        if not 0 <= dims <= min(len(a._shape), len(b._shape)):
            raise RuntimeError(f"tensordot cannot sum {dims} axes of {list(a._shape)} and {list(b._shape)}")
        dims = range(-dims, 0), range(dims)
    first, second = axes(dims[0], len(a._shape)), axes(dims[1], len(b._shape))
    if len(first) != len(second) or a._dtype is not b._dtype:
        raise RuntimeError("tensordot needs one dtype, and as many axes of each tensor")
    left = tuple(range(len(a._shape)))
    right = tuple(first[second.index(at)] if at in second else len(left) + at for at in range(len(b._shape)))
    return _contracted(
        [Term(a, left), Term(b, right)], tuple(x for x in left + right if x not in first), a._dtype
    )


def _from_sublists(args: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    def spelled(labels: Sequence[Any]) -> str:
        if not all(x is Ellipsis or 0 <= x < 52 for x in labels):
            raise ValueError(f"einsum's subscripts lie in 0..51, unlike those of {labels}")
        return "".join("..." if x is Ellipsis else chr(65 + x if x < 26 else 71 + x) for x in labels)

    output = f"->{spelled(args[-1])}" if len(args) % 2 else ""
    return ",".join(map(spelled, args[1::2])) + output, args[: len(args) - len(args) % 2 : 2]


@functools.lru_cache(1024)
def _parsed(equation: str, ranks: Shape) -> tuple[tuple[Labels, ...], Labels]:
    left, arrow, right = equation.replace(" ", "").partition("->")
    texts = left.split(",")
    if not all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", text) for text in (*texts, right)):
        raise RuntimeError(f"einsum: {equation!r} may hold only letters, and one ellipsis for each operand")
    if len(texts) != len(ranks):
        raise RuntimeError(f"einsum: {equation!r} names {len(texts)} operands, but there are {len(ranks)}")
    spans = [rank - len(text.replace("...", "")) for text, rank in zip(texts, ranks, strict=True)]
    if any(span < 0 or (span and "..." not in text) for text, span in zip(texts, spans, strict=True)):
        raise RuntimeError(f"einsum: {equation!r} does not fit operands of the ranks {list(ranks)}")
    if not arrow:
        right = "..." + "".join(sorted(x for x in left if x.isalpha() and left.count(x) == 1))
    if any(x.isalpha() and (right.count(x) > 1 or x not in left) for x in right):
        raise RuntimeError(f"einsum: a subscript of the result of {equation!r} repeats, or is in no operand")

    def labels(text: str, span: int) -> Labels:
        before, dots, after = text.partition("...")
        return (*before, *range(-span if dots else 0, 0), *after)

    return tuple(map(labels, texts, spans)), labels(right, max(spans))


def _without_repeats(term: Term) -> Term:
    tensor, labels = term
    while len(set(labels)) < len(labels):
        label = next(x for x in labels if labels.count(x) > 1)
        first, second = [at for at, x in enumerate(labels) if x == label][:2]
        if tensor._shape[first] != tensor._shape[second]:
            raise RuntimeError(f"einsum: the subscript {label} repeats in an operand with two sizes")
        tensor = tensor.diagonal(0, first, second)
        labels = (*(x for at, x in enumerate(labels) if at not in (first, second)), label)
    return Term(tensor, labels)


def _contracted(terms: list[Term], output: Labels, dtype: dtypes.dtype) -> Tensor:
    sizes: dict[Hashable, int] = {}
    for label, size in itertools.chain.from_iterable(term.sizes.items() for term in terms):
        known = sizes.get(label, 1)
        if 1 not in (size, known) and size != known:
            raise RuntimeError(f"axes of the sizes {known} and {size} cannot be multiplied together")
        sizes[label] = known if size == 1 else size
    terms = [_without_ones(Term(cast(tensor, dtype), labels)) for tensor, labels in terms]

    def needed_after(chosen: Sequence[int]) -> set[Hashable]:
        return set(output).union(*(term.labels for at, term in enumerate(terms) if at not in chosen))

    def cost(pair: tuple[int, int]) -> tuple[bool, int]:
        left, right = (set(terms[at].labels) for at in pair)
        return left.isdisjoint(right), math.prod(sizes[x] for x in (left | right) & needed_after(pair))

    terms = [_summed_down(term, needed_after([at])) for at, term in enumerate(terms)]
    while len(terms) > 1:
        pair = min(itertools.combinations(range(len(terms)), 2), key=cost) if len(terms) > 2 else (0, 1)
        product = _product(terms[pair[0]], terms[pair[1]], needed_after(pair), sizes)
        terms = [product, *(term for at, term in enumerate(terms) if at not in pair)]
    return _arranged(terms[0], *([label] for label in output))


def _without_ones(term: Term) -> Term:
    """An axis of size 1 broadcasts, as one that is absent does."""
    labels = tuple([label for label, size in term.sizes.items() if size != 1])
    return Term(_shaped(term.tensor, tuple([size for size in term.tensor._shape if size != 1])), labels)


def _summed_down(term: Term, needed: set[Hashable]) -> Term:
    over = [at for at, label in enumerate(term.labels) if label not in needed]
    if not over:
        return term
    return Term(term.tensor.sum(over, dtype=term.tensor._dtype), tuple(x for x in term.labels if x in needed))


def _product(left: Term, right: Term, needed: set[Hashable], sizes: dict[Hashable, int]) -> Term:
    shared = [x for x in left.labels if x in right.labels]
    batch, summed = [x for x in shared if x in needed], [x for x in shared if x not in needed]
    rows, columns = ([x for x in term.labels if x not in shared] for term in (left, right))
    if not summed:
        each = [[x] for x in (*left.labels, *columns)]
        return Term(_arranged(left, *each) * _arranged(right, *each), (*left.labels, *columns))
    stack = [batch] if batch else []
    if rows or columns:
        product = _arranged(left, *stack, rows, summed) @ _arranged(right, *stack, summed, columns)
    else:
        pairs = _arranged(left, batch, summed) * _arranged(right, batch, summed)
        product = pairs.sum(1, dtype=pairs._dtype)
    labels = (*batch, *rows, *columns)
    return Term(_shaped(product, tuple([sizes[x] for x in labels])), labels)


def _arranged(term: Term, *groups: Sequence[Hashable]) -> Tensor:
    """With one axis for each group of labels."""
    sizes = term.sizes
    order = tuple([term.labels.index(x) for group in groups for x in group if x in sizes])
    tensor = term.tensor if order == tuple(range(len(order))) else permuted(term.tensor, order)
    return _shaped(tensor, tuple([math.prod(sizes.get(x, 1) for x in group) for group in groups]))


def _shaped(tensor: Tensor, shape: Shape) -> Tensor:
    return tensor if tensor._shape == shape else reshaped(tensor, shape)
