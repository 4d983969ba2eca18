"""Plants each bug in turn, runs the full profile for its API, and prints how many were caught."""

from __future__ import annotations

import argparse
import dataclasses
import os
import sys
import tempfile
from pathlib import Path

from planted import masked_bugs, torch_bugs  # noqa: F401
from planted.registry import BUGS, Bug

from tensorparity.engine.catalogue import Catalogue
from tensorparity.suite.harness import Harness
from tensorparity.suite.settings import declare_options, read_settings

ROOT = Path(__file__).parents[1]


def register_adapters(folder: Path) -> None:
    """Make `folder` look like an installed package that has the planted adapters as entry points."""
    info = folder / "planted_bugs-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: planted-bugs\nVersion: 1\n")
    entries = [f"planted_{name} = planted:{name.upper()}\n" for name in ("torch", "paddle", "jittor")]
    (info / "entry_points.txt").write_text("".join(["[tensorparity.adapters]\n", *entries]))


def first_failure(catalogue: Catalogue, bug: Bug, planted: bool) -> tuple[bool, str]:
    """Whether a wrong answer failed the run on the cases of the bug's API, and what failed it."""
    parser = argparse.ArgumentParser()
    declare_options(parser)
    settings = read_settings(
        parser.parse_args([f"--targets=planted_{bug.framework}-cpu", "--profile=full"]), ROOT
    )
    target = dataclasses.replace(settings.targets[0], device=bug.device)
    harness = Harness(catalogue, dataclasses.replace(settings, targets=(target,)))
    os.environ["PLANTED_BUG"] = bug.name if planted else ""
    other_failure = ""
    try:
        for case, dtype in settings.items(catalogue):
            if case.api == bug.api and (checked := harness.check(case, dtype)).failure:
                new = [f for cell in checked.item["cells"] for f in cell["findings"] if not f["known"]]
                # A fault that merely raises would be too easy to count.
                for wrong in (f for f in new if f["as_written"] == "differs"):
                    return True, f"{case.id}-{dtype}: {wrong['aspect']} on {wrong['inputs']} input"
                other_failure = other_failure or f"{case.id}-{dtype}: {checked.failure}"
    finally:
        harness.close()
    return False, other_failure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="BUG", help=f"some of: {', '.join(BUGS)}")
    parser.add_argument("--quick", action="store_true", help="one bug of each kind")
    parser.add_argument("--no-control", action="store_true", help="skip the runs without the bug")
    options = parser.parse_args()
    if mistyped := set(options.names) - set(BUGS):
        parser.error(f"no such bug: {', '.join(sorted(mistyped))}")
    bugs = [BUGS[name] for name in options.names or BUGS if BUGS[name].quick or not options.quick]
    score = 0
    with tempfile.TemporaryDirectory() as folder:
        register_adapters(Path(folder))
        sys.path.append(folder)
        catalogue = Catalogue(ROOT)
        for bug in bugs:
            caught, where = first_failure(catalogue, bug, planted=True)
            if caught and not options.no_control and (alarm := first_failure(catalogue, bug, False)[1]):
                caught, where = False, f"red without the bug too: {alarm}"
            score += caught
            print(f"{'caught' if caught else 'MISSED'}  {bug.name:42}{where}", flush=True)
    print(f"{score} of {len(bugs)} planted bugs caught")
    return int(score < len(bugs))


if __name__ == "__main__":
    sys.exit(main())
