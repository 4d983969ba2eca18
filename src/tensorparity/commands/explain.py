"""`tensorparity explain`."""

from __future__ import annotations

import argparse
import difflib
from pathlib import Path

from tensorparity.core.errors import InputError
from tensorparity.core.folders import suite_root
from tensorparity.core.text import printable
from tensorparity.report.explanation import Markdown, Plain, explain
from tensorparity.report.guide import guides
from tensorparity.results.store import Results

_PREFIXES = (
    "",
    "torch.",
    "torch.nn.functional.",
    "torch.nn.",
    "torch.Tensor.",
    "torch.optim.",
    "torch.linalg.",
)


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("api", help="such as torch.max, max, F.relu or paddle.concat")
    parser.add_argument("--markdown", action="store_true", help="print it as a mapping document")
    parser.add_argument("--results", type=Path, metavar="PATH", help="a run to read in place of the baseline")
    options = parser.parse_args(arguments)
    results = Results(options.results or suite_root() / "reports" / "baseline", check_items=False)
    api = _resolve(options.api, results)
    items = results.items_of({name for name, case in results.cases.items() if case["api"] == api})
    guide = guides(results, items).get(api)
    if guide is None:
        raise InputError(f"{results.path} ends before any result of {api}")
    print(printable("\n\n".join(explain(results, guide, Markdown() if options.markdown else Plain()))))
    return 0


def _resolve(typed: str, results: Results) -> str:
    apis = {case["api"] for case in results.cases.values()}
    name = typed.strip().removesuffix("()")
    for short, full in (("F.", "torch.nn.functional."), ("x.", "torch.Tensor."), ("jt.", "jittor.")):
        name = full + name.removeprefix(short) if name.startswith(short) else name
    spellings = [prefix + name for prefix in _PREFIXES]
    spellings += sorted(api for api in apis if api.endswith(f".{name}"))
    spellings += sorted((s["api"] for s in results.signatures.values() if s["name"] == name), key=len)
    if found := next((api for api in spellings if api in apis), None):
        return found
    last = {api: api.rpartition(".")[2].lower() for api in sorted(apis, key=lambda api: (len(api), api))}
    close = difflib.get_close_matches(name.rpartition(".")[2].lower(), set(last.values()), n=3)
    near = [api for word in close for api in last if last[api] == word][:5]
    hint = f"; did you mean {', '.join(near)}?" if near else "; `tensorparity audit -c` can test any call"
    raise InputError(f"no case covers {typed!r}{hint}")
