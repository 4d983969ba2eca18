"""PyTorch on the CPU in float64: the baseline where a case has no reference, and the choice at a kink."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tensorparity.core.values import Tensor, is_inexact, widen
from tensorparity.worker.protocol import Observation, Program
from tensorparity.worker.supervisor import Call

_IN_FLOAT64 = """
case_as_written = case

def case(**inputs):
    torch.set_default_dtype(torch.float64)
    try:
        return case_as_written(**inputs)
    finally:
        torch.set_default_dtype(torch.float32)
"""


class Oracle:
    def __init__(self, run: Callable[[Sequence[Call]], list[Observation]], program: Program) -> None:
        self._run = run
        self._plain = replace(program, lives=None)
        self._wide = replace(self._plain, source=program.source + _IN_FLOAT64)

    def as_given(self, inputs: Sequence[Mapping[str, Any]], wrt: Sequence[str] = ()) -> list[Observation]:
        return self._run([Call(self._plain, arguments, wrt) for arguments in inputs])

    def in_float64(self, requests: Sequence[tuple[Mapping[str, Any], Sequence[str]]]) -> list[Observation]:
        """Each request is the inputs, and the names to differentiate for."""
        return self._run(
            [Call(self._wide, {k: _widened(v) for k, v in inputs.items()}, wrt) for inputs, wrt in requests]
        )


def _widened(value: Any) -> Any:
    if not isinstance(value, Tensor) or not is_inexact(value.dtype):
        return value
    array = widen(np.asarray(value.array))
    return Tensor(array, value.dtype.rpartition(".")[0] + "." * ("." in value.dtype) + array.dtype.name)
