"""What the results say of one API: the content of its page, and of `tensorparity explain`."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tensorparity.report.file_names import repro_path
from tensorparity.report.parameters import named, unexercised
from tensorparity.report.severity import MINOR, SEVERITIES, deciding, outcome_of, severity_of
from tensorparity.report.worked_examples import worked_examples
from tensorparity.results.record import (
    AGREEING,
    CaseRecord,
    Cell,
    Finding,
    ItemRecord,
    KnownRecord,
    ParameterUse,
    Verdict,
    worst,
)
from tensorparity.results.store import Results

_MET_IN_TRAINING = ("ordinary", "wide", "ties")
_TWO_NUMBERS = re.compile(r" is (-?[\d.]+(?:e[-+]\d+)?), not (-?[\d.]+(?:e[-+]\d+)?)$")


@dataclass(slots=True)
class Outcome:
    as_written: str = "not_run"
    rewritten: str = "not_run"  # the same as written where nothing rewrites the call

    def add(self, verdict: Verdict) -> None:
        self.as_written = worst([self.as_written, verdict["as_written"]])
        self.rewritten = worst([self.rewritten, verdict["rewritten"] or verdict["as_written"]])

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> Outcome:
        outcome = cls()
        for verdict in verdicts:
            outcome.add(verdict)
        return outcome


@dataclass
class Sight:
    """One finding, with all that a page says of it."""

    known: KnownRecord | None
    case: CaseRecord
    target: str
    dtype: str
    finding: Finding
    severity: str
    repro: str

    @property
    def cause(self) -> str:
        """A new difference has no id, so it goes by where it showed."""
        return self.finding["known"] or f"new {self.target} {self.finding['aspect']} {self.case['id']}"

    @property
    def summary(self) -> str:
        return self.known["summary"] if self.known else self.finding["message"]

    @property
    def call(self) -> str:
        return self.finding.get("call", self.case["text"]).strip()

    @property
    def outcome(self) -> str:
        return outcome_of(self.finding)

    @property
    def is_rewritten(self) -> bool:
        return self.finding["run"] == "rewritten"

    @property
    def is_minor(self) -> bool:
        return self.severity in MINOR

    @functools.cached_property
    def rank(self) -> tuple[int, tuple[bool, ...], int, str]:
        """What matters most to a porter comes first, and then what reads at a glance."""
        finding = self.finding
        drawbacks = (
            self.is_rewritten,
            self.outcome != "differs",
            is_subtle(finding),
            finding["inputs"] not in _MET_IN_TRAINING,
            self.dtype != "float32",
            finding["aspect"] == "gradient",
        )
        length = len(finding["shown"]) + len(finding["expected"]) + len(self.call)
        return list(SEVERITIES).index(self.severity), drawbacks, length, self.repro


@dataclass
class CallOnTarget:
    """How one case fared."""

    verdict: Outcome = field(default_factory=Outcome)
    examples: int = 0
    reason: str = ""


@dataclass
class OnTarget:
    verdict: Outcome = field(default_factory=Outcome)  # ordinary input in everyday dtypes
    beside: Outcome = field(default_factory=Outcome)  # all other input
    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)  # by dtype, then input class
    calls: dict[str, CallOnTarget] = field(default_factory=lambda: defaultdict(CallOnTarget))  # by case
    parameters: dict[str, ParameterUse] = field(default_factory=dict)
    gradients: int = 0
    worst_share: float = 0.0
    rewrites: set[str] = field(default_factory=set)
    given_up: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    sights: list[Sight] = field(default_factory=list)

    @property
    def examples(self) -> int:
        return sum(call.examples for call in self.calls.values())

    @property
    def not_run(self) -> list[CallOnTarget]:
        return [call for call in self.calls.values() if not call.examples]

    @property
    def classes(self) -> list[str]:
        names = {name for row in self.outcomes.values() for name in row}
        return sorted(names, key=lambda name: (name != "ordinary", name))

    @functools.cached_property
    def differences(self) -> list[Sight]:
        """The best sight of each cause. Of equally severe ones, those that porters meet most come first."""
        best: dict[str, Sight] = {}
        for sight in sorted(self.sights, key=lambda sight: sight.rank):
            best.setdefault(sight.cause, sight)
        return sorted(best.values(), key=lambda sight: (sight.rank[0], sight.cause not in worked_examples()))


@dataclass
class Guide:
    api: str
    cases: dict[str, CaseRecord] = field(default_factory=dict)
    targets: dict[str, OnTarget] = field(default_factory=lambda: defaultdict(OnTarget))
    passed: set[str] | None = None  # the parameters that its cases pass; older results do not say
    failed_fixes: set[str] = field(default_factory=set)  # by the id of their cause

    @property
    def calls(self) -> list[CaseRecord]:
        """The plainest first."""
        return sorted(self.cases.values(), key=lambda case: (len(case["text"]), case["id"]))

    def unexercised(self, results: Results) -> list[str]:
        signature = results.signatures.get(("torch", self.api))
        is_operator = self.api.endswith("__")  # every call gives its operands
        return [] if self.passed is None or is_operator else unexercised(signature, self.passed)


def guides(results: Results, items: Iterable[ItemRecord]) -> dict[str, Guide]:
    found: dict[str, Guide] = {}
    held = list(map(without_bulk, items))
    decisive = deciding(held)
    for item in held:
        case, decides = results.cases[item["case"]], (item["case"], item["dtype"]) in decisive
        guide = found.setdefault(case["api"], Guide(case["api"]))
        guide.cases[case["id"]] = case
        if "parameters" in item:
            guide.passed = {*(guide.passed or ()), *item["parameters"]}
        passed = named(results.signatures.get(("torch", guide.api)), item.get("parameters", ()))
        for cell in item["cells"]:
            on = guide.targets[cell["target"]]
            _add_outcomes(on, item, cell, decides)
            if decides:
                _add_parameters(on, cell, passed)
            guide.failed_fixes.update(text.partition(" ")[0] for text in cell.get("failed_fixes", ()))
            for number, finding in enumerate(cell["findings"]):
                about = results.known.get(finding["known"]), case, cell["target"], item["dtype"], finding
                on.sights.append(Sight(*about, severity_of(finding, decides), repro_path(item, cell, number)))
    return dict(sorted(found.items()))


def without_bulk(item: ItemRecord) -> ItemRecord:
    """Less what only the scripts need, so that a whole run fits in memory."""
    for finding in (finding for cell in item["cells"] for finding in cell["findings"]):
        finding.update({"arguments": {}, "test": {}, "program": {}})
    return item


def _add_outcomes(on: OnTarget, item: ItemRecord, cell: Cell, decides: bool) -> None:
    call = on.calls[item["case"]]
    for name, verdict in cell["classes"].items():
        on.outcomes.setdefault(item["dtype"], {}).setdefault(name, Outcome()).add(verdict)
        for outcome in (on.verdict, call.verdict) if decides and name == "ordinary" else (on.beside,):
            outcome.add(verdict)
    call.examples += cell["examples"]
    call.reason = call.reason or cell["reason"]
    on.gradients += cell["gradients"]
    on.worst_share = max(on.worst_share, cell["worst_share"])
    on.rewrites.update(cell["rewrites"])
    on.given_up.update(cell.get("given_up", ()))
    on.notes.update(cell["notes"])


def _add_parameters(on: OnTarget, cell: Cell, passed: Iterable[str]) -> None:
    """A case whose calls were not counted one by one counts as one call."""
    ordinary = cell["classes"].get("ordinary")
    if ordinary is None or ordinary["as_written"] == "not_run":
        return
    whole: ParameterUse = {"calls": 1, "agreeing": int(ordinary["as_written"] in AGREEING), "causes": []}
    for name, use in (cell.get("parameters") or dict.fromkeys(passed, whole)).items():
        total = on.parameters.setdefault(name, {"calls": 0, "agreeing": 0, "causes": []})
        total["calls"] += use["calls"]
        total["agreeing"] += use["agreeing"]
        total["causes"] = sorted({*total["causes"], *use["causes"]})


def is_subtle(finding: Finding) -> bool:
    """Whether the eye would miss the gap: it lies in late digits, or between tiny or huge numbers."""
    try:
        got, expected = map(float, _TWO_NUMBERS.findall(finding["message"])[0])
    except (IndexError, ValueError):
        return False
    size = max(abs(got), abs(expected))
    return not 1e-4 < size < 1e9 or abs(got - expected) < size / 100
