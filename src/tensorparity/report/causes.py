"""What the results say of one cause: the content of its page."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass

from tensorparity.report.guide import Guide, Sight
from tensorparity.report.severity import SEVERITIES
from tensorparity.report.worked_examples import WorkedExample, worked_examples
from tensorparity.results.record import AGREEING, FixRecord, KnownRecord
from tensorparity.results.store import Results


@dataclass
class Cause:
    results: Results
    sights: list[Sight]  # the best first
    fix_fails: bool

    @property
    def best(self) -> Sight:
        return self.sights[0]

    @property
    def id(self) -> str:
        return self.best.cause

    @property
    def known(self) -> KnownRecord | None:
        return self.best.known

    @property
    def framework(self) -> str:
        return (self.known or self.results.targets[self.best.target])["framework"]

    @property
    def kind(self) -> str:
        return self.known["kind"] if self.known else "new"

    @property
    def upstream(self) -> str:
        address = self.known["upstream"] if self.known else ""
        return address if address.startswith(("https://", "http://")) else ""

    @functools.cached_property
    def apis(self) -> list[str]:
        return sorted({sight.case["api"] for sight in self.sights})

    @functools.cached_property
    def counted_apis(self) -> int:
        return len(set(map(self.results.counted_api, self.apis)) - {""})

    @property
    def targets(self) -> list[str]:
        return sorted({sight.target for sight in self.sights})

    @property
    def native_sight(self) -> Sight | None:
        """The best that shows it in the framework alone."""
        return next((sight for sight in self.sights if not sight.is_rewritten), None)

    @functools.cached_property
    def mended(self) -> dict[str, bool]:
        """By API that was rewritten: whether that run is right on every input that shows the cause."""
        found: dict[str, bool] = {}
        for sight in (sight for sight in self.sights if sight.finding["rewritten"]):
            api = sight.case["api"]
            found[api] = found.get(api, True) and sight.finding["rewritten"] in AGREEING
        return dict(sorted(found.items()))

    @property
    def fixes(self) -> list[FixRecord]:
        """The entry's own, unless it failed in this run, and that of the worked example."""
        own = [self.known["fix"]] if self.known and "fix" in self.known and not self.fix_fails else []
        if self.example is None:
            return own
        return [*own, {"instead_of": self.example.code, "write": self.example.write}]

    def fix_for(self, api: str) -> FixRecord | None:
        """One that is written for this API: a cause may touch many, and its fix shows only one."""
        name = re.escape(api.rpartition(".")[2].removesuffix("_"))
        calls = [sight.call for sight in self.sights if sight.case["api"] == api]

        def fits(old: str) -> bool:
            is_operator = api.endswith("__")  # which has no name to look for
            return is_operator or bool(re.search(rf"\.{name}_?\b", old)) or any(old in call for call in calls)

        return next((fix for fix in self.fixes if fits(fix["instead_of"])), None)

    @functools.cached_property
    def example(self) -> WorkedExample | None:
        """Its answers were taken on the pinned version."""
        is_pinned = any(self.results.targets[target]["pinned"] for target in self.targets)
        return worked_examples().get(self.id) if is_pinned else None


def causes(results: Results, by_api: Mapping[str, Guide]) -> dict[str, Cause]:
    sights = defaultdict(list)
    for on in (on for guide in by_api.values() for on in guide.targets.values()):
        for sight in on.sights:
            sights[sight.cause].append(sight)
    failing = {name for guide in by_api.values() for name in guide.failed_fixes}
    return {
        name: Cause(results, sorted(group, key=lambda sight: sight.rank), name in failing)
        for name, group in sights.items()
    }


def worst_first(listed: Iterable[Cause], models: Mapping[str, Sized]) -> list[Cause]:
    """New ones first, then by severity, the models that meet them, and the APIs where they are worst."""

    def key(cause: Cause) -> tuple[bool, int, int, int, str]:
        severity = cause.best.severity
        apis = {sight.case["api"] for sight in cause.sights if sight.severity == severity}
        met = len(models.get(cause.id, ()))
        return cause.known is not None, list(SEVERITIES).index(severity), -met, -len(apis), cause.id

    return sorted(listed, key=key)


def versions_of(known: KnownRecord) -> str:
    """What the entry says beyond the versions that ran."""
    if known.get("fixed_in"):
        return f"Fixed in {known['fixed_in']}."
    return f"In versions {known['versions']}." if known.get("versions") else ""
