"""A handle on a model that lives in a worker."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np

from tensorparity.adapters.targets import Target
from tensorparity.case.values import Array, Tensor
from tensorparity.errors import InputError
from tensorparity.port.subject import ERROR
from tensorparity.port.weights import WeightsError
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call, Worker

_PROGRAM = Program(
    "from tensorparity.port.subject import handle\n"
    "def case(wide, method, arguments):\n"
    "    return handle(own, wide, method, arguments)\n"
)


class Remote:
    def __init__(self, target: Target, worker: Worker, wide: bool = False) -> None:
        self.target, self._worker, self._wide = target, worker, wide

    def ask(self, method: str, **arguments: Any) -> dict[str, Array]:
        """Calls a method of `subject.Subject`."""
        inputs = {"wide": self._wide, "method": method, "arguments": _wrapped(arguments)}
        (seen,) = self._worker.run([Call(_PROGRAM, inputs)])
        name = self.target.name + " in float64" * self._wide
        if seen.status != "returned":
            raise InputError(f"{name}: the model's worker gave no answer ({seen.status}): {seen.message}")
        answer = {ast.literal_eval(path[1:-1]): leaf.array for path, leaf in seen.leaves.items()}
        if ERROR in answer and "" not in answer:
            text = str(answer[ERROR])
            if text.startswith("WeightsError: "):
                raise WeightsError(f"{name}: {text.removeprefix('WeightsError: ')}")
            raise InputError(f"{name}: the model failed to {method}:\n{text}")
        answer.pop("", None)
        return answer


def _wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _wrapped(item) for key, item in value.items()}
    return Tensor(value, f"numpy.{value.dtype.name}") if isinstance(value, np.ndarray) else value
