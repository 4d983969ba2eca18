"""Looks for a parting's cause.

`audit` says which of the PyTorch calls before the place would differ in a literal port. One is named only
if the model, with that call made as the literal port makes it, gives what the real port gave.
"""

from __future__ import annotations

import contextlib
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tensorparity.audit import fixes, summary
from tensorparity.audit.quotas import INDEX_NAME
from tensorparity.audit.replayer import Replayer
from tensorparity.core.text import short_line
from tensorparity.engine.descriptions import of_known
from tensorparity.engine.library_usage import usage
from tensorparity.engine.targets import library_of
from tensorparity.port.hosted import literal
from tensorparity.port.hosts import Hosts, catalogue
from tensorparity.port.pairing import Port
from tensorparity.port.partings import Parting, PortReport, mention
from tensorparity.port.places import Arrays, Place, Readings, Shelved
from tensorparity.port.remote_model import Pass, RemoteModel, Trace
from tensorparity.worker.supervisor import RequestFailed

_SEARCHES = 3  # for each port, beyond those that end in an accepted cause
_SEARCH_SECONDS = 120
_SITES, _SITES_PER_LINE, _TRIED_ALONE = 48, 2, 8


class Suspect(NamedTuple):
    """A call that differs in a literal port."""

    api: str
    line: str
    shown_line: str
    known: tuple[str, ...]  # an empty name stands for a difference that no entry explains
    library_agrees: bool


class CauseFinder:
    def __init__(self, hosts: Hosts, base: RemoteModel, accept: frozenset[str], report: PortReport) -> None:
        self.hosts, self.base, self.accept, self.report = hosts, base, accept, report
        self._searches: Counter[str] = Counter()
        self._accepted: dict[str, list[Suspect]] = defaultdict(list)
        self._predictions: dict[Any, Readings] = {}

    def explain_pass(
        self, parting: Parting, port: Port, place: Place, given: Pass, fits: Callable[[Readings], bool]
    ) -> bool:
        """Fills in the cause, if one fits. Returns whether it is accepted."""

        def candidates() -> Iterator[list[Suspect]]:
            held = [s for s in self._accepted[port.name] if not s.api.startswith("torch.optim.")]
            yield from [[suspect] for suspect in held] + [held] * (len(held) > 1)
            run = self.base.prepared(given)
            found = [
                s for s in self._audit(parting, port, port.origin(place), self.base, run=run) if s not in held
            ]
            allowed = list(filter(self._is_accepted, found))
            for others in ([], held) if held else (held,):
                yield from ([*others, suspect] for suspect in found[:_TRIED_ALONE])
                yield from (others + group for group in (allowed, found) if len(group) > 1)

        def predicts(chosen: list[Suspect]) -> bool:
            return any(fits(self._predict(port, chosen, spelled_out, given)) for spelled_out in (False, True))

        return self._explain(parting, port, candidates, predicts)

    def explain_update(
        self,
        parting: Parting,
        port: Port,
        step: tuple[Shelved, Shelved, float],
        fits: Callable[[Arrays], bool],
    ) -> bool:
        """`fits` gets a sample of each weight, as the other framework's optimizer of that name leaves it."""

        def candidates() -> Iterator[list[Suspect]]:
            yield from ([s] for s in self._accepted[port.name] if s.api.startswith("torch.optim."))
            if port.model.library or is_literal():
                twin = self.hosts.build(self.hosts.base, "suspect")  # the base's optimizer must not move
                twin.load(step[0])
                update = {"gradients": step[1], "scale": step[2]}
                found = self._audit(parting, port, Place("update", ""), twin, update=update)
                twin.release()
                yield from ([s._replace(shown_line=short_line(self.base.layers[""].built_at))] for s in found)

        def is_literal() -> bool:
            key = port.name, "update", parting.step
            if key not in self._predictions:
                history = self.base.ask("optimizer_history")
                self._predictions[key] = (
                    self._as_written(port, literal.steps_as_written, history=history) or {}
                )
            predicted: Any = self._predictions[key]
            return fits(predicted)

        return self._explain(parting, port, candidates, lambda _: is_literal())

    def forget_predictions(self) -> None:
        self._predictions.clear()

    def _explain(
        self,
        parting: Parting,
        port: Port,
        candidates: Callable[[], Iterator[list[Suspect]]],
        fits: Callable[[list[Suspect]], bool],
    ) -> bool:
        if self.hosts.base.framework != "torch" or self._searches[port.name] >= _SEARCHES:
            return False
        self.hosts.progress.now(f"looking for the cause at the {parting.place}")
        try:
            chosen = next(filter(fits, candidates()), [])
        except Exception as error:  # the parting stands without its cause
            reason = (str(error).splitlines() or [type(error).__name__])[-1]
            mention(self.report.notes, f"the search for a cause on {port.name} failed: {reason}")
            chosen = []
        for suspect in chosen:
            parting.known += [name for name in suspect.known if name and name not in parting.known]
            parting.advice += _advice(suspect, port)
        if chosen and all(map(self._is_accepted, chosen)):
            self._accepted[port.name] += [s for s in chosen if s not in self._accepted[port.name]]
            return True
        self._searches[port.name] += 1
        return False

    def _is_accepted(self, suspect: Suspect) -> bool:
        return self.accept.issuperset(suspect.known)

    def _audit(
        self, parting: Parting, port: Port, place: Place, model: RemoteModel, **what: Any
    ) -> list[Suspect]:
        with tempfile.TemporaryDirectory(dir=self.hosts.scratch.folder) as name:
            reached = [Place(*p) for p in model.ask("record", folder=name, **what)]
            sites = json.loads(Path(name, INDEX_NAME).read_text(encoding="utf-8"))["sites"]
            replayer = Replayer(self.hosts.engine, [port.model.target])
            calls = []
            deadline = time.monotonic() + _SEARCH_SECONDS
            for site in _thinned(_leading_to(place, sites, reached)):
                if time.monotonic() > deadline and not self.accept:
                    mention(self.report.notes, f"the search for a cause at the {parting.place} was cut short")
                    break
                self.hosts.progress.now(f"replaying {site['api']} on {port.name}")
                calls.append(replayer.replay(site, Path(name)))
        found = []
        for call in calls:
            verdict, line = call["targets"][port.name], f"{call['file']}:{call['line']}"
            known = [
                seen["known"]
                for seen in verdict["seen"]
                if seen["outcome"] == "differs" and (seen["aspect"] == "gradient") <= place.is_gradient
            ]
            if port.model.library and verdict["rewritten"] == "differs":
                mention(
                    parting.advice, f"{call['api']} at {summary.place(call)} differs by itself on this data."
                )
            elif known and not port.model.library:
                agrees = verdict["rewritten"] == "same"
                found.append(
                    Suspect(call["api"], line, summary.place(call), tuple(dict.fromkeys(known)), agrees)
                )
        return list(dict.fromkeys(found))

    def _predict(self, port: Port, chosen: list[Suspect], spelled_out: bool, given: Pass) -> Readings:
        key = port.name, spelled_out, *chosen
        if key not in self._predictions:
            calls = [(suspect.api, suspect.line) for suspect in chosen]
            turn = self.base.ask(
                "predict", calls=calls, spelled_out=spelled_out, run=self.base.prepared(given)
            )
            while "question" in turn:
                answer = self._as_written(port, literal.call_as_written, **turn["question"])
                turn = self.base.ask("resume", answer=answer)
            self._predictions[key] = port.places(Trace.of(turn["result"]).readings) if turn["result"] else {}
        return self._predictions[key]

    def _as_written(self, port: Port, function: Callable[..., Any], **arguments: Any) -> Any:
        with contextlib.suppress(RequestFailed):
            return self.hosts.engine.workers.get(port.model.target).ask(function, **arguments)
        return None


