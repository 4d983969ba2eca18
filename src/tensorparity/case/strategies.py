"""The drawn samples of a case. Hypothesis chooses the sizes and the values."""

from __future__ import annotations

import functools
import math
import zlib
from dataclasses import dataclass, replace
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from tensorparity.case.edges import can_index, fill_indices
from tensorparity.case.model import Case, Sample, size_names, specs_of
from tensorparity.case.pools import DRAWN_CLASSES, POOL_SIZE, edge_values, ordinary_values
from tensorparity.case.specs import TensorSpec
from tensorparity.core.values import Tensor, is_inexact

Specs = tuple[tuple[str, TensorSpec], ...]
QUIET = hypothesis.settings(
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


@dataclass(frozen=True)
class Profile:
    name: str
    draws: int  # ordinary samples of each structure
    edge_draws: int = 0  # samples of each class of values, mixed with ordinary ones
    sweeps: bool = True  # every dtype and structure
    fresh: bool = False  # a new seed for each run, and floats from Hypothesis's own strategy
    one_in: int = 1  # of the further dtypes and structures
    one_call_in: int = 1  # of the generated calls

    def takes_dtype(self, case: Case, dtype: str) -> bool:
        """A function and its methods go together, because they share their kernels."""
        return dtype == case.dtypes[0] or _falls_on(f"{case.function_api} {dtype}", self.one_in)

    def takes_call(self, label: str) -> bool:
        return _falls_on(label, self.one_call_in)

    def share_of(self, case: Case) -> Case:
        first, *others = case.structures
        taken = [one for at, one in enumerate(others) if _falls_on(f"{case.case_ids[0]} {at}", self.one_in)]
        return replace(case, structures=(first, *taken))


def _falls_on(name: str, one_in: int) -> bool:
    return zlib.crc32(name.encode()) % one_in == 0


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("quick", draws=3, sweeps=False),
        Profile("gate", draws=2, one_in=8, one_call_in=16),
        Profile("full", draws=8),
        Profile("deep", draws=20, edge_draws=5, fresh=True),
    )
}


def drawn_samples(case: Case, dtype: str, profile: Profile, seed: int) -> list[Sample]:
    swept = profile.sweeps and dtype == case.dtypes[0]
    counts = {"ordinary": profile.draws} | dict.fromkeys(DRAWN_CLASSES, profile.edge_draws)
    samples = []
    for structure in case.structures if swept else case.structures[:1]:
        specs = tuple(specs_of(structure).items())
        for input_class, count in counts.items():
            if count and input_class in case.classes and _can_draw(specs, input_class, dtype):
                drawn = _draw(specs, input_class, dtype, count, profile.fresh, seed)
                samples += [Sample(input_class, {**structure, **tensors}) for tensors in drawn]
    return samples


def _can_draw(specs: Specs, input_class: str, dtype: str) -> bool:
    if input_class == "ordinary":
        return any(spec.values is None for _, spec in specs)
    return any(_edges(spec, input_class, dtype) for _, spec in specs)


def _edges(spec: TensorSpec, input_class: str, dtype: str) -> list[Any]:
    values = edge_values(input_class, spec.dtype_under(dtype)) if spec.edges else []
    return [value for value in values if spec.domain.admits(value)]


@functools.lru_cache(maxsize=512)  # a family shares its inputs, and drawing costs more than comparing
def _draw(
    specs: Specs, input_class: str, dtype: str, count: int, fresh: bool, seed: int
) -> list[dict[str, Tensor]]:
    drawn: list[dict[str, Tensor]] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(QUIET, max_examples=count, phases=[hypothesis.Phase.generate])
    @hypothesis.given(tensors_of(specs, input_class, dtype, fresh))
    def collect(tensors: dict[str, Tensor]) -> None:
        drawn.append(tensors)

    collect()
    return drawn


@st.composite
def tensors_of(draw: st.DrawFn, specs: Specs, input_class: str, dtype: str, fresh: bool) -> dict[str, Tensor]:
    sizes = {name: draw(st.integers(1, 4)) for name in size_names(dict(specs))}
    if not can_index(dict(specs), sizes):
        sizes = dict.fromkeys(sizes, max(sizes.values()))
    tensors = {}
    for position, (name, spec) in enumerate(specs):
        shape = spec.shape(sizes)
        variant = draw(st.integers(0, POOL_SIZE - 1)) + POOL_SIZE * position
        if spec.values is not None:
            array = np.reshape(spec.values, shape)
        elif spec.below:
            array = fill_indices(spec, sizes, variant)
        else:
            values = _ordinary(draw, spec, dtype, math.prod(shape), variant, fresh)
            if edges := _edges(spec, input_class, dtype):
                for index in draw(st.sets(st.integers(0, len(values) - 1), min_size=1, max_size=4)):
                    values[index] = draw(st.sampled_from(edges))
            array = spec.then(np.reshape(values, shape)) if spec.then else np.reshape(values, shape)
        tensors[name] = spec.build(array, dtype)
    return tensors


def _ordinary(
    draw: st.DrawFn, spec: TensorSpec, tested: str, count: int, variant: int, fresh: bool
) -> list[Any]:
    dtype = spec.dtype_under(tested)
    pool = list(ordinary_values(spec.domain, dtype, variant))
    if count > len(pool) // 2 and is_inexact(dtype):  # too many to draw one by one
        return list(np.random.RandomState(variant).choice(pool, count, replace=count > len(pool)).tolist())
    if not is_inexact(dtype):
        return draw(st.lists(st.sampled_from(pool), min_size=count, max_size=count))
    values = [pool.pop(draw(st.integers(0, len(pool) - 1))) for _ in range(count)]
    if fresh and not dtype.startswith("complex"):
        for index in draw(st.sets(st.integers(0, count - 1))):
            same_sign = [value for value in (*pool, values[index]) if value * values[index] > 0]
            value = draw(st.floats(min(same_sign), max(same_sign)))
            if np.float32(value) not in np.array(values, "float32"):  # ties are a class of their own
                values[index] = value
    return values
