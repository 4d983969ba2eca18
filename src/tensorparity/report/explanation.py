"""An API's page as text: the answer in one screen, or all of it, which in Markdown is a mapping document."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from tensorparity.core.text import counted, escaped, fenced
from tensorparity.report import device_mapping
from tensorparity.report.answers import answers
from tensorparity.report.causes import Cause, causes, versions_of
from tensorparity.report.guide import Guide, OnTarget, Outcome, Sight
from tensorparity.report.parameter_table import parameter_table
from tensorparity.report.parameters import signature_text
from tensorparity.report.remedies import how_rewritten, remedies
from tensorparity.report.wording import caveats, framework_name, verdict_sentence
from tensorparity.report.worked_examples import met_once_renamed
from tensorparity.results.record import AGREEING, SYMBOLS, FixRecord
from tensorparity.results.store import Results

SCREEN_LINES = 40
_WIDTH = 100


class Plain:
    def heading(self, level: int, text: str) -> str:
        return f"{text}\n{'=-'[level - 1] * len(text)}" if level < 3 else f"{text}:"

    def paragraph(self, text: str) -> str:
        return textwrap.fill(text, _WIDTH, break_on_hyphens=False)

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


class Explanation:
    def __init__(self, results: Results, guide: Guide) -> None:
        self.results, self.guide, self.causes = results, guide, causes(results, {guide.api: guide})
        # PyTorch comes last, and only where it departs from the reference itself.
        ran = [target for target in results.target_names if target in guide.targets]
        others = [target for target in ran if self._framework(target) != "torch"]
        self.targets = others + [
            t for t in ran if t not in others and (guide.targets[t].sights or not others)
        ]

    def brief(self) -> str:
        """With as many differences as fit the screen."""
        texts = ["\n".join(self._brief(limit)) for limit in (3, 2, 1, 0)]
        return next((text for text in texts if text.count("\n") < SCREEN_LINES), texts[-1])

    def whole(self, style: Plain) -> str:
        blocks = [style.heading(1, self.guide.api)]
        if original := signature_text(self.results.signatures.get(("torch", self.guide.api))):
            blocks.append(style.code(original))
        blocks += self._device_mapping(style)
        for target in self.targets:
            blocks += self._section(target, style)
        return "\n\n".join([*blocks, *self._calls(style)])

    def _framework(self, target: str) -> str:
        return self.results.targets[target]["framework"]

    def _verdict(self, target: str) -> str:
        on, how = self.guide.targets[target], how_rewritten(self.results, target)
        return " ".join([verdict_sentence(on, how), *caveats(on, how)])

    def _title(self, target: str) -> str:
        return f"{target} {self.results.targets[target]['version']}".strip()

    def _once_renamed(self, target: str) -> list[str]:
        met = met_once_renamed(self.results, self.guide.api, target)
        return [f"Once it is renamed: {example.title}. ({name})" for name, example in met.items()]

    def _brief(self, limit: int) -> Iterator[str]:
        yield self.guide.api
        yield from self._device_mapping(Plain())
        for target in self.targets:
            on = self.guide.targets[target]
            yield from ("", _wrapped(f"{self._title(target)}: {self._verdict(target)}", ""))
            for sight in on.differences[:limit]:
                where = (
                    f" [{sight.finding['inputs'].replace('_', ' ')} input, {sight.dtype}]" * sight.is_minor
                )
                yield _wrapped(f"{SYMBOLS[sight.outcome]} {_summary(sight)}{where}", "  ")
                if fix := self.causes[sight.cause].fix_for(self.guide.api):
                    yield textwrap.indent(_fix(fix), "      ")
            yield from (_wrapped(text, "  ") for text in self._once_renamed(target))
            if rest := len(on.differences[limit:]):
                yield f"  {counted(rest, 'more difference' if limit else 'difference')}: see --all."
            yield from (
                _wrapped(f"Given up for speed: {reason}", "  ") for reason in sorted(on.given_up)[:limit]
            )
            for remedy in remedies(self.results, self.guide, target)[:1]:
                is_short = remedy.source.strip().count("\n") < 3
                yield f"  {remedy.caption}:{' see --all.' * (not is_short)}"
                yield from [textwrap.indent(remedy.source.strip(), "      ")] * is_short
        yield ""
        if untried := self.guide.unexercised(self.results):
            yield _wrapped(f"Not exercised: {', '.join(untried)}.", "")
        yield "Verdicts are on ordinary input. --all adds examples, parameters, edge input and each call."

    def _device_mapping(self, style: Plain) -> Iterator[str]:
        if self.guide.api not in device_mapping.APIS:
            return
        yield style.paragraph(f"Paddle's published mapping. {device_mapping.PUBLISHED_NOT_RUN}")
        yield style.table([("PyTorch", "Paddle"), *device_mapping.PUBLISHED.items()])
        yield style.paragraph(" ".join([*device_mapping.SHORTFALLS, device_mapping.BLOCKS_RAN]))
        for framework, (source, remark) in device_mapping.BLOCKS.items():
            yield from (style.paragraph(f"In {framework_name(framework)}: {remark}"), style.code(source))

    def _section(self, target: str, style: Plain) -> Iterator[str]:
        on = self.guide.targets[target]
        yield from (style.heading(2, self._title(target)), style.paragraph(self._verdict(target)))
        for sight in on.differences:
            yield from _difference(sight, self.causes[sight.cause], style)
        yield from map(style.paragraph, self._once_renamed(target))
        for remedy in remedies(self.results, self.guide, target):
            yield from (style.heading(3, remedy.caption), style.code(remedy.source))
        yield from (style.paragraph(f"Given up for speed: {reason}") for reason in sorted(on.given_up))
        for name in sorted(on.notes & self.results.known.keys()):
            yield style.paragraph(f"Also holds here: {self.results.known[name]['summary']}")
        if self._framework(target) != "torch":
            yield from self._parameters(target, style)
        yield from _outcomes(on, style)

    def _parameters(self, target: str, style: Plain) -> Iterator[str]:
        framework = self._framework(target)
        if text := signature_text(self.results.signatures.get((framework, self.guide.api))):
            yield style.code(text)
        rows = [
            (row.pairing.torch, row.pairing.target, row.pairing.note, "; ".join([row.seen, *row.causes]))
            for row in parameter_table(self.results, self.guide, target)
        ]
        yield from [style.table([("PyTorch", framework_name(framework), "Note", "Seen"), *rows])] * bool(rows)

    def _calls(self, style: Plain) -> Iterator[str]:
        yield style.heading(2, "Calls")
        for case in self.guide.calls:
            calls = {
                name: on.calls[case["id"]]
                for name, on in self.guide.targets.items()
                if case["id"] in on.calls
            }
            states = (
                f"{name}: {_outcome(call.verdict) if call.examples else f'not run ({call.reason})'}"
                for name, call in calls.items()
            )
            yield from (style.code(case["text"]), style.paragraph("; ".join(states)))


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=f"{indent}  ", break_on_hyphens=False
    )


def _summary(sight: Sight) -> str:
    if sight.known is None:
        return f"New: {sight.summary}"
    return " ".join(filter(None, [sight.summary, versions_of(sight.known), f"({sight.cause})"]))


def _fix(fix: FixRecord) -> str:
    return f"# instead of {'; '.join(fix['instead_of'].splitlines())}\n{fix['write']}"


def _difference(sight: Sight, cause: Cause, style: Plain) -> Iterator[str]:
    yield style.paragraph(_summary(sight))
    call = sight.call if "\n" not in sight.call else sight.case["id"]
    rows = {"call": call, **answers(sight), "on": f"{sight.finding['inputs']} input, {sight.dtype}"}
    yield style.code("\n".join(f"{name:<9} {text}" for name, text in rows.items()), "text")
    yield from (style.code(_fix(fix)) for fix in cause.fixes)
    if sight.known and sight.known["no_rewrite"]:
        yield style.paragraph(f"No rewrite: {sight.known['no_rewrite']}")
    if cause.upstream:
        yield style.paragraph(f"Reported at {cause.upstream}")


def _outcomes(on: OnTarget, style: Plain) -> Iterator[str]:
    if not on.examples:
        return
    rows = [("dtype", "ordinary input", "edge input that differs as written")]
    for dtype, row in sorted(on.outcomes.items()):
        edges = [c for c in on.classes if c in row and c != "ordinary"]
        failing = [c for c in edges if row[c].as_written not in (*AGREEING, "not_run")]
        where = "every class" if len(failing) == len(edges) > 1 else ", ".join(failing)
        rows.append((dtype, _outcome(row.get("ordinary", Outcome())), where))
    yield style.table(rows)
    yield style.paragraph(
        f"{on.examples} inputs, {on.gradients} of them with gradients. "
        f"The largest error that passed is {on.worst_share:.0%} of what rounding may cause."
    )
    for reason in sorted({call.reason for call in on.calls.values() if call.examples} - {""}):
        yield style.paragraph(f"Not run in part: {reason}")


def _outcome(outcome: Outcome) -> str:
    text = f"{SYMBOLS[outcome.as_written]} {outcome.as_written}"
    return text if outcome.rewritten == outcome.as_written else f"{text}, {outcome.rewritten} rewritten"
