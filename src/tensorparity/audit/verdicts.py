"""What an audit says of one API on one line, and how the examples of that line add up to it."""

from __future__ import annotations

import re
from typing import TypedDict

import numpy as np

from tensorparity.core.values import widen
from tensorparity.engine.trial import Example, Judgement
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.wording import describe
from tensorparity.results.record import worst

RANDOM = "random: it runs and gives the right dtype and shape, but its values are not compared"
_REFUSAL = re.compile(r"missing .* does not support (?:[\w.]+\((.*)\)|\S+) \(used at .*")
_LIBRARY = ("lacks", "fails", "agrees", "runs", "has_the_name", "")  # the worst first


class CallFinding(TypedDict):
    call: str
    outcome: str
    aspect: str
    known: str
    detail: str
    size: float  # of the largest error, against the largest right value; 1 where that has no meaning


class CallVerdict(TypedDict):
    as_written: str
    rewritten: str  # empty where neither the library nor a rewrite ran
    known: list[str]  # what explains that which was seen on this data
    elsewhere: list[str]  # what is known to give this API wrong answers on other data
    reason: str  # why it, or some of its examples, did not run
    unchecked: bool  # whether that could hide a difference
    library: str  # one of `_LIBRARY`
    library_detail: str  # what it gets wrong, or the argument that it refuses
    seen: list[CallFinding]
    rewrites: list[str]


class CallRecord(TypedDict):
    api: str
    file: str
    line: int
    count: int
    replayed: int
    sampled: str  # the part that was replayed, of a call that is too large
    in_catalogue: bool
    targets: dict[str, CallVerdict]


def not_replayed(unchecked: str, note: str) -> CallVerdict:
    return {
        "as_written": "not_run",
        "rewritten": "",
        "known": [],
        "elsewhere": [],
        "reason": unchecked or note,
        "unchecked": bool(unchecked),
        "library": "",
        "library_detail": "",
        "seen": [],
        "rewrites": [],
    }


def leave_unchecked(verdict: CallVerdict, reason: str) -> None:
    verdict["reason"], verdict["unchecked"] = reason, True


def add_library(verdict: CallVerdict, state: str) -> None:
    verdict["library"] = min(verdict["library"], state, key=_LIBRARY.index)


def add(verdict: CallVerdict, result: Example, text: str, values_count: bool) -> None:
    """Where values do not count, an error, a dtype or a shape still does, and agreement is no pass."""
    for judgement in result.runs.values():
        judgement.mismatches = [m for m in judgement.mismatches if values_count or m.part != "values"]
    as_written, rewritten = result.as_written, result.rewritten
    verdict["as_written"] = worst([verdict["as_written"], _outcome(as_written, values_count)])
    if rewritten:
        verdict["rewritten"] = worst([verdict["rewritten"] or "not_run", _outcome(rewritten, values_count)])
        verdict["rewrites"] = sorted({*verdict["rewrites"], *rewritten.observation.used})
        states = {"same": "agrees" if values_count else "runs", "missing": "lacks", "not_run": ""}
        add_library(verdict, states.get(rewritten.outcome, "fails"))
        for mismatch in rewritten.mismatches[:1]:
            verdict["library_detail"] = _REFUSAL.sub(r"\1", describe(mismatch))
    for judgement in result.runs.values():
        if judgement.not_run and (judgement is as_written or judgement.is_fault):
            leave_unchecked(verdict, judgement.not_run)
    unexplained = {(m.aspect, m.path): m.wrong for m in as_written.mismatches if not m.known}
    for mismatch in as_written.mismatches:
        known, rest = mismatch.known, unexplained.get((mismatch.aspect, mismatch.path))
        if known and rest is not None and mismatch.wrong is not None and mismatch.wrong.sum() < rest.sum():
            continue  # among many elements, a model fits a few by chance
        if mismatch.part == "error" and any(s["detail"] == describe(mismatch) for s in verdict["seen"]):
            continue
        if known and known not in verdict["known"]:
            verdict["known"].append(known)
        if not any((s["known"], s["aspect"]) == (known, mismatch.aspect) for s in verdict["seen"]):
            verdict["seen"].append(
                CallFinding(
                    call=text[:300],
                    outcome=mismatch.outcome,
                    aspect=mismatch.aspect,
                    known=known,
                    detail=describe(mismatch),
                    size=_size(mismatch),
                )
            )


def _outcome(judgement: Judgement, values_count: bool) -> str:
    return "not_run" if judgement.outcome == "same" and not values_count else judgement.outcome


def _size(mismatch: Mismatch) -> float:
    got, expected, wrong = mismatch.got, mismatch.expected, mismatch.wrong
    if (
        got is None
        or expected is None
        or wrong is None
        or "U" in (got.array.dtype.kind, expected.array.dtype.kind)
    ):
        return 1.0
    scale = np.abs(expected.array).max(initial=0, where=np.isfinite(expected.array))
    share = float(np.abs(widen(got.array) - expected.array)[wrong].max(initial=0) / scale)
    return share if share < 1 else 1.0
