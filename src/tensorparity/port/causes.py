"""Looks for a parting's cause, by auditing the PyTorch calls that lead to its place."""

from __future__ import annotations

import json
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from tensorparity.audit import summary
from tensorparity.audit.quotas import INDEX_NAME
from tensorparity.audit.replayer import CallRecord, Replayer
from tensorparity.core.folders import cache_folder
from tensorparity.engine import descriptions
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target
from tensorparity.port.lockstep import Pass
from tensorparity.port.partings import Parting
from tensorparity.port.places import Place
from tensorparity.port.remote_model import RemoteModel


def name_causes(
    parting: Parting, place: Place, port: RemoteModel, twin: RemoteModel, given: Pass, engine: Engine
) -> None:
    """`twin` is the PyTorch model again, in a worker of `engine`."""
    known_by_id, target = engine.catalogue.known, port.target
    with tempfile.TemporaryDirectory(dir=cache_folder("scratch")) as name:
        folder = Path(name)
        # A buffer is written by the function inside its layer, which every framework has.
        whole_layers = place.kind != "buffer"
        reached = twin.record(
            folder, given.state, given.inputs, given.training, given.gradients, whole_layers
        )
        sites = json.loads((folder / INDEX_NAME).read_text(encoding="utf-8"))["sites"]
        replayer = Replayer(engine, [target])
        calls = [replayer.replay(site, folder) for site in _suspects(place, sites, reached)]
    for call in calls:
        verdict = call["targets"][target.name]
        if port.library:
            if verdict["rewritten"] == "differs":
                parting.advice += [f"{call['api']} at {summary.place(call)} differs by itself on this data."]
            continue
        seen = [
            s
            for s in verdict["seen"]
            if s["outcome"] == "differs" and (s["aspect"] == "gradient") == place.is_gradient
        ]
        if not seen:
            continue
        known = list(dict.fromkeys(s["known"] for s in seen if s["known"]))
        parting.known += [name for name in known if name not in parting.known]
        parting.advice += [
            f"{call['api']} at {summary.place(call)}, ported as written, differs on this data:"
        ]
        parting.advice += [f"  {known_by_id[name].summary} ({name})" for name in known] or [
            f"  {seen[0]['detail']}"
        ]
        parting.advice += _rewrite(call, target)


def _suspects(place: Place, sites: list[Any], reached: list[Place]) -> list[Any]:
    """A site's `scope` is the number of places that the pass had reached before it."""
    if place.kind == "update":
        return [site for site in sites if site["api"].startswith("torch.optim.")]
    if place.is_gradient:
        return [site for site in sites if site["scope"] < len(reached)]
    if place.kind == "buffer":
        place = Place("output", place.name.rpartition(".")[0])
    if place not in reached:
        return []
    # The calls that made a result all come before the first of its tensors.
    first = last = reached.index(place)
    while first and reached[first - 1]._replace(path=place.path) == place:
        first -= 1
    return [site for site in sites if first <= site["scope"] <= last]


def _rewrite(call: CallRecord, target: Target) -> list[str]:
    verdict = call["targets"][target.name]
    if verdict["rewritten"] != "same" or call["api"] not in verdict["rewrites"]:
        return []
    source = (
        descriptions.of_rewrite(target.framework, call["api"])["source"].replace("\n\n\n", "\n\n").strip()
    )
    return ["  This rewrite agrees:", textwrap.indent(source, "    ")]
