"""An audit as text: a screen with the answer, or all of it."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterator

from tensorparity.audit import summary
from tensorparity.audit.summary import Document, NeededChange
from tensorparity.core.text import some_of

SCREEN_LINES = 40
_LISTED = 3
_DETAIL = 160


def brief(document: Document) -> list[str]:
    gaps = _gaps(document, _LISTED)
    if len(gaps) > _LISTED + 1:
        gaps[_LISTED:] = [f"NOT CHECKED for {len(gaps) - _LISTED} more reasons: see --verbose."]
    closing = [*summary.coverage(document, _LISTED - 1), *gaps, summary.conclusion(document)]
    room, lines = SCREEN_LINES - len(closing), []
    needs = {target: 3 * len(summary.changes(document, target)) for target in document["targets"]}
    blocks = {}
    for done, target in enumerate(sorted(needs, key=needs.__getitem__)):  # what one leaves, the next may use
        blocks[target] = list(_brief_target(document, target, room // (len(needs) - done)))
        room -= len(blocks[target])
    for target in needs:
        lines += blocks[target]
    return [" ".join(line.splitlines()) for line in (*lines, *closing)]


def _brief_target(document: Document, target: str, room: int) -> Iterator[str]:
    changes = summary.changes(document, target)
    library = [line for line in [summary.library_line(document, target, _LISTED)] if line]
    left = room - 2 - len(library)
    shown = len(changes) if 3 * len(changes) <= left else max(0, (left - 1) // 3)
    yield summary.verdict_line(document, target)
    for number, change in enumerate(changes[:shown], 1):
        yield from _change(number, change, 1, _DETAIL)
    if rest := changes[shown:]:
        names = some_of((summary.named_place(change.call) for change in rest), 2 * _LISTED)
        yield f"  And {len(rest)} more, which --verbose or --html explains: {names}."
    yield from (f"  {line}" for line in library)
    yield ""


def whole(document: Document) -> Iterator[str]:
    for target in document["targets"]:
        yield summary.verdict_line(document, target)
        for number, change in enumerate(summary.changes(document, target), 1):
            yield from _change(number, change, sys.maxsize, sys.maxsize)
            yield f"     replayed as: {change.finding['call']}"
            yield from (textwrap.indent(source.strip(), " " * 7) for source in change.sources)
        for cause, places in summary.elsewhere(document, target).items():
            yield f"  Agrees now, but differs on other inputs: {', '.join(places)}: {cause}"
        yield f"  {summary.library_line(document, target, sys.maxsize)}".rstrip() + "\n"
    yield from summary.coverage(document, sys.maxsize)
    yield from _gaps(document, sys.maxsize)
    yield summary.conclusion(document)


def _change(number: int, change: NeededChange, places: int, width: int) -> list[str]:
    detail = change.detail if len(change.detail) <= width else f"{change.detail[:width]}..."
    return [
        f"  {number}. {some_of(change.places, places)}: {change.name} {change.harm}: {detail}",
        f"     cause: {change.cause}",
        f"     fix: {change.fix}",
    ]


def _gaps(document: Document, limit: int) -> list[str]:
    return [
        f"NOT CHECKED: {some_of(places, limit)}{': ' * bool(places)}{reason}"
        for reason, places in summary.unchecked(document).items()
    ]
