"""The figures of docs/coverage.md, from the baseline or from the results that are named."""

import sys
from pathlib import Path

from tensorparity.report import overview, tables
from tensorparity.results.store import Results

results = Results(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "reports" / "baseline")
items = list(results.items())
standings = overview.standings(tables.matrix(results))
cells = [(results.counted_api(results.cases[i["case"]]["api"]), cell) for i in items for cell in i["cells"]]

print("| Target | Run | Right | Silently different | Error or missing | Not run |\n|---|---|---|---|---|---|")
for target, runs in overview.tallies(standings).items():
    for run, tally in runs.items():
        right, *others = (tally.counts[standing] for standing in overview.STANDINGS)
        print(f"| {target} | {run} | {right} ({tally.share}) | {' | '.join(map(str, others))} |")
print(f"\n{standings['counts_as'].nunique()} APIs, {len(results.cases)} cases, {len(results.known)} causes")
print(len({api for api, cell in cells if api and cell["gradients"]}), "APIs have their gradients compared")
for target, rows in standings.groupby("target"):
    given_up = {api for api, cell in cells if api and cell["target"] == target and cell.get("given_up")}
    left = rows.loc[rows["rewritten"] != "same", "counts_as"]
    print(f"{target}: edge results of {len(given_up)} APIs are given up. Not right: {', '.join(left)}")
