"""`tensorparity explain`."""

from __future__ import annotations

import argparse
import difflib
from pathlib import Path

from tensorparity.core.errors import InputError
from tensorparity.core.folders import suite_root
from tensorparity.core.text import printable
from tensorparity.report import search
from tensorparity.report.explanation import Explanation, Markdown, Plain
from tensorparity.report.guide import guides
from tensorparity.results.store import Results


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("api", help="in any framework's words: torch.max, x.max, F.relu or paddle.concat")
    parser.add_argument(
        "--all", action="store_true", help="add examples, parameters, edge input and each call"
    )
    parser.add_argument("--markdown", action="store_true", help="print all of it as a mapping document")
    parser.add_argument("--results", type=Path, metavar="PATH", help="a run to read in place of the baseline")
    options = parser.parse_args(arguments)
    results = Results(options.results or suite_root() / "reports" / "baseline", check_items=False)
    api = _resolve(options.api, results)
    items = results.items_of({name for name, case in results.cases.items() if case["api"] == api})
    guide = guides(results, items).get(api)
    if guide is None:
        raise InputError(f"{results.path} ends before any result of {api}")
    explanation = Explanation(results, guide)
    style = Markdown() if options.markdown else Plain() if options.all else None
    print(printable(explanation.whole(style) if style else explanation.brief()))
    return 0


def _resolve(typed: str, results: Results) -> str:
    names = search.names_by_api(results)
    found = search.find(typed, names) if search.name_in(typed) else []
    if found and found[0][0] < search.EXACT_RANKS:
        return found[0][1]
    last = {api: api.rpartition(".")[2].lower() for api in sorted(names, key=len)}
    close = difflib.get_close_matches(
        search.name_in(typed).rpartition(".")[2].lower(), set(last.values()), n=3
    )
    near = [api for _, api in found] or [api for word in close for api in last if last[api] == word]
    hint = f"; did you mean {', '.join(near[:5])}?" if near else "; `tensorparity audit -c` can test any call"
    raise InputError(f"no case covers {typed!r}{hint}")
