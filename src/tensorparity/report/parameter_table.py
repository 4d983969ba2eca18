"""An API's parameters, with what each is called on a target and what it was seen to do there."""

from __future__ import annotations

from dataclasses import dataclass

from tensorparity.core.text import counted
from tensorparity.report.guide import Guide
from tensorparity.report.parameters import Row, parameter_rows
from tensorparity.results.store import Results

NOT_EXERCISED = "not exercised"


@dataclass(frozen=True)
class ParameterOnTarget:
    pairing: Row
    seen: str
    agrees: bool  # in every call that passed it
    causes: list[str]


def parameter_table(results: Results, guide: Guide, target: str) -> list[ParameterOnTarget]:
    on, original = guide.targets[target], results.signatures.get(("torch", guide.api))
    framework = results.targets[target]["framework"]
    rows = parameter_rows(original, results.signatures.get((framework, guide.api)))
    if not rows:  # one of the two publishes no signature
        listed = original["parameters"] if original else []
        rows = [Row("=".join(filter(None, parameter)), "", "") for parameter in listed]
    names = {row.name.lstrip("*") for row in rows}
    is_method = guide.api.startswith("torch.Tensor.")
    rows += [
        Row(name, "", "")
        for name in on.parameters
        if name not in names and not (is_method and name == "input")
    ]
    untried, table = guide.unexercised(results), []
    for row in rows:
        use = on.parameters.get(row.name.lstrip("*"))
        if use is None:
            has_no_word = not row.torch or guide.passed is None or row.name.startswith(("**", "_", "self"))
            idle = "" if has_no_word or guide.api.endswith("__") else "not run for the verdict"
            table.append(ParameterOnTarget(row, NOT_EXERCISED if row.name in untried else idle, False, []))
        else:
            seen = f"right in {use['agreeing']} of {counted(use['calls'], 'call')}"
            causes = [name for name in use["causes"] if name in results.known]
            table.append(ParameterOnTarget(row, seen, use["agreeing"] == use["calls"], causes))
    return table
