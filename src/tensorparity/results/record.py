"""The lines of `results.jsonl`. docs/formats.md describes them for users."""

from collections.abc import Iterable, Mapping
from typing import Any, NotRequired, TypedDict

RESULTS_FORMAT = 1

# Worst first: a silent wrong number is worse than a crash, and a crash is worse than a clean error.
OUTCOMES = ("differs", "crashes", "timeout", "raises", "missing", "same", "baseline", "not_run")
AGREEING = ("same", "baseline")
INTERMITTENT = "; it did not repeat in a fresh worker"  # ends the message of such a finding
SYMBOLS = dict(zip(OUTCOMES, "≠✖◷!∅✓=·", strict=True))


def worst(outcomes: Iterable[str]) -> str:
    return min(outcomes, key=OUTCOMES.index, default="not_run")


class RunRecord(TypedDict):
    type: str
    format: int
    tensorparity: str
    hypothesis: str
    started: str
    profile: str
    seed: int
    selection: str  # the -k expression and the like; empty for the whole catalogue
    shard: str  # "I/N", or empty


class TargetRecord(TypedDict):
    type: str
    name: str
    framework: str
    device: str
    version: str
    pinned: bool
    cpu: str
    facts: dict[str, Any]  # from the driver: compiler flags, the card, Python's and NumPy's versions
    unavailable: str  # why it could not run, or empty
    environment: dict[str, str]
    driver: str  # source text, for reproduction scripts


class CaseRecord(TypedDict):
    type: str
    id: str
    api: str
    counts_as: str  # the function's API, for a method that spells it
    family: str
    kind: str
    text: str
    program: str
    check: str
    reference: str  # independent, properties or baseline
    tolerance: str
    writes: bool
    guest: str
    on_native: NotRequired[str]  # the call through the library on native tensors, where the tests run it so


class FixRecord(TypedDict):
    instead_of: str
    write: str


class KnownRecord(TypedDict):
    type: str
    id: str
    framework: str
    kind: str
    summary: str
    no_rewrite: str
    upstream: str
    varies: bool
    recorded_at: str
    versions: NotRequired[str]  # those that have it, such as ">=3.1"; empty for all that were tried
    fixed_in: NotRequired[str]
    fix: NotRequired[FixRecord]


class RewriteRecord(TypedDict):
    type: str
    framework: str
    api: str
    source: str


class SignatureRecord(TypedDict):
    type: str
    framework: str
    api: str
    name: str  # the framework's own; empty if it has no counterpart
    parameters: list[list[str]]  # a name and its default, which is empty where there is none
    published: bool  # false for a built-in that states its parameters nowhere


class Finding(TypedDict):
    aspect: str
    inputs: str  # the input class
    run: str  # as_written, or rewritten where only the rewritten program shows it
    as_written: str
    rewritten: str
    known: str
    witness_only: bool  # no listed or drawn input showed it
    message: str  # one line on what differs
    shown: str  # the smallest input that was seen to show it
    arguments: dict[str, Any]  # the same, as literals
    expected: str
    answers: dict[str, str]  # by target
    test: dict[str, Any]  # what the reproduction script checks
    program: dict[str, Any]  # the one that shows it, where that is not the case's own as written
    call: NotRequired[str]  # the generated call that shows it


class Verdict(TypedDict):
    as_written: str
    rewritten: str
    examples: int
    reason: str  # why it, or a part of it, did not run


class ParameterUse(TypedDict):
    """Of the generated calls on ordinary input that pass one parameter, as written."""

    calls: int
    agreeing: int
    causes: list[str]  # known differences that need this parameter in order to show


class Cell(Verdict):
    target: str
    classes: dict[str, Verdict]
    gradients: int  # examples whose gradient was compared
    worst_share: float  # of its bound, for the largest error that passed; an upper estimate
    rewrites: list[str]  # the APIs whose rewrites ran; for the library, the case's own
    notes: list[str]  # known differences that are recorded at another case
    stale: list[str]
    given_up: NotRequired[list[str]]  # why the library leaves what the rewritten run shows
    failed_fixes: NotRequired[list[str]]
    parameters: NotRequired[
        dict[str, ParameterUse]
    ]  # by PyTorch's name, empty unless the case is of a record
    findings: list[Finding]


class ItemRecord(TypedDict):
    type: str
    case: str
    dtype: str
    cells: list[Cell]
    pairs: list[tuple[str, str, int, int]]  # two targets, the examples they agree on, and those both ran
    errors: list[str]  # faults of the harness, the machine or the case
    parameters: NotRequired[dict[str, list[str]]]  # how each was passed, by name or by number


class EndRecord(TypedDict):
    type: str
    complete: bool
    reason: str


_IDENTITIES = {
    "target": ("name",),
    "case": ("id",),
    "known": ("id",),
    "rewrite": ("framework", "api"),
    "signature": ("framework", "api"),
    "item": ("case", "dtype"),
}


def identity(record: Mapping[str, Any]) -> tuple[str, ...]:
    """Two records with one identity describe the same thing."""
    return (record["type"], *(record[key] for key in _IDENTITIES.get(record["type"], ())))


def at_best(verdict: Verdict) -> str:
    """The outcome with every rewrite there is."""
    return verdict["rewritten"] if verdict["rewritten"] not in ("", "not_run") else verdict["as_written"]


def not_run_cell(target: str, reason: str) -> Cell:
    return {
        "target": target,
        "as_written": "not_run",
        "rewritten": "",
        "examples": 0,
        "reason": reason,
        "classes": {},
        "gradients": 0,
        "worst_share": 0.0,
        "rewrites": [],
        "notes": [],
        "stale": [],
        "findings": [],
    }
