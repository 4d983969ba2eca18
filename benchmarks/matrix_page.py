"""How soon the matrix page is usable in Chromium with ten times the baseline's rows."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tensorparity.report.guide import guides
from tensorparity.report.site import matrix_data
from tensorparity.report.templating import ASSETS, template
from tensorparity.results.store import Results

results = Results(Path(__file__).parents[1] / "reports" / "baseline")
data = matrix_data(results, guides(results, results.items()))
data["rows"] = [row | {"api": f"{row['api']}_{copy}"} for copy in range(10) for row in data["rows"]]
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    shutil.copytree(ASSETS, Path(folder, "assets"))
    file = Path(folder, "matrix.html")
    file.write_text(template("matrix.html").render(results=results, root="", data=data), encoding="utf-8")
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
