"""Where two models are compared."""

from __future__ import annotations

from typing import NamedTuple

from tensorparity.core.values import Array
from tensorparity.port.shelf import Stored

_WORDS = {
    "input gradient": "gradient of input {name}",
    "buffer": "buffer {name}",
    "setting": "setting {path} of {name}",
    "schedule": "learning rate",
    "free run": "{name} of the free run",
}


class Place(NamedTuple):
    # input, output, setting or dropout, of a layer; gradient, buffer, update, training or tie, of a weight;
    # input gradient; schedule; or free run
    kind: str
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

    @property
    def layer(self) -> str:
        if self.kind in ("gradient", "buffer", "update", "training", "tie"):
            return self.name.rpartition(".")[0]
        return self.name if self.kind in ("input", "output", "setting", "dropout") else ""

    def __str__(self) -> str:
        name = (self.name or "the model") + f" (call {self.call})" * (self.call > 1)
        return _WORDS.get(self.kind, "{kind}{path} of {name}").format(
            kind=self.kind, path=self.path, name=name
        )


Arrays = dict[str, Array]
Shelved = dict[str, Stored]
Readings = dict[Place, Stored]
