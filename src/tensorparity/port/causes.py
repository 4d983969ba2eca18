"""Looks for a parting's cause, by auditing the PyTorch calls that lead to its place."""

from __future__ import annotations

import json
import tempfile
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorparity.adapters.targets import Target
from tensorparity.audit.replaying import CallRecord, Replayer
from tensorparity.audit.sampling import INDEX_NAME
from tensorparity.audit.summary import place
from tensorparity.folders import cache_folder
from tensorparity.port.partings import Parting
from tensorparity.port.remote import Remote
from tensorparity.suite import descriptions
from tensorparity.suite.catalogue import Catalogue
from tensorparity.suite.workers import Workers


def name_causes(
    parting: Parting,
    target: Target,
    twin: Remote,
    run: Mapping[str, Any],
    catalogue: Catalogue,
    workers: Workers,
) -> None:
    """`twin` is a PyTorch model that holds the step's weights, and `run` is what its `record` takes."""
    summaries = {known.id: known.summary for known in catalogue.known}
    with tempfile.TemporaryDirectory(dir=cache_folder("scratch")) as folder:
        # A buffer is written by the function inside its layer, which every framework has.
        twin.ask("record", folder=folder, whole_layers=not parting.place.startswith("buffer"), **run)
        recorded = json.loads(Path(folder, INDEX_NAME).read_text(encoding="utf-8"))
        replayer = Replayer(catalogue, workers, twin.target, [target])
        calls = [replayer.replay(site, Path(folder)) for site in _suspects(parting.place, recorded)]
    for call in calls:
        verdict = call["targets"][target.name]
        is_gradient = parting.place.startswith("gradient")
        seen = [
            s
            for s in verdict["seen"]
            if s["outcome"] == "differs" and (s["aspect"] == "gradient") == is_gradient
        ]
        if not seen:
            continue
        known = list(dict.fromkeys(s["known"] for s in seen if s["known"]))
        parting.known += [name for name in known if name not in parting.known]
        parting.advice += [f"{call['api']} at {place(call)}, ported as written, differs on this data:"]
        parting.advice += [f"  {summaries[name]} ({name})" for name in known] or [f"  {seen[0]['detail']}"]
        parting.advice += _rewrite(call, target)


def _suspects(parted: str, recorded: Mapping[str, Any]) -> list[Any]:
    sites, reached = recorded["sites"], recorded["reached"]
    if parted.startswith("update"):
        return [site for site in sites if site["api"].startswith("torch.optim.")]
    if parted.startswith("gradient"):
        return [site for site in sites if site["scope"] < len(reached)]
    if parted.startswith("buffer"):
        parted = f"output of {parted.removeprefix('buffer ').rpartition('.')[0] or 'the model'}"
    parted = parted.removeprefix("eval-mode ")
    if parted not in reached:
        return []
    # The calls that made a result all come before the first of its tensors.
    last = reached.index(parted)
    first = last
    while first and _owner(reached[first - 1]) == _owner(parted):
        first -= 1
    return [site for site in sites if first <= site["scope"] <= last]


def _owner(name: str) -> tuple[str, str]:
    return name[:2], name.partition(" of ")[2]


def _rewrite(call: CallRecord, target: Target) -> list[str]:
    verdict = call["targets"][target.name]
    if verdict["rewritten"] != "same" or call["api"] not in verdict["rewrites"]:
        return []
    source = (
        descriptions.of_rewrite(target.framework, call["api"])["source"].replace("\n\n\n", "\n\n").strip()
    )
    return ["  This rewrite agrees:", textwrap.indent(source, "    ")]
