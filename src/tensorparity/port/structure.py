"""Compares what no tensor of a pass need show: ties, which weights train, settings and dropout."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tensorparity.core.text import short_line
from tensorparity.port.hosted.dropout import Drop
from tensorparity.port.pairing import Port
from tensorparity.port.partings import Parting
from tensorparity.port.places import Place
from tensorparity.port.remote_model import RemoteModel


def weight_partings(base: RemoteModel, port: Port) -> Iterator[tuple[Place, Parting]]:
    for name, other in port.untied.items():
        detail = f"it is a weight of its own, where in {base.name} it is the same tensor as {other}"
        yield _parting(port, Place("tie", name), detail, f"compute with {other} there")
    for name, piece in port.pieces.items():
        trains, should = name in port.model.trained, piece.source in base.trained
        if trains != should:
            ours, theirs = ("trains", "does not") if trains else ("is frozen", "trains")
            fix = "stop its gradient" if trains else "let it train"
            yield _parting(port, Place("training", name), f"it {ours}, and in {base.name} it {theirs}", fix)


def setting_partings(base: RemoteModel, port: Port) -> Iterator[tuple[Place, Parting]]:
    for name, layer in base.layers.items():
        own_name = port.layer_name(name)
        own = port.model.layers.get(own_name) if own_name is not None else None
        if own_name is not None and own and not _agree(own.eps, layer.eps, 1e-6):
            detail = f"its eps is {own.eps:g} where {layer.eps:g} is right"
            yield _parting(
                port, Place("setting", own_name, "eps"), detail, f"give it an eps of {layer.eps:g}"
            )


def dropout_partings(
    base: str, right: list[Drop], port: Port, got: list[Drop]
) -> Iterator[tuple[Place, Parting]]:
    """A layer on one side may be a function on the other, so they are matched by rate and by input."""
    missing, extra = [drop for drop in right if not port.naming.skips(drop.layer)], list(got)
    for matches in (_same_in_full, _same):
        for drop in list(missing):
            if partner := next((other for other in extra if matches(drop, other)), None):
                missing.remove(drop)
                extra.remove(partner)
    for drop in missing:
        name, origin = (
            port.layer_name(drop.layer) or "",
            f"{base} drops {_words(drop)} at {short_line(drop.line)}",
        )
        near = [
            other for other in extra if other.layer == name or _agree(other.size or -1, drop.size or -2, 1e-4)
        ]
        if partner := next(iter(near or extra), None):
            extra.remove(partner)
            elsewhere = not _agree(partner.size, drop.size, 1e-4)
            detail = f"it drops {_words(partner)}{' of another tensor' * elsewhere}, where {origin}"
            fix = "move it there" if elsewhere else f"drop {_words(drop)}"
            yield _parting(port, Place("dropout", partner.layer), detail, fix, partner.line)
        else:
            yield _parting(
                port, Place("dropout", name), f"it drops nothing, where {origin}", "add that dropout"
            )
    for drop in (drop for drop in extra if not port.naming.skips(drop.layer)):
        detail = f"it drops {_words(drop)}, where {base} drops nothing"
        yield _parting(port, Place("dropout", drop.layer), detail, "switch it off", drop.line)


def _same(one: Drop, other: Drop) -> bool:
    return (
        _agree(one.rate, other.rate, 1e-6)
        and _agree(one.size, other.size, 1e-4)
        and {one.whole_channels, other.whole_channels} != {True, False}
    )


def _same_in_full(one: Drop, other: Drop) -> bool:
    return _same(one, other) and (one.size is None, one.rate is None) == (
        other.size is None,
        other.rate is None,
    )


def _agree(one: float | None, other: float | None, share: float) -> bool:
    """What is not known agrees with anything."""
    return one is None or other is None or math.isclose(one, other, rel_tol=share) or math.isnan(one + other)


def _words(drop: Drop) -> str:
    return ("a share" if drop.rate is None else f"{drop.rate:g}") + " of the channels" * bool(
        drop.whole_channels
    )


def _parting(port: Port, place: Place, detail: str, fix: str, line: str = "") -> tuple[Place, Parting]:
    layer = port.model.layers.get(place.layer)
    # The rate of a framework's own layer is set where it is built.
    line = layer.built_at if layer and not layer.defined_at else line or port.line_of(place, {})
    return place, Parting(
        port.name, 1, str(place), detail, advice=[f"fix: {fix}"], line=line, kind=place.kind
    )
