"""What a page offers to write so that a call is rewritten. It offers only what ran, and agreed."""

from __future__ import annotations

from dataclasses import dataclass

from tensorparity.engine.library_usage import enabling, importing, library_in
from tensorparity.report.guide import Guide
from tensorparity.results.record import AGREEING
from tensorparity.results.store import Results


@dataclass(frozen=True)
class Remedy:
    caption: str
    source: str


def remedies(results: Results, guide: Guide, target: str) -> list[Remedy]:
    """The library, on native tensors if a call ran so; and an adapter's own rewrites."""
    on, framework = guide.targets[target], results.targets[target]["framework"]
    agreeing = [case for case in guide.calls if on.calls[case["id"]].verdict.rewritten in AGREEING]
    differing = [sight.case["id"] for sight in on.differences[:1]]
    agreeing.sort(key=lambda case: case["id"] not in differing)
    found = []
    for api in sorted(on.rewrites, key=lambda api: (api != guide.api, api)):
        source = results.rewrites.get((framework, api), "")
        if not (library := library_in(source)):
            found += [Remedy(f"Call this in place of {api}, with the same arguments", source)] * bool(source)
        elif api != guide.api or not agreeing:
            continue
        elif call := next((case["on_native"] for case in agreeing if "on_native" in case), ""):
            caption = f"With the library, on {library.capitalize()}'s own tensors"
            found.append(Remedy(caption, f"{importing(library)}\n{call}"))
        else:
            found.append(Remedy("With the library, keep the PyTorch code", enabling(library)))
    return found


def how_rewritten(results: Results, target: str) -> str:
    framework = results.targets[target]["framework"]
    sources = (source for (owner, _), source in results.rewrites.items() if owner == framework)
    return "with the library" if any(map(library_in, sources)) else "rewritten"
