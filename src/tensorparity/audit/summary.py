"""An audit's document, sorted into what a porter must act on."""

from __future__ import annotations

import os
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tensorparity.audit import quotas
from tensorparity.audit.replayer import RANDOM

SILENT, LOUD, ELSEWHERE, UNCHECKED = (
    "Silently differs on your data",
    "Raises or crashes",
    "Agrees now, but differs on other inputs",
    "Not checked",
)
_LINES_SHOWN = 3


@dataclass
class Entry:
    api: str
    places: list[str]
    notes: list[str]
    rewrites: dict[str, str]
    rewritten: str


def exit_status(document: Mapping[str, Any]) -> int:
    outcomes = {v["as_written"] for call in document["calls"] for v in call["targets"].values()}
    unavailable = any(target["unavailable"] for target in document["targets"].values())
    if document["script"]["ended"] == "failed" or unavailable or not outcomes - {"not_run"}:
        return 2
    return 0 if outcomes <= {"same", "not_run"} else 1


def headline(document: Mapping[str, Any]) -> list[str]:
    calls, script = document["calls"], document["script"]
    replayed = [call for call in calls if call["replayed"]]
    random = sum(any(v["reason"] == RANDOM for v in call["targets"].values()) for call in replayed)
    ending = {"stopped": ", until --max-calls stopped it", "interrupted": ", until it was interrupted"}
    lines = [
        f"{script['calls']} calls recorded, {len(calls)} distinct{ending.get(script['ended'], '')}. "
        f"Replayed {len(replayed)} of them, on {sum(call['replayed'] for call in calls)} examples"
        + (f"; {random} are random, so their values were not compared." if random else ".")
    ]
    if any(call["count"] > call["replayed"] > 0 for call in calls):
        lines.append(
            "Sampled: the first call with each set of shapes and arguments, later ones with new kinds "
            f"of value, a few more of small ones, and {quotas.OPTIMIZER_STEPS} steps of an optimizer."
        )
    return lines + [f"The script failed:\n{script['error']}"] * (script["ended"] == "failed")


def tally(document: Mapping[str, Any], target: str) -> str:
    facts = document["targets"][target]
    if facts["unavailable"]:
        return f"{target}: not run: {facts['unavailable']}"
    outcomes = [call["targets"][target]["as_written"] for call in document["calls"]]
    counts = {name: outcomes.count(name) for name in ("same", "differs", "not_run")}
    return (
        f"{target} {facts['version']}: {counts['same']} same as written, "
        f"{counts['differs']} silently different, "
        f"{len(outcomes) - sum(counts.values())} failing, {counts['not_run']} not checked"
    )


def sections(document: Mapping[str, Any], target: str) -> dict[str, list[Entry]]:
    """Lines with one API and one cause share an entry."""
    found: dict[str, dict[Any, Entry]] = defaultdict(dict)
    for call in document["calls"] if not document["targets"][target]["unavailable"] else ():
        verdict = call["targets"][target]
        outcome, rewrites = (
            verdict["as_written"],
            {a: document["rewrites"][target][a] for a in verdict["rewrites"]},
        )
        if verdict["reason"]:
            reason = ("in part: " if outcome != "not_run" else "") + verdict["reason"]
            entry = Entry(call["api"], [], [reason], {}, "")
            found[UNCHECKED].setdefault((call["api"], reason), entry).places.append(place(call))
        if outcome == "not_run" or (outcome == "same" and not verdict["elsewhere"]):
            continue
        heading = {"differs": SILENT, "same": ELSEWHERE}.get(outcome, LOUD)
        notes = list(dict.fromkeys(f"{seen['call'][:150]}: {seen['detail']}" for seen in verdict["seen"]))
        notes += [f"cause: {_cause(document, name)}" for name in verdict["known"]]
        if outcome == "same":
            notes += [_cause(document, name) for name in verdict["elsewhere"]]
        elif any(not seen["known"] and seen["outcome"] == "differs" for seen in verdict["seen"]):
            notes += [f"possible cause: {_cause(document, name)}" for name in verdict["elsewhere"]] or [
                "no known difference explains this"
            ]
        key = (
            call["api"],
            outcome,
            verdict["rewritten"],
            *((s["known"], s["aspect"]) for s in verdict["seen"]),
        )
        entry = Entry(call["api"], [], notes, rewrites, verdict["rewritten"])
        found[heading].setdefault(key, entry).places.append(place(call))
    return {name: list(found[name].values()) for name in (SILENT, LOUD, ELSEWHERE, UNCHECKED) if found[name]}


def as_text(document: Mapping[str, Any]) -> Iterator[str]:
    yield from headline(document)
    for target in document["targets"]:
        yield f"\n{tally(document, target)}"
        printed: set[str] = set()
        for heading, entries in sections(document, target).items():
            yield f"\n  {heading}"
            for entry in entries:
                more = len(entry.places) - _LINES_SHOWN
                yield f"    {entry.api} at {', '.join(entry.places[:_LINES_SHOWN])}" + f" and {more} more" * (
                    more > 0
                )
                yield from (f"      {note}" for note in entry.notes)
                yield from _rewrite_lines(heading, entry, printed)


def rewrite_verdict(entry: Entry) -> str:
    if not entry.rewrites:
        return "no rewrite is known"
    if entry.rewritten == "not_run":
        return "rewrite, whose values were not compared"
    result = "agrees" if entry.rewritten == "same" else f"also fails ({entry.rewritten})"
    return f"rewrite, which {result} on your data"


def _rewrite_lines(heading: str, entry: Entry, printed: set[str]) -> Iterator[str]:
    if heading == ELSEWHERE and entry.rewrites:
        yield f"      rewrite: tensorparity explain {entry.api}"
    elif heading in (SILENT, LOUD):
        sources = [source for source in entry.rewrites.values() if source not in printed]
        yield f"      {rewrite_verdict(entry)}" + (":" if sources else " (above)" if entry.rewrites else "")
        yield from (textwrap.indent(source.replace("\n\n\n", "\n\n").strip(), " " * 8) for source in sources)
        printed.update(sources)


def _cause(document: Mapping[str, Any], name: str) -> str:
    return f"{document['known'][name]['summary']} ({name})"


def place(call: Mapping[str, Any]) -> str:
    file = call["file"].rpartition("site-packages" + os.sep)[2].removeprefix(os.getcwd() + os.sep)
    return f"{file}:{call['line']}"
