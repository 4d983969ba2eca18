"""Writes a stand-alone script for each finding."""

from __future__ import annotations

import functools
import pprint
import re
from pathlib import Path
from typing import Any

from tensorparity.case.source import extract
from tensorparity.core.text import printable
from tensorparity.report.file_names import REPRO_FOLDER, repro_path
from tensorparity.results.record import CaseRecord, Cell, Finding
from tensorparity.results.store import Results

_PACKAGE = Path(__file__).parents[1]


def write_repros(results: Results, folder: Path) -> None:
    (folder / REPRO_FOLDER).mkdir()
    for item in results.items():
        for cell in item["cells"]:
            for number, finding in enumerate(cell["findings"]):
                text = _script(results, results.cases[item["case"]], cell, finding)
                (folder / repro_path(item, cell, number)).write_text(text, encoding="utf-8", errors="replace")


def _script(results: Results, case: CaseRecord, cell: Cell, finding: Finding) -> str:
    target, test = results.targets[cell["target"]], finding["test"]
    known = results.known.get(finding["known"])
    needs = dict.fromkeys([target["framework"], case["guest"] or target["framework"]])
    needs |= dict.fromkeys(re.findall(r"tensorparity\.bridge", case["program"]))
    library = finding["program"].get("library", "")
    needs |= {"tensorparity.compat": None} if library else {}
    about = [
        # Python reads "coding: x" in the first two lines as the file's encoding, so those are ours.
        f"Needs only {', '.join(needs)} and NumPy.",
        "Exits 1 while the difference exists, 0 once it is gone, and 3 if it cannot run.",
        f"{case['api']} on {target['name']} {target['version']}: {finding['message']}",
        f"{known['id']}: {known['summary']}" if known else "No known difference explains this.",
    ]
    dies = test["dies"]
    inputs = "".join(f"    {name!r}: {_argument(value)},\n" for name, value in finding["arguments"].items())
    guest = test["guest"]
    parts = [
        "\n".join(f"# {line}" for text in about for line in printable(text).splitlines()),
        "import os\nimport sys\nfrom math import inf, nan",
        "sys.excepthook = lambda *error: (sys.__excepthook__(*error), sys.stdout.flush(), os._exit(3))",
        (finding["program"]["source"] if finding["program"] else case["program"]).strip(),
        f"INPUTS = {{\n{inputs}}}\nEXPECTED = {finding['expected']!r}",
        "# The rest builds the inputs, runs the case and checks its result.\n"
        "TEST = " + pprint.pformat({**test, "check": case["check"]}, sort_dicts=False, compact=True),
        f"for name, value in {test['environment']!r}.items():\n    os.environ.setdefault(name, value)",
        _runtime("report/repro_runtime.py", "shows_difference", "run_in_a_child", "load").strip(),
        "run_in_a_child(__file__)" if dies else "",
        "guest = load(TEST['guest'])" if guest and test["guest_first"] else "",
        target["driver"].strip(),
        "guest = load(TEST['guest'])" if guest and not test["guest_first"] else "",
        "own = types.SimpleNamespace(**globals())" + ("" if guest else "\nguest = own"),
        f"start({target['device']!r})",
        _library(library),
        _rewrites(finding["program"]),
        "torch, F = own.MODULE, own.FUNCTIONAL",
        "print('expected:', EXPECTED, flush=True)\n"
        "differs = shows_difference(own, guest, case, INPUTS, TEST)\n"
        "print('DIFFERS' if differs else 'same')\n"
        "sys.exit(1 if differs else 0)",
    ]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def _argument(literal: dict[str, Any]) -> str:
    return str(literal["python"]) if "python" in literal else repr(literal)


def _library(framework: str) -> str:
    driver = _runtime("worker/library.py", "LibraryDriver")
    return f"{driver}\n\nown = guest = LibraryDriver({framework!r}, own)" if framework else ""


def _rewrites(program: dict[str, Any]) -> str:
    if not program.get("rewrites"):
        return ""
    dispatch = _runtime("worker/rewrites.py", "Rewrites")
    adapted = ", own.on_native_tensors" if program.get("library") else ""
    return f"{dispatch}\n\nrewrites = Rewrites({program['rewrites']!r}, own.is_tensor{adapted})"


@functools.cache
def _runtime(file: str, *names: str) -> str:
    return extract(_PACKAGE / file, names)
