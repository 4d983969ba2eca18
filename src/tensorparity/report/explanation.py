"""An API's page as plain text, or as a mapping document in Markdown."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from tensorparity.core.text import escaped, fenced
from tensorparity.report.guide import Guide, OnTarget, Outcome, Sight
from tensorparity.report.parameters import parameter_rows, signature_text
from tensorparity.results.record import AGREEING, SYMBOLS, KnownRecord
from tensorparity.results.store import Results


class Plain:
    def heading(self, level: int, text: str) -> str:
        return f"{text}\n{'=-'[level - 1] * len(text)}" if level < 3 else f"{text}:"

    def paragraph(self, text: str) -> str:
        return textwrap.fill(text, 100)

    def code(self, text: str, language: str = "python") -> str:
        return textwrap.indent(text.strip(), "    ")

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("    " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Markdown(Plain):
    def heading(self, level: int, text: str) -> str:
        return f"{'#' * level} {escaped(text)}"

    def paragraph(self, text: str) -> str:
        return escaped(text)

    def code(self, text: str, language: str = "python") -> str:
        return fenced(text, language)

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        lines = [f"| {' | '.join(map(escaped, row))} |" for row in rows]
        return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def explain(results: Results, guide: Guide, style: Plain) -> Iterator[str]:
    """The blocks of the page. PyTorch has a section only where it departs from the reference itself."""
    yield style.heading(1, guide.api)
    if original := signature_text(results.signatures.get(("torch", guide.api))):
        yield style.code(original)
    yield style.heading(3, "The calls that ran")
    yield style.code("\n".join(guide.calls))
    for target in results.target_names:
        on, framework = guide.targets.get(target), results.targets[target]["framework"]
        if on is None or (framework == "torch" and not on.sights and len(guide.targets) > 1):
            continue
        yield style.heading(2, f"{target} {results.targets[target]['version']}: {_outcome(on.overall)}")
        if framework != "torch":
            yield from _signature(results, guide.api, framework, style)
        for api, source in guide.rewrites(results, target):
            if api == guide.api:
                yield from (style.heading(3, "Rewrite"), style.code(source))
        yield from (style.paragraph(f"Given up for speed: {reason}") for reason in sorted(on.given_up))
        yield from _outcomes(on, style)
        for name in sorted(on.notes & results.known.keys()):
            yield style.paragraph(f"Also holds here: {results.known[name]['summary']}")
        for sight in on.differences:
            yield from _difference(sight, style)


def _signature(results: Results, api: str, framework: str, style: Plain) -> Iterator[str]:
    signature = results.signatures.get((framework, api))
    if text := signature_text(signature):
        yield style.code(text)
    if rows := parameter_rows(results.signatures.get(("torch", api)), signature):
        notes = [(r.torch, r.target, r.note.upper() if r.default_differs else r.note) for r in rows]
        yield style.table([("PyTorch", framework.capitalize(), "Note"), *notes])


def _outcomes(on: OnTarget, style: Plain) -> Iterator[str]:
    if on.examples:
        rows = [("dtype", "ordinary input", "all input", "parts on")]
        for dtype, row in sorted(on.outcomes.items()):
            parting = [
                c for c in on.classes[1:] if c in row and row[c].as_written not in (*AGREEING, "not_run")
            ]
            where = "every class" if len(parting) == len(row) - 1 > 1 else ", ".join(parting)
            rows.append((dtype, _outcome(row.get("ordinary", Outcome())), _outcome(row["all"]), where))
        yield style.table(rows)
        yield style.paragraph(
            f"{on.examples} inputs, {on.gradients} of them with gradients. "
            f"The worst error that passed is {on.worst_share:.0%} of its bound."
        )
    for reason in sorted(on.reasons):
        yield style.paragraph(f"Not run{' in part' * bool(on.examples)}: {reason}")


def _difference(sight: Sight, style: Plain) -> Iterator[str]:
    finding, known = sight.finding, sight.known
    yield style.paragraph(f"{known['summary']} ({known['id']})" if known else f"New: {finding['message']}")
    call = sight.case["text"].strip()
    rows = {"call": call if "\n" not in call else sight.case["id"], "input": finding["shown"]}
    rows |= {"expected": finding["expected"], sight.target: finding["answers"].get(sight.target, "")}
    yield style.code("\n".join(f"{name:<11} {text}" for name, text in rows.items() if text), "text")
    if known:
        yield from _remedies(known, style)


def _remedies(known: KnownRecord, style: Plain) -> Iterator[str]:
    if known.get("fixed_in"):
        yield style.paragraph(f"Fixed in {known['fixed_in']}.")
    elif known.get("versions"):
        yield style.paragraph(f"In versions {known['versions']}.")
    if fix := known.get("fix"):
        yield style.code(f"# instead of {' '.join(fix['instead_of'].split())}\n{fix['write']}")
    if known["no_rewrite"]:
        yield style.paragraph(f"No rewrite: {known['no_rewrite']}")


def _outcome(outcome: Outcome) -> str:
    text = f"{SYMBOLS[outcome.as_written]} {outcome.as_written}"
    return text if outcome.rewritten == outcome.as_written else f"{text}, {outcome.rewritten} rewritten"
