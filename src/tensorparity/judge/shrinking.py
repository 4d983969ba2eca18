"""Smaller inputs that may show the same difference."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable
from dataclasses import replace

import hypothesis
import numpy as np
from hypothesis import strategies as st

from tensorparity.case.model import Case, Sample, specs_of
from tensorparity.case.strategies import QUIET
from tensorparity.core.values import Array, Tensor, cast, is_inexact

_TRIES = 60
_SIMPLIFIED_ELEMENTS = 100


def one_element(sample: Sample, marked: Array) -> Sample | None:
    """For an elementwise call, the inputs of the first marked element."""
    tensors = sample.tensors
    if marked.size < 2 or any(t.array.shape != marked.shape or t.strided for t in tensors.values()):
        return None
    index = np.flatnonzero(marked)[:1]
    cut = {name: Tensor(value.array.ravel()[index], value.dtype) for name, value in tensors.items()}
    return Sample(sample.input_class, {**sample.inputs, **cut})


def shrink(case: Case, sample: Sample, shows: Callable[[Sample], bool]) -> Sample:
    """Hypothesis looks for the smallest window of the inputs, and then for the simplest values in it."""
    if sample.input_class == "invalid" or sample.size > 10**5:
        return sample
    settings = hypothesis.settings(QUIET, max_examples=_TRIES)
    for smaller in (_windows, _simpler_values):
        with contextlib.suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
            sample = hypothesis.find(smaller(case, sample), shows, settings=settings, random=random.Random(0))
    return sample


@st.composite
def _windows(draw: st.DrawFn, case: Case, sample: Sample) -> Sample:
    """Axes of the same name are cut alike, so the shapes still fit together."""
    for structure in case.structures:
        specs = specs_of(structure)
        if all(name in specs and len(specs[name].axes) == t.array.ndim for name, t in sample.tensors.items()):
            break
    else:
        return sample
    indexed = {spec.below for spec in specs.values()}
    windows: dict[str, slice] = {}
    inputs = dict(sample.inputs)
    for name, value in sample.tensors.items():
        for axis, size in zip(specs[name].axes, value.array.shape, strict=True):
            if axis.isalpha() and size and axis not in windows and axis not in indexed:
                length = draw(st.integers(1, size))
                start = draw(st.integers(0, size - length))
                windows[axis] = slice(start, start + length)
        cut = tuple(windows.get(axis, slice(None)) for axis in specs[name].axes)
        inputs[name] = replace(value, array=np.array(value.array[cut]))
    return Sample(sample.input_class, inputs)


@st.composite
def _simpler_values(draw: st.DrawFn, case: Case, sample: Sample) -> Sample:
    specs, inputs = specs_of(case.structures[0]), dict(sample.inputs)
    for name, value in sample.tensors.items():
        if name not in specs or not specs[name].edges or value.array.size > _SIMPLIFIED_ELEMENTS:
            continue
        elements = []
        for element in value.array.ravel().tolist():
            rounded = [float(np.round(element, d)) for d in (0, 1)] if isinstance(element, float) else []
            simpler = [v for v in (1, *rounded) if v and specs[name].domain.admits(v)]
            elements.append(draw(st.sampled_from([*simpler, element])))
        exact = np.array(elements, None if is_inexact(value.dtype) else value.array.dtype)
        inputs[name] = replace(value, array=cast(exact, value.dtype).reshape(value.array.shape))
    return Sample(sample.input_class, inputs)