def _leading_to(place: Place, sites: list[Any], reached: list[Place]) -> list[Any]:
    """A site's `scope` is the number of places that the pass had reached before it."""
    if place.kind == "update":
        return [site for site in sites if site["api"].startswith("torch.optim.")]
    if place.is_gradient:  # it comes from the calls that follow its layer, the nearest first
        start = next((i for i, p in enumerate(reached) if p.name == place.layer), 0) if place.layer else 0
        passed = [site for site in sites if site["scope"] < len(reached)]
        return sorted(passed, key=lambda site: site["scope"] < start)
    if place.kind == "buffer":
        place = Place("output", place.layer)
    spots = [i for i, p in enumerate(reached) if p._replace(path="") == place._replace(path="")]
    if not spots:
        return []
    return [site for site in sites if spots[0] <= site["scope"] <= spots[-1]]


def _thinned(sites: list[Any]) -> list[Any]:
    """A model's blocks repeat their lines."""
    seen: Counter[Any] = Counter()
    kept = []
    for site in sites:
        seen[key := (site["api"], site["file"], site["line"])] += 1
        kept += [site] * (seen[key] <= _SITES_PER_LINE)
    return kept[:_SITES]


def _advice(suspect: Suspect, port: Port) -> list[str]:
    entries = [catalogue().known[name] for name in suspect.known if name]
    call = f"{suspect.api} at {suspect.shown_line}"
    lines = [f"cause: {call}. {entry.summary} ({entry.id})" for entry in entries[:2]]
    lines = lines or [f"cause: {call} gives just this when it is ported as written"]
    library = library_of(port.model.target.framework)
    if len(suspect.known) == len(entries) == 1 and (fix := fixes.native(suspect.api, of_known(entries[0]))):
        return [*lines, f"fix: {fix}"]
    if library and suspect.library_agrees:
        return [*lines, f"fix: {fixes.rewritten(usage(library, suspect.api))}"]
    return lines
