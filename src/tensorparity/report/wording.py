"""The plain words in which the site and `explain` give a verdict."""

from __future__ import annotations

from tensorparity.core.text import counted
from tensorparity.report.guide import OnTarget
from tensorparity.results.record import AGREEING

_DOES = {
    "differs": "can silently differ",
    "crashes": "can crash the process",
    "timeout": "can hang",
    "raises": "can raise an error",
    "missing": "is missing, or needs a name that is",
    "same": "gives the right answer",
    "baseline": "is itself the reference",
    "not_run": "did not run",
}


def framework_name(framework: str) -> str:
    return "PyTorch" if framework == "torch" else framework.capitalize()


def verdict_sentence(on: OnTarget, how: str) -> str:
    """`how` names the rewritten run."""
    verdict = on.verdict
    if not on.examples:
        return f"Not run: {on.not_run[0].reason}."
    aspects = sorted(
        {s.finding["aspect"] for s in on.sights if s.severity == "silent" and not s.is_rewritten}
    )
    where = f" ({', '.join(aspects)})" if aspects else ""
    text = f"As written, it {_DOES[verdict.as_written]}{where}."
    if on.rewrites or verdict.rewritten != verdict.as_written:
        text += f" {how.capitalize()}, it {_DOES[verdict.rewritten]}."
    ran = len(on.calls) - len(on.not_run)
    return f"Only {ran} of {len(on.calls)} calls ran. {text}" if on.not_run else text


def calls_not_run(on: OnTarget) -> str:
    return f"{len(on.not_run)} of {counted(len(on.calls), 'call')} not run"


def caveats(on: OnTarget, how: str) -> list[str]:
    """What stands beside a verdict, and does not decide it."""
    reasons = "; ".join(sorted({call.reason for call in on.not_run}))
    found = [f"Not run: {reasons}."] * bool(on.not_run and on.examples)
    runs = [
        name
        for name, verdict, beside in (
            ("as written", on.verdict.as_written, on.beside.as_written),
            (how, on.verdict.rewritten if on.rewrites else "", on.beside.rewritten),
        )
        if verdict in AGREEING and beside not in (*AGREEING, "not_run")
    ]
    return found + [
        f"{' and '.join(runs).capitalize()}, edge input or another dtype can still go wrong."
    ] * bool(runs)
