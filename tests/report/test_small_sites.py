"""Sites of results that are made for the purpose."""

from playwright.sync_api import expect
from support import rows

from tensorparity.report import publishing
from tensorparity.report.file_names import api_page, cause_page
from tensorparity.results.store import write_records

TRAP = "=1+1</script><script>document.title='run'</script>`<img src=x onerror=alert(1)>`"


def site_of(folder, *records):
    write_records(folder / "results.jsonl", records)
    publishing.claim(folder / "site")
    publishing.publish(folder / "results.jsonl", folder / "site")
    return folder / "site"


def test_users_text_stays_text(baseline, tmp_path, page):
    item = next(baseline.items_of({"max"})) | {"case": TRAP}
    for cell in item["cells"]:
        cell["reason"] = TRAP
        for number, finding in enumerate(cell["findings"]):
            finding |= {"known": TRAP * (number % 2), "message": TRAP, "shown": TRAP}
    known = baseline.known["jittor-max-drops-nan"] | dict.fromkeys(("id", "summary", "no_rewrite"), TRAP)
    known |= {"upstream": "javascript:alert(1)", "fix": {"instead_of": TRAP, "write": TRAP}}
    case = baseline.cases["max"] | dict.fromkeys(("id", "api", "counts_as", "text", "family"), TRAP)
    site = site_of(tmp_path, baseline.run, *baseline.targets.values(), known, case, item)
    assert (site / cause_page(TRAP)).exists()
    for path in site.rglob("*.html"):
        page.goto(path.as_uri())
        assert page.title() != "run"
        expect(page.get_by_role("alert")).to_contain_text("This run is incomplete")
        expect(page.locator("img, [href^=javascript]")).to_have_count(0)
        if path.name not in ("devices.html", "key.html"):
            expect(page.locator("main")).to_contain_text(TRAP.partition("`")[0])
    assert {(row["case"], row["reason"]) for row in rows(site / "matrix.csv")} == {(f"'{TRAP}",) * 2}


def test_what_failed_in_this_run_is_not_offered(baseline, tmp_path, page):
    name, api = "paddle-median-averages", "torch.median"
    item = next(item for item in baseline.items_of({"median"}) if item["dtype"] == "float32")
    head = [r for r in baseline.records() if r["type"] in ("run", "target", "known", "rewrite")]
    (cell,) = [cell for cell in item["cells"] if cell["target"] == "paddle-cpu"]

    def offered(folder):
        site = site_of(tmp_path / folder, *head, baseline.cases["median"], item, baseline.end)
        page.goto((site / api_page(api)).as_uri())
        return " ".join(page.locator("#paddle-cpu .offered").all_text_contents())

    assert [text in offered("sound") for text in ("mode='min'", "tensorparity")] == [True, True]
    cell["failed_fixes"] = [f"{name} (own.toml:1): gives 2 where 1 is right"]
    cell["classes"]["ordinary"]["rewritten"] = "not_run"
    assert [text in offered("failed") for text in ("mode='min'", "tensorparity")] == [False, False]
    expect(page.locator(".verdicts [data-target=paddle-cpu]")).to_contain_text(
        "With the library, it did not run"
    )


def test_a_run_with_no_item_has_a_site(baseline, tmp_path):
    site = site_of(tmp_path, baseline.run, *baseline.targets.values())
    assert "This run is incomplete" in (site / "index.html").read_text()
