"""The site of the shipped baseline, in a real browser."""

import functools
import html.parser
import http.server
import shutil
import threading
import urllib.parse

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, rows, tensorparity

from tensorparity.results.store import Results, write_records

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
TRAP = "=1+1</script><script>document.title='run'</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    assert (
        tensorparity("report", ROOT / "reports" / "baseline", "-o", "deep/site", cwd=folder).returncode == 0
    )
    return folder / "deep" / "site"


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    page.on(
        "request",
        lambda r: r.url.startswith(("file:", "data:", "http://127.0.0.1:")) or trouble.append(r.url),
    )
    yield page
    page.close()
    assert not trouble


def test_search_filter_reload_and_open(site, page):
    page.goto((site / "matrix.html").as_uri())
    names = page.locator("#matrix tbody th a")
    page.get_by_role("searchbox").fill("paddle.concat")
    expect(names.first).to_have_text("torch.concat")
    page.get_by_role("searchbox").fill("max")
    page.locator("[name=target]").select_option("jittor-cpu")
    page.locator("[name=aspect]").select_option("gradient")
    page.get_by_label("Only rows that differ").check()
    found = names.all_inner_texts()
    assert "torch.max" in found
    assert "torch.argmax" not in found
    page.reload()
    assert names.all_inner_texts() == found
    expect(page.locator("#matrix thead th")).to_have_text(["API", "jittor-cpu"])
    page.get_by_role("link", name="torch.max", exact=True).press("Enter")
    expect(page.locator("h1")).to_have_text("torch.max")
    expect(page.locator("#jittor-cpu")).to_contain_text("jittor-max-drops-nan")


def test_it_works_under_a_sub_path_and_copies_a_rewrite(site, page):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parents[1])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(f"http://127.0.0.1:{server.server_port}/deep/site/")
        page.get_by_role("searchbox").fill("F.relu")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="torch.nn.functional.relu", exact=True).click()
        page.locator("#paddle-cpu .copy").nth(1).click()
        expect(page.locator("#paddle-cpu .copy").nth(1)).to_have_text("Copied")
        assert "from tensorparity.compat.paddle.nn import functional as F" in page.evaluate(
            "navigator.clipboard.readText()"
        )
        server.shutdown()


@pytest.mark.parametrize(
    "name", ["index.html", "causes.html", "matrix.html", "devices.html", "api/torch.max.html"]
)
def test_no_page_is_wider_than_a_phone(site, page, name):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((site / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_no_link_is_dead(site):
    links = set()

    class Links(html.parser.HTMLParser):
        def handle_starttag(self, tag, attributes):
            found = (
                urllib.parse.urlsplit(value)
                for name, value in attributes
                if name in ("href", "src", "action")
            )
            links.update(path.parent / url.path for url in found if url.path and not url.scheme)

    for path in site.rglob("*.html"):
        Links().feed(path.read_text())
    assert len(links) > 1000
    assert [link for link in links if not link.exists()] == []


def test_users_text_stays_text(tmp_path, page):
    baseline = Results(ROOT / "reports" / "baseline")
    item = next(baseline.items_of({"max"})) | {"case": TRAP}
    for finding in (finding for cell in item["cells"] for finding in cell["findings"]):
        finding |= {"known": "", "message": TRAP, "shown": TRAP}
    case = baseline.cases["max"] | dict.fromkeys(("id", "api", "counts_as", "text", "family"), TRAP)
    write_records(tmp_path / "results.jsonl", [baseline.run, *baseline.targets.values(), case, item])
    assert tensorparity("report", "results.jsonl", "-o", "site", cwd=tmp_path).returncode == 0
    for path in (tmp_path / "site").rglob("*.html"):
        page.goto(path.as_uri())
        assert page.title() != "run"
        expect(page.get_by_role("alert")).to_contain_text("This run is incomplete")
        if path.name != "devices.html":
            expect(page.locator("main")).to_contain_text(TRAP)
    assert {row["case"] for row in rows(tmp_path / "site" / "matrix.csv")} == {f"'{TRAP}"}
