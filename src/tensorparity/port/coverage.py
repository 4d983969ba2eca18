"""Keeps account of what the passes of a check have reached, and says what they have not."""

from __future__ import annotations

import math

import numpy as np

from tensorparity.core.text import counted, some_of
from tensorparity.engine.weight_names import Naming
from tensorparity.port.partings import PortReport, mention
from tensorparity.port.places import Place, Shelved
from tensorparity.port.remote_model import Pass, RemoteModel, Trace


class Reach:
    def __init__(self, base: RemoteModel, naming: Naming, report: PortReport) -> None:
        self.base, self.naming, self.report = base, naming, report
        self.unmatched: dict[str, dict[str, None]] = {}  # by port, the layers that it lacks
        self._layers: set[str] = set()
        self._gradients: dict[str, bool] = {}  # whether one was ever other than zero
        self._batches: list[Shelved] = []
        self._has_result = self.has_nan = self._drops = False
        self.is_spoiled = False  # by a parting, after which a port's gradients say nothing
        self._largest = 0

    def add(self, given: Pass, trace: Trace) -> None:
        self._batches += [given.inputs] * (given.inputs not in self._batches)
        self._drops |= bool(trace.drops)
        for text in trace.opaque:
            mention(self.report.unchecked, text)
        for drop in (drop for drop in trace.drops if drop.rate is None):
            mention(self.report.not_covered, f"the rate of {drop.layer}")
        for place, stored in trace.readings.items():
            self._layers.add(place.name if place.is_activation else "")
            self._largest = max(self._largest, stored.size)
            if not stored.size:
                continue
            values = stored.load()
            self._has_result |= place.is_result
            low, high = (float(np.real(end)) for end in (values.min(), values.max()))
            if place.kind == "gradient":
                self._gradients[place.name] = self._gradients.get(place.name, False) or bool(low or high)
            # A mask may be infinite, and so may some of a model's logits.
            infinite = math.isinf(low) or math.isinf(high)
            if math.isnan(low) or (
                infinite and (place.is_gradient or (place.is_result and not np.isfinite(values).any()))
            ):
                self._not_finite(given, place, "NaN" if math.isnan(low) else "infinity")

    def _not_finite(self, given: Pass, place: Place, what: str) -> None:
        if not self.has_nan:
            self.report.unchecked.append(
                f"{self.base.name} gives {what} at the {place}, in step {given.step}, so agreement there "
                "says nothing; give inputs like those that the model is meant for"
            )
        self.has_nan = True

    def conclude(self) -> None:
        report, base = self.report, self.base
        if not self._batches:
            return
        empty = [n for n in self._batches[0] if not any(n in b and b[n].size for b in self._batches)]
        if empty or not self._has_result:
            report.unchecked.append(
                f"input {some_of(empty)} is empty" if empty else "all that the model returns is empty"
            )
        skipped = [name for name in (*base.layers, *base.weights) if name and self.naming.skips(name)]
        trained = [n for n, outline in base.weights.items() if n in base.trained and outline.owner == n]
        idle = {
            layer: None
            for name in trained
            if name not in self._gradients and (layer := name.rpartition(".")[0]) not in {"", *self._layers}
            if not any(f"{name}.".startswith(f"{other}.") for other in skipped)
        }
        if idle:
            report.unchecked.append(
                f"{some_of(idle)} never ran; give inputs that reach every layer, or name these in skip"
            )
        unpaired = max(map(len, self.unmatched.values()), default=0) + len(self._layers.intersection(skipped))
        report.covered[:0] = [
            f"{counted(len(self._layers - {''}) - unpaired, 'layer')} and the results, on "
            f"{counted(len(self._batches), 'batch', 'batches')}, in training and eval mode",
            f"every element, the largest tensor having {self._largest:,}",
            *[f"the gradients of {counted(len(self._gradients.keys() & trained), 'weight')}"]
            * (bool(trained) and not self.is_spoiled),
            *["buffers, ties, which weights train, each eps and each dropout's rate"]
            * bool(base.layers.keys() - {""}),
        ]
        still = [n for n in trained if not self._gradients.get(n) and n.rpartition(".")[0] not in idle]
        report.not_covered += [f"the gradient of {some_of(still)}, which is zero here"] * bool(still)
        report.not_covered += ["the gradients and other places that a parting spoils"] * self.is_spoiled
        report.not_covered += [f"what is skipped: {some_of(skipped)}"] * bool(skipped)
        report.not_covered += ["dropout's masks"] * self._drops + ["initialisation", "other inputs"]
        for port, layers in self.unmatched.items():
            mention(
                report.notes,
                f"{port} has no output of {some_of(layers)}, so each is checked only by what follows it",
            )
