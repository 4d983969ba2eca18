"""An audit's document, sorted into what a porter must act on and what it does not know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tensorparity.audit import fixes
from tensorparity.audit.verdicts import RANDOM
from tensorparity.case.dialect import short_name
from tensorparity.core.text import counted, short_line, some_of

Document = Mapping[str, Any]
_HARMS = {
    "differs": "silently differs",
    "crashes": "crashes",
    "timeout": "hangs",
    "raises": "raises",
    "missing": "is missing",
}
_SHORT = 90


@dataclass
class NeededChange:
    """One cause, and the lines that meet it."""

    call: Mapping[str, Any]  # the one that shows it worst
    finding: Mapping[str, Any]
    cause: str
    fix: str
    sources: list[str]
    places: list[str] = field(default_factory=list)

    @property
    def harm(self) -> str:
        return _HARMS[self.finding["outcome"]]

    @property
    def name(self) -> str:
        return short_name(self.call["api"])

    @property
    def detail(self) -> str:
        return str(self.finding["detail"]).removeprefix(f"{self.finding['outcome']} ")


def exit_status(document: Document, allow_unchecked: bool = False) -> int:
    outcomes = {v["as_written"] for call in document["calls"] for v in call["targets"].values()}
    unavailable = any(target["unavailable"] for target in document["targets"].values())
    if document["script"]["ended"] == "failed" or unavailable or not outcomes - {"not_run"}:
        return 2
    if outcomes - {"same", "not_run"}:
        return 1
    return 2 if unchecked(document) and not allow_unchecked else 0


def place(call: Mapping[str, Any]) -> str:
    return short_line(f"{call['file']}:{call['line']}")


def named_place(call: Mapping[str, Any]) -> str:
    return f"{short_name(call['api'])} at {place(call)}"


def changes(document: Document, target: str) -> list[NeededChange]:
    """Wrong results, wrong gradients and wrong last digits; then crashes, errors and missing names."""
    pairs = [(call, seen) for call in document["calls"] for seen in _own(call["targets"][target]["seen"])]
    pairs.sort(key=lambda pair: _harm(pair[1]))
    found: dict[Any, NeededChange] = {}
    for call, seen in pairs:
        verdict, known = call["targets"][target], document["known"].get(seen["known"], {})
        sources = [document["rewrites"][target][api] for api in verdict["rewrites"]]
        is_missing = seen["outcome"] == "missing"
        unknown = "the framework has no such name" if is_missing else "not known; no entry's model fits this"
        cause = f"{known['summary']} ({known['id']})" if known else unknown
        change = NeededChange(
            call, seen, cause, _fix(call["api"], known, verdict["library"], sources), sources
        )
        change = found.setdefault(seen["known"] or (seen["detail"] if is_missing else call["api"]), change)
        change.places += [place(call)] * (place(call) not in change.places)
    return list(found.values())


def _harm(seen: Mapping[str, Any]) -> tuple[Any, ...]:
    size = round(seen["size"], 3)
    return list(_HARMS).index(seen["outcome"]), not size, seen["aspect"] == "gradient", -size


def _own(findings: list[Any]) -> list[Any]:
    """An unexplained gradient follows from a wrong value."""
    has_other = any(seen["aspect"] in ("value", "shape", "aliasing") for seen in findings)
    return [seen for seen in findings if seen["known"] or seen["aspect"] != "gradient" or not has_other]


def _fix(api: str, known: Mapping[str, Any], library: str, sources: list[str]) -> str:
    checked = {"agrees": "agrees on your data", "runs": "runs"}.get(library)
    native = fixes.native(api, known) if known else ""
    offered = [native] if native and (len(native) <= 2 * _SHORT or not checked) else []
    if checked and sources:
        offered += [f"{fixes.rewritten(sources[0])} ({checked})"]
    return ", or ".join(offered) or "none is known"


def verdict_line(document: Document, target: str) -> str:
    facts = document["targets"][target]
    if facts["unavailable"]:
        return f"{target}: not run: {facts['unavailable']}"
    outcomes = Counter(call["targets"][target]["as_written"] for call in document["calls"])
    compared, found = outcomes.total() - outcomes["not_run"], len(changes(document, target))
    start = f"{target} {facts['version']}: "
    if not found:
        return start + (
            f"as written, {counted(compared, 'call')} compared, and none differs."
            if compared
            else "nothing was compared."
        )
    failing = compared - outcomes["same"] - outcomes["differs"]
    return (
        f"{start}{counted(found, 'thing')} to change. As written, {outcomes['differs']} of "
        f"{counted(compared, 'call')} silently differ, and {failing} fail."
    )


def obstacles(document: Document, target: str) -> list[str]:
    """What stands between the script and `exec`."""
    states = {"lacks": "lacks", "fails": "gets wrong"}
    found = [
        f"{states[verdict['library']]} {named_place(call)}"
        + f" ({verdict['library_detail'][:_SHORT]})" * bool(verdict["library_detail"])
        for call in document["calls"]
        if (verdict := call["targets"][target])["library"] in states
    ]
    return found + [f"lacks {named_place(one)}" for one in document["targets"][target]["lacks"]]


def library_line(document: Document, target: str, limit: int) -> str:
    facts, packages = document["targets"][target], document["script"]["packages"]
    if not facts["library"] or facts["unavailable"] or not document["calls"]:
        return ""
    states = Counter(call["targets"][target]["library"] for call in document["calls"])
    line = f"With `exec --on {facts['library']}`: the library agrees on {states['agrees']} of "
    line += counted(states.total(), "call")
    if held := states["runs"] + states["has_the_name"]:
        line += f", and has {held} more whose values were not compared"
    if found := obstacles(document, target):
        line += f". It {some_of(found, limit)}"
    return line + f". Whether it can import {some_of(packages, limit)} was not checked" * bool(packages) + "."


def unchecked(document: Document) -> dict[str, list[str]]:
    """By reason, the work that could hide a difference."""
    found: dict[str, list[str]] = {reason: [] for reason in document["script"]["missed"]}
    for call in document["calls"]:
        for target, verdict in call["targets"].items():
            if verdict["unchecked"] and not document["targets"][target]["unavailable"]:
                found.setdefault(verdict["reason"], []).append(named_place(call))
    return found


def coverage(document: Document, limit: int) -> list[str]:
    calls, script = document["calls"], document["script"]
    replayed = [call for call in calls if call["replayed"]]
    ending = {"stopped": ", until --max-calls stopped it", "interrupted": ", until it was interrupted"}
    lines = [
        f"Covered: {counted(script['calls'], 'call')} recorded{ending.get(script['ended'], '')}; "
        f"{len(calls)} distinct by API and line. {len(replayed)} were replayed, on a sample of "
        f"{counted(sum(call['replayed'] for call in calls), 'input')}."
    ]
    if sampled := [f"{named_place(call)} ({call['sampled']})" for call in calls if call["sampled"]]:
        lines += [f"Large, so replayed on a part: {some_of(sampled, limit)}."]
    random = [c for c in calls if any(v["reason"] == RANDOM for v in c["targets"].values())]
    values = f"the values of {counted(len(random), 'random call')}; " * bool(random)
    return [
        *lines,
        f"Not covered: {values}loading, saving and moving data; code that did not run; other data.",
    ]


def elsewhere(document: Document, target: str) -> dict[str, list[str]]:
    """By cause, the calls that agree on this data and are known to differ on other."""
    found: dict[str, list[str]] = {}
    for call in document["calls"]:
        verdict = call["targets"][target]
        for name in verdict["elsewhere"] if verdict["as_written"] == "same" else ():
            found.setdefault(f"{document['known'][name]['summary']} ({name})", []).append(named_place(call))
    return found


def conclusion(document: Document) -> str:
    script, gaps = document["script"], unchecked(document)
    if script["ended"] == "failed":
        return f"INCOMPLETE: the script failed: {script['error'].splitlines()[-1]}"
    status = exit_status(document, allow_unchecked=True)
    if status == 2:
        return "INCOMPLETE: nothing was compared on a target."
    if status == 1:
        return "DIFFERS, and not all was checked." if gaps else "DIFFERS."
    return (
        "INCOMPLETE: what was compared agrees, but not all was checked."
        if gaps
        else "AGREES as written, on all that was covered."
    )
