"""What the results say of one API: the content of its page, and of `tensorparity explain`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tensorparity.report.file_names import repro_path
from tensorparity.report.parameters import unexercised
from tensorparity.results.record import (
    CaseRecord,
    Cell,
    Finding,
    ItemRecord,
    KnownRecord,
    Verdict,
    at_best,
    worst,
)
from tensorparity.results.store import Results

ALL_INPUT = "all"


@dataclass(slots=True)
class Outcome:
    as_written: str = "not_run"
    rewritten: str = "not_run"  # with every rewrite there is, so the same as written where there is none

    def add(self, verdict: Verdict) -> None:
        self.as_written = worst([self.as_written, verdict["as_written"]])
        self.rewritten = worst([self.rewritten, at_best(verdict)])


@dataclass(slots=True)
class Sight:
    """The plainest finding of one cause, and where else it showed."""

    known: KnownRecord | None
    case: CaseRecord
    target: str
    dtype: str
    finding: Finding
    repro: str
    dtypes: set[str] = field(default_factory=set)

    @property
    def silent(self) -> bool:
        return self.finding["as_written"] == "differs"

    @property
    def rank(self) -> tuple[bool, bool, bool, int, str]:
        """What would surprise a porter most, and then what is shortest, comes first."""
        finding = self.finding
        length = len(finding["shown"]) + len(finding["expected"]) + len(self.case["text"])
        return not self.silent, finding["inputs"] != "ordinary", self.dtype != "float32", length, self.repro


@dataclass
class OnTarget:
    overall: Outcome = field(default_factory=Outcome)
    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)  # by dtype, then input class
    aspects: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by dtype
    examples: int = 0
    gradients: int = 0
    worst_share: float = 0.0
    reasons: set[str] = field(default_factory=set)
    rewrites: set[str] = field(default_factory=set)
    given_up: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    sights: dict[str, Sight] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        names = {name for row in self.outcomes.values() for name in row}
        return sorted(names, key=lambda name: (name != ALL_INPUT, name != "ordinary", name))

    @property
    def differences(self) -> list[Sight]:
        return sorted(self.sights.values(), key=lambda sight: sight.rank)


@dataclass
class Guide:
    api: str
    cases: dict[str, CaseRecord] = field(default_factory=dict)
    targets: dict[str, OnTarget] = field(default_factory=lambda: defaultdict(OnTarget))
    passed: set[str] | None = None  # the parameters that its cases pass; older results do not say

    @property
    def calls(self) -> list[str]:
        """The programs that ran, the plainest first."""
        return list(dict.fromkeys(self.cases[name]["text"] for name in sorted(self.cases, key=_by_length)))

    @property
    def first_case(self) -> CaseRecord:
        return self.cases[min(self.cases, key=_by_length)]

    def unexercised(self, results: Results) -> list[str]:
        signature = results.signatures.get(("torch", self.api))
        is_operator = self.api.endswith("__")  # every call gives its operands
        return [] if self.passed is None or is_operator else unexercised(signature, self.passed)

    def rewrites(self, results: Results, target: str) -> list[tuple[str, str]]:
        """The API and the source of each rewrite that ran, this API's own first."""
        framework, used = results.targets[target]["framework"], self.targets[target].rewrites
        apis = sorted(used, key=lambda api: (api != self.api, api))
        return [
            (api, results.rewrites[framework, api]) for api in apis if (framework, api) in results.rewrites
        ]


def guides(results: Results, items: Iterable[ItemRecord]) -> dict[str, Guide]:
    found: dict[str, Guide] = {}
    for item in items:
        case = results.cases[item["case"]]
        guide = found.setdefault(case["api"], Guide(case["api"]))
        guide.cases[case["id"]] = case
        if "parameters" in item:
            guide.passed = {*(guide.passed or ()), *item["parameters"]}
        for cell in item["cells"]:
            _add_outcomes(guide.targets[cell["target"]], item["dtype"], cell)
            _add_findings(guide.targets[cell["target"]], results, item, cell)
    return dict(sorted(found.items()))


def _by_length(name: str) -> tuple[int, str]:
    return len(name), name


def _add_outcomes(on: OnTarget, dtype: str, cell: Cell) -> None:
    on.overall.add(cell)
    verdicts: dict[str, Verdict] = {ALL_INPUT: cell, **cell["classes"]}
    for name, verdict in verdicts.items():
        on.outcomes.setdefault(dtype, {}).setdefault(name, Outcome()).add(verdict)
    on.examples += cell["examples"]
    on.gradients += cell["gradients"]
    on.worst_share = max(on.worst_share, cell["worst_share"])
    on.reasons.update(filter(None, [cell["reason"]]))
    on.rewrites.update(cell["rewrites"])
    on.given_up.update(cell.get("given_up", ()))
    on.notes.update(cell["notes"])


def _add_findings(on: OnTarget, results: Results, item: ItemRecord, cell: Cell) -> None:
    for number, finding in enumerate(cell["findings"]):
        on.aspects[item["dtype"]].add(finding["aspect"])
        shown = finding.copy()
        shown.update({"arguments": {}, "test": {}, "program": {}})  # the bulk, which only scripts need
        known, case = results.known.get(finding["known"]), results.cases[item["case"]]
        if "call" in finding:
            case = case.copy()
            case["text"] = finding["call"]
        sight = Sight(known, case, cell["target"], item["dtype"], shown, repro_path(item, cell, number))
        cause = finding["known"] or f"new {finding['aspect']} {case['id']}"
        earlier = on.sights.setdefault(cause, sight)
        earlier.dtypes.add(item["dtype"])
        if sight.rank < earlier.rank:
            sight.dtypes, on.sights[cause] = earlier.dtypes, sight
