"""What a run covers, and which APIs the library does not mend on ordinary float32 input. Prints Markdown."""

import ast
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from tensorparity.results.record import AGREEING, at_best
from tensorparity.results.store import Results

ROOT = Path(__file__).parents[1]
results = Results(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "reports" / "baseline")
ran, judged, unmended = defaultdict(set), defaultdict(set), defaultdict(lambda: defaultdict(set))
independent, with_gradient, first_dtype, given_up = set(), set(), {}, defaultdict(set)
items = list(results.items())
for item in items:
    if item["dtype"] == "float32" or item["case"] not in first_dtype:
        first_dtype[item["case"]] = item["dtype"]
for item in items:
    case = results.cases[item["case"]]
    api = results.counted_as[case["api"]]
    for cell in item["cells"] if api.startswith("torch.") else ():
        if not cell["examples"]:
            continue
        target, ordinary = cell["target"], cell["classes"].get("ordinary")
        ran[target].add(api)
        given_up[target].update([api] * bool(cell.get("given_up")))
        independent.update([api] * (case["reference"] != "baseline"))
        with_gradient.update([api] * bool(cell["gradients"]))
        if ordinary and item["dtype"] == first_dtype[item["case"]]:
            judged[target].add(api)
            if at_best(ordinary) not in AGREEING:
                left = [
                    f
                    for f in cell["findings"]
                    if f["inputs"] == "ordinary" and f["rewritten"] not in AGREEING
                ]
                own = [finding for finding in left if finding["run"] == "rewritten"]
                unmended[target][api].update(finding["known"] for finding in own or left)

everywhere = set.intersection(*ran.values())
lines = [
    node.end_lineno - node.lineno + 1
    for file in (ROOT / "cases").rglob("*.py")
    if file.parent.name != "models"
    for node in ast.parse(file.read_text()).body
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
]
print(f"- {len(everywhere)} APIs ran on every target, in {len(results.cases)} cases and {len(items)} items.")
print(f"- {len(independent & everywhere)} have a reference independent of PyTorch.")
print(f"- {len(with_gradient & everywhere)} have their gradients compared.")
print(f"- {len(results.known)} known differences showed.")
for target in filter(given_up.get, results.target_names):
    print(f"- On {target}, the library gives up an edge result of {len(given_up[target])} APIs for speed.")
print(f"- The median operation is declared in {statistics.median(lines):g} line(s).")
for target in results.target_names:
    share = 1 - len(unmended[target]) / len(judged[target])
    print(f"\n## {target}: {share:.1%} of {len(judged[target])} APIs agree\n\n| Left | Cause |\n|---|---|")
    by_cause = defaultdict(list)
    for api, causes in sorted(unmended[target].items()):
        for cause in causes:
            by_cause[cause].append(f"`{api.removeprefix('torch.').replace('nn.functional', 'F')}`")
    for cause, apis in sorted(by_cause.items()):
        known = results.known.get(cause, {"summary": "New.", "no_rewrite": ""})
        print(f"| {', '.join(apis)} | {known['summary']} {known['no_rewrite']}".rstrip() + " |")
