"""The listed samples of a case: every input class, enumerated the same way on every run."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tensorparity.case.model import Case, Sample, Structure, size_names, specs_of
from tensorparity.case.pools import VALUE_CLASSES, edge_patterns, edge_values, ordinary_values
from tensorparity.case.specs import Domain, TensorSpec, axis_size
from tensorparity.core.values import Array, cast, is_inexact, tiled

SCALAR_LOOP_LENGTH = 15  # too short for the frameworks' vector loops
VECTOR_LOOP_LENGTH = 65  # past every vector width, with a remainder
ACCUMULATED_ELEMENTS = 10**6
_NEAR_ONE = Domain(0.75, 1.3)  # keeps a long product in range


def listed_samples(case: Case, dtype: str, *, all_structures: bool = True) -> list[Sample]:
    samples = list(_Lister(case, case.structures[0], dtype).samples())
    if all_structures and dtype == case.dtypes[0]:
        for structure in case.structures[1:]:
            by_class = itertools.groupby(_Lister(case, structure, dtype).samples(), lambda s: s.input_class)
            for input_class, group in by_class:
                count = {"ordinary": 3, "empty": 3, "invalid": 0}.get(input_class, 1)
                samples += itertools.islice(group, count)
    for structure in case.invalid:
        samples.append(_Lister(case, structure, dtype).sample("invalid", 3))
    return [sample for sample in samples if sample.input_class in case.classes]


def plain_sample(case: Case, dtype: str) -> Sample:
    """A small ordinary sample of the first structure."""
    return _Lister(case, case.structures[0], dtype).sample("ordinary", 2)


def ordinary_sample(case: Case, dtype: str, *, strided: bool) -> Sample:
    lister = _Lister(case, case.structures[0], dtype)
    return lister.sample("ordinary", lister.uneven, strided=strided)


def fill_indices(spec: TensorSpec, sizes: Mapping[str, int], variant: int) -> Array:
    shape, limit = spec.shape(sizes), axis_size(spec.below or "0", sizes)
    random = np.random.RandomState(variant)
    if spec.distinct and shape:
        return random.rand(*shape[:-1], limit).argsort(-1)[..., : shape[-1]]
    return np.asarray(random.randint(0, max(limit, 1), shape))


def can_index(structure: Structure, sizes: Mapping[str, int]) -> bool:
    """Whether the sizes leave every index tensor enough to choose from."""
    for spec in specs_of(structure).values():
        shape = spec.shape(sizes)
        needed = shape[-1] if spec.distinct and shape else min(math.prod(shape), 1)
        if spec.below and axis_size(spec.below, sizes) < needed:
            return False
    return True


@functools.lru_cache(maxsize=2048)  # seeding a generator costs more than judging a sample
def _ordinary_array(
    domain: Domain, dtype: str, shape: tuple[int, ...], variant: int, near_one: bool
) -> Array:
    near_one = near_one and is_inexact(dtype) and domain.low <= 0 and domain.high >= 2
    pool = np.array(ordinary_values(_NEAR_ONE if near_one else domain, dtype, variant))
    random = np.random.RandomState(variant + 7 * math.prod(shape))
    array = random.choice(pool, shape, replace=math.prod(shape) > pool.size)
    return np.asarray(array * random.choice([1, -1], shape) if near_one and domain.low < 0 else array)


class _Lister:
    def __init__(self, case: Case, structure: Structure, dtype: str) -> None:
        self.case, self.structure, self.dtype = case, structure, dtype
        self.specs = specs_of(structure)
        self.edged = {name: spec for name, spec in self.specs.items() if spec.edges}
        self.names = size_names(structure)
        self.uneven = {name: 2 + index % 3 for index, name in enumerate(self.names)}
        self.is_first = structure is case.structures[0]
        self.flat = case.elementwise and all(spec.axes == ("n",) for spec in self.specs.values())

    def samples(self) -> Iterator[Sample]:
        uneven = self.uneven
        for sizes in (uneven, 3, 1) if self.names else (1,):
            yield from self._valid("ordinary", sizes)
        for input_class in VALUE_CLASSES:
            if input_class in self.case.classes:
                yield from self._packed(input_class) if self.flat else self._patterned(input_class)
        for name in self.names:
            for sample in self._valid("empty", uneven | {name: 0}):
                if any(value.array.size == 0 for value in sample.tensors.values()):
                    yield sample
        if "zero_d" in self.case.classes and self.is_first:
            yield self.sample("zero_d", 1, {name: self._ordinary(name, (), {}) for name in self.edged})
        if self.specs:
            yield from self._valid("non_contiguous", uneven, strided=True)
        yield from self._long()
        for name, spec in self.edged.items():
            if spec.domain.nonzero_integers and not is_inexact(spec.dtype_under(self.dtype)):
                yield self.sample("invalid", 1, {name: np.zeros(spec.shape(self._sizes(1)))})

    def sample(
        self,
        input_class: str,
        sizes: Mapping[str, int] | int,
        values: Mapping[str, Any] | None = None,
        strided: bool = False,
    ) -> Sample:
        """`values` for the tensors that it names, and ordinary values for the others."""
        sizes, values = self._sizes(sizes), values or {}
        inputs = dict(self.structure)
        for name, spec in self.specs.items():
            array = values[name] if name in values else self._ordinary(name, spec.shape(sizes), sizes)
            inputs[name] = spec.build(array, self.dtype, strided)
        return Sample(input_class, inputs)

    def _sizes(self, sizes: Mapping[str, int] | int) -> Mapping[str, int]:
        return dict.fromkeys(self.names, sizes) if isinstance(sizes, int) else sizes

    def _valid(self, input_class: str, sizes: Mapping[str, int] | int, **how: Any) -> Iterator[Sample]:
        if can_index(self.structure, self._sizes(sizes)):
            yield self.sample(input_class, sizes, **how)

    def _ordinary(
        self, name: str, shape: tuple[int, ...], sizes: Mapping[str, int], near_one: bool = False
    ) -> Array:
        spec = self.specs[name]
        variant = list(self.specs).index(name)
        if spec.values is not None:
            return np.reshape(spec.values, shape)
        if spec.below:
            return fill_indices(spec, sizes, variant)
        array = _ordinary_array(spec.domain, spec.dtype_under(self.dtype), shape, variant, near_one).copy()
        return spec.then(array) if spec.then else array

    def _patterned(self, input_class: str) -> Iterator[Sample]:
        """Each pattern along every axis of one tensor at a time."""
        sizes = self._sizes(3)
        for name, spec in self.edged.items():
            shape = spec.shape(sizes)
            diagonal = np.indices(shape).sum(0) % 3
            for pattern in edge_patterns(input_class, spec.dtype_under(self.dtype)):
                if all(map(spec.domain.admits, pattern)):
                    yield from self._valid(input_class, sizes, values={name: np.array(pattern)[diagonal]})
            if input_class == "non_finite" and is_inexact(spec.dtype_under(self.dtype)):
                yield from self._lone_nan(name)
        if input_class == "ties" and len(self.edged) > 1:
            ones = {name: np.ones(spec.shape(sizes)) for name, spec in self.edged.items()}
            if all(spec.domain.admits(1) for spec in self.edged.values()):
                yield from self._valid(input_class, sizes, values=ones)

    def _lone_nan(self, name: str) -> Iterator[Sample]:
        """One NaN in a vector loop, which must not reach the other rows."""
        spec = self.specs[name]
        if spec.size_names and not spec.domain.closed:
            sizes = {**self._sizes(2), spec.size_names[-1]: 33}
            array = self._ordinary(name, spec.shape(sizes), sizes, near_one=True)
            array.flat[5 % array.size] = np.nan
            yield from self._valid("non_finite", sizes, values={name: array})

    def _packed(self, input_class: str) -> Iterator[Sample]:
        """The class's values, in all pairs where there are two tensors, through scalar and vector loops."""
        rows = self._rows(input_class)
        lethal = [row for row in rows if self._is_lethal(row)]
        rows = [row for row in rows if row not in lethal]
        starts = range(0, len(rows), SCALAR_LOOP_LENGTH)
        batches = [rows[start : start + SCALAR_LOOP_LENGTH] for start in starts]
        if rows:
            length = len(rows) + VECTOR_LOOP_LENGTH
            batches.append(list(itertools.islice(itertools.cycle(rows), length)))
        for batch in batches + [[row] for row in lethal]:
            columns = dict(zip(self.edged, map(list, zip(*batch, strict=True)), strict=True))
            yield self.sample(input_class, len(batch), columns)

    def _rows(self, input_class: str) -> list[tuple[Any, ...]]:
        special, plain = [], []
        for spec in self.edged.values():
            dtype = spec.dtype_under(self.dtype)
            special.append([value for value in edge_values(input_class, dtype) if spec.domain.admits(value)])
            everyday = [1.5, -2.0, 0.0] if is_inexact(dtype) else [3, -1] if dtype[0] == "i" else [3]
            everyday += edge_values("wide", dtype) if input_class == "extreme" else []
            everyday = [v for v in everyday if spec.domain.admits(v) and dtype != "bool"]
            plain.append(everyday or list(ordinary_values(spec.domain, dtype)[:1]))
        rows = list(itertools.product(*special)) if 0 < len(special) <= 2 else []
        for index, values in enumerate(special if len(special) > 1 else []):
            others = plain if len(plain) == 2 else [column[:2] for column in plain]
            rows += itertools.product(*others[:index], values, *others[index + 1 :])
        if len(special) > 2:
            rows += zip(*special, strict=False)
        return list({repr(row): row for row in rows}.values())

    def _is_lethal(self, row: tuple[Any, ...]) -> bool:
        """Dividing the lowest integer by -1 kills a process, which would hide its neighbours' results."""
        if len(row) != 2 or is_inexact(self.dtype) or self.dtype == "bool":
            return False
        return bool(row == (np.iinfo(self.dtype).min, -1))

    def _long(self) -> Iterator[Sample]:
        for name in reversed(self.names):
            for length in (VECTOR_LOOP_LENGTH, 33) if name == self.names[-1] else (33,):
                sizes = {**self._sizes(2), name: length}
                values = {
                    input_name: self._ordinary(input_name, spec.shape(sizes), sizes, near_one=True)
                    for input_name, spec in self.edged.items()
                }
                yield from self._valid("long", sizes, values=values)
        if self.case.accumulates and self.is_first and self.names and self.dtype in ("float32", "float64"):
            first = next(iter(self.edged.values()))
            sizes = {**self._sizes(1), first.size_names[-1]: ACCUMULATED_ELEMENTS}
            pattern = cast([1.0, 0.1, 0.7], self.dtype)
            values = {name: tiled(pattern, spec.shape(sizes)) for name, spec in self.edged.items()}
            yield from self._valid("long", sizes, values=values)
