"""Where two models are compared."""

from __future__ import annotations

from typing import NamedTuple

from tensorparity.core.values import Array

_WORDS = {"input gradient": "gradient of input {name}", "buffer": "buffer {name}"}


class Place(NamedTuple):
    kind: str  # input or output, of a layer; gradient, buffer or update, of a weight; or input gradient
    name: str  # of that layer, weight or input; empty for the model itself
    path: str = ""  # within a nested input or output
    call: int = 1  # of a layer that is called several times

    @property
    def is_activation(self) -> bool:
        return self.kind in ("input", "output")

    @property
    def is_gradient(self) -> bool:
        return self.kind in ("gradient", "input gradient")

    @property
    def is_result(self) -> bool:
        return self.is_activation and not self.name

    def __str__(self) -> str:
        name = (self.name or "the model") + f" (call {self.call})" * (self.call > 1)
        return _WORDS.get(self.kind, "{kind}{path} of {name}").format(
            kind=self.kind, path=self.path, name=name
        )


Arrays = dict[str, Array]
Readings = dict[Place, Array]
