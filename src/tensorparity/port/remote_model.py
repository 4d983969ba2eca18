"""A handle on a model that lives in a worker. What it asks is answered in `hosted/`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tensorparity.core.errors import InputError
from tensorparity.engine.targets import Target
from tensorparity.engine.weight_names import Outline, WeightsError
from tensorparity.port.hosted import requests
from tensorparity.port.hosted.dropout import Drop
from tensorparity.port.places import Place, Readings, Shelved
from tensorparity.port.shelf import Scratch, Stored, stored_by_name
from tensorparity.worker.supervisor import RequestFailed, Worker

_ALWAYS_LOADED = 2**16  # elements. A pass may change a weight, but only a small one is worth that doubt
_DOING = {
    "follow_schedule": "follow its schedule",
    "free_step": "train",
    "cost": "train",
    "batches": "get batches",
}


class LayerFacts(NamedTuple):
    kind: str
    is_leaf: bool
    built_at: str
    defined_at: str  # empty for a layer of the framework's own
    eps: float | None


@dataclass(frozen=True)
class Pass:
    """What a model is given, to run once."""

    step: int
    state: Shelved
    inputs: Shelved
    training: bool
    forced: Readings = field(default_factory=dict)
    keys: Mapping[Place, list[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Trace:
    """What one pass has left."""

    readings: Readings
    keys: dict[Place, list[Any]]
    lines: dict[Place, str]
    drops: list[Drop]
    opaque: list[str]
    error: str

    @classmethod
    def of(cls, sent: Mapping[str, Any]) -> Trace:
        readings = {Place(*place): Stored(*stored) for place, stored in sent["readings"]}
        keys, lines = ({Place(*place): value for place, value in sent[name]} for name in ("keys", "lines"))
        return cls(readings, keys, lines, [Drop(*d) for d in sent["drops"]], sent["opaque"], sent["error"])


class RemoteModel:
    def __init__(
        self, target: Target, worker: Worker, scratch: Scratch, role: str, library: str, **source: Any
    ) -> None:
        """Builds it. With `library`, the model is PyTorch code that runs on `tensorparity.compat`."""
        self.target, self.name, self.library = target, target.name, library
        self._worker, self._scratch, self._role = worker, scratch, role
        self._loaded: Shelved = {}
        facts = self.ask("build", **source)
        self.weights = {name: Outline(*outline) for name, outline in facts["weights"].items()}
        self.trained = set(facts["trained"])
        self.layers = {name: LayerFacts(*layer) for name, layer in facts["layers"].items()}
        self.has_optimizer: bool = facts["has_optimizer"]
        self.has_scheduler: bool = facts["has_scheduler"]
        self.update_line: str = facts["update_line"]

    def state(self) -> Shelved:
        self._loaded = self.shelved("state")
        return dict(self._loaded)

    def load(self, state: Shelved) -> None:
        kept = {n for n in self.trained if n in self._loaded and self._loaded[n].size > _ALWAYS_LOADED}
        self.ask("load", state={n: s for n, s in state.items() if n not in kept or self._loaded[n] != s})
        self._loaded = dict(state)

    def run(self, given: Pass, nudge: int = 0) -> Trace:
        return Trace.of(self.ask("run", **self.prepared(given), nudge=nudge))

    def prepared(self, given: Pass) -> dict[str, Any]:
        """Loads the weights, and gives the other arguments of that pass."""
        self.load(given.state)
        return {
            "file": self._scratch.new(),
            "inputs": given.inputs,
            "training": given.training,
            "forced": list(given.forced.items()),
            "keys": list(given.keys.items()),
        }

    def update(self, state: Shelved, gradients: Shelved, scale: float) -> dict[str, Any]:
        self.load(state)
        self._loaded = {}
        return dict(self.ask("update", gradients=gradients, scale=scale))

    def shelved(self, method: str, **arguments: Any) -> Shelved:
        return stored_by_name(self.ask(method, file=self._scratch.new(), **arguments))

    def release(self) -> None:
        self._worker.ask(requests.release, role=self._role)

    def ask(self, method: str, **arguments: Any) -> Any:
        doing = _DOING.get(method, method)
        try:
            reply = self._worker.ask(
                requests.handle, role=self._role, library=self.library, method=method, arguments=arguments
            )
        except RequestFailed as error:
            cure = "; if it is only slow, raise the timeout" * str(error).startswith("timeout")
            raise WorkerLost(
                f"{self.name}: asked to {doing}, the model's worker gave no answer: {error}{cure}"
            ) from None
        if "misfit" in reply:
            raise WeightsError(f"{self.name}: {reply['misfit']}")
        if "refusal" in reply:
            raise InputError(f"{self.name}: {reply['refusal']}")
        if "error" in reply:
            raise InputError(f"{self.name}: the model failed to {doing}:\n{reply['error']}")
        return reply["answer"]


class WorkerLost(InputError):
    """It crashed, hung or ran out of memory, and took its models with it."""
