"""Puts the base's weights and places under a port's names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from tensorparity.engine.weight_names import Naming, WeightsError, pair, refuse_misfits
from tensorparity.port.places import Place, Readings, Shelved
from tensorparity.port.remote_model import Pass, RemoteModel

Value = TypeVar("Value")


class Port:
    """A port, paired with the base."""

    def __init__(self, base: RemoteModel, model: RemoteModel, naming: Naming) -> None:
        self.model, self.name, self.naming = model, model.name, naming
        self.stopped = False  # once nothing more can be learnt from its passes
        self.takes_updates = True
        self._renamed = {name: naming.renamed(name) if name else "" for name in base.layers}
        self._origins = {new: old for old, new in self._renamed.items() if new}
        first: dict[str, str] = {}
        try:
            pieces = pair(base.weights, model.weights, naming)
            for name in pieces:
                first.setdefault(model.weights[name].owner, name)
            tensor_of = {
                name: (base.weights[piece.source].owner, piece.part) for name, piece in pieces.items()
            }
            refuse_misfits(
                [
                    f"{other} and {name} are two weights in {base.name}, but one in the model"
                    for name in pieces
                    if tensor_of[other := first[model.weights[name].owner]] != tensor_of[name]
                ]
            )
        except WeightsError as error:
            raise WeightsError(f"{model.name}: {error}") from None
        self.pieces = {name: pieces[name] for name in first.values()}  # one name for each of its tensors
        self._by_source: dict[str, list[str]] = {}
        for name, piece in self.pieces.items():
            self._by_source.setdefault(piece.source, []).append(name)
        holders: dict[tuple[str, int], str] = {}
        self.untied = {
            name: other
            for name in self.pieces
            if (other := holders.setdefault(tensor_of[name], name)) != name
        }

    def weights(self, shelved: Shelved) -> Shelved:
        return {
            name: shelved[source].rows(part, parts)
            for name, (source, part, parts) in self.pieces.items()
            if source in shelved
        }

    def places(self, readings: Readings) -> Readings:
        found = {}
        for place, stored in readings.items():
            if place.kind in ("gradient", "buffer"):
                for name in self._by_source.get(place.name, ()):
                    found[place._replace(name=name)] = stored.rows(*self.pieces[name][1:])
            else:
                found |= self._at_layers({place: stored})
        return found

    def own_places(self, readings: Readings) -> Readings:
        """Of the port's readings, those that can have a partner."""
        return {
            p: s for p, s in readings.items() if p.kind not in ("gradient", "buffer") or p.name in self.pieces
        }

    def given(self, given: Pass) -> Pass:
        forced, keys = self.places(given.forced), self._at_layers(given.keys)
        return Pass(given.step, self.weights(given.state), given.inputs, given.training, forced, keys)

    def layer_name(self, name: str) -> str | None:
        """None for one that is skipped, and for a wrapper whose name the port does without."""
        renamed = self._renamed.get(name, name)
        is_left_out = not renamed or self.naming.skips(name) or self.naming.skips(renamed)
        return None if name and is_left_out else renamed

    def origin(self, place: Place) -> Place:
        if place.name in self.pieces and not place.is_activation:
            return place._replace(name=self.pieces[place.name].source)
        return place._replace(name=self._origins.get(place.name, place.name))

    def line_of(self, place: Place, calls: Mapping[Place, str]) -> str:
        """Where the porter should look."""
        layer = self.model.layers.get(place.layer, self.model.layers[""])
        if place.kind in ("update", "schedule"):
            return self.model.update_line
        if place.kind == "input":
            return calls.get(place._replace(path="")) or layer.built_at
        computes = place.kind in ("output", "dropout") or place.is_gradient
        return (layer.defined_at if computes else "") or layer.built_at

    def _at_layers(self, values: Mapping[Place, Value]) -> dict[Place, Value]:
        named = ((p, self.layer_name(p.name) if p.is_activation else p.name, v) for p, v in values.items())
        return {place._replace(name=name): value for place, name, value in named if name is not None}
