"""A handle on a model that lives in a worker. Its methods are those of `HostedModel`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from tensorparity.core.errors import InputError
from tensorparity.engine.targets import Target
from tensorparity.engine.weights import WeightsError
from tensorparity.port import hosted_model
from tensorparity.port.places import Arrays, Place, Readings
from tensorparity.worker.supervisor import RequestFailed, Worker


class RemoteModel:
    def __init__(self, target: Target, worker: Worker, wide: bool = False, library: str = "") -> None:
        """With `library`, the model is PyTorch code that runs on `tensorparity.compat`."""
        self.target, self._worker, self._wide, self.library = target, worker, wide, library

    def build(self, spec: str, folder: str, paths: list[str], seed: int) -> bool:
        """Whether the builder gave an optimizer."""
        return bool(self._ask("build", spec=spec, folder=folder, paths=paths, seed=seed))

    def state(self) -> Arrays:
        return dict(self._ask("state"))

    def run(self, state: Arrays, inputs: Arrays, training: bool, forced: Readings) -> Readings:
        self._ask("load", state=state)
        readings = self._ask("run", inputs=inputs, training=training, forced=list(forced.items()))
        return {Place(*place): value for place, value in readings}

    def step(self, state: Arrays, gradients: Arrays) -> Arrays:
        self._ask("load", state=state)
        return dict(self._ask("step", gradients=gradients))

    def record(
        self,
        folder: Path,
        state: Arrays,
        inputs: Arrays,
        training: bool,
        gradients: Arrays,
        whole_layers: bool,
    ) -> list[Place]:
        self._ask("load", state=state)
        run = {"inputs": inputs, "training": training, "gradients": gradients, "whole_layers": whole_layers}
        return [Place(*place) for place in self._ask("record", folder=str(folder), **run)]

    def _ask(self, method: str, **arguments: Any) -> Any:
        name = self.target.name + " in float64" * self._wide
        try:
            reply = self._worker.ask(
                hosted_model.handle, wide=self._wide, library=self.library, method=method, arguments=arguments
            )
        except RequestFailed as error:
            raise InputError(f"{name}: the model's worker gave no answer: {error}") from None
        if "misfit" in reply:
            raise WeightsError(f"{name}: {reply['misfit']}")
        if "error" in reply:
            raise InputError(f"{name}: the model failed to {method}:\n{reply['error']}")
        return reply["answer"]
