"""How soon the matrix page is usable in Chromium with ten times the baseline's rows."""

import json
import re
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tensorparity.report.publishing import publish
from tensorparity.results.store import RESULTS_NAME, Results, write_records

DATA = re.compile(r'(?<=<script type="application/json" id="data">).*?(?=</script>)')
baseline = Results(Path(__file__).parents[1] / "reports" / "baseline")
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    write_records(Path(folder, RESULTS_NAME), baseline.records())
    publish(Path(folder, RESULTS_NAME), Path(folder), spared=[RESULTS_NAME])
    file = Path(folder, "matrix.html")
    html = file.read_text(encoding="utf-8")
    data = json.loads(DATA.search(html)[0])
    data["rows"] = [
        row | {"api": f"{row['api']}_{copy}", "names": [f"{name}_{copy}" for name in row["names"]]}
        for copy in range(10)
        for row in data["rows"]
    ]
    file.write_text(DATA.sub(lambda _: json.dumps(data), html), encoding="utf-8")
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    started = time.monotonic()
    page.goto(file.as_uri())
    page.locator("#matrix tbody tr").first.wait_for()
    loaded = time.monotonic()
    page.get_by_role("searchbox").fill("softmax_9")
    page.get_by_role("link", name="torch.softmax_9").wait_for()
    print(
        f"{len(data['rows'])} rows: drawn in {loaded - started:.2f} s, "
        f"searched in {time.monotonic() - loaded:.2f} s"
    )
