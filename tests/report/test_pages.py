"""The site of the shipped baseline, in a real browser."""

import collections
import functools
import html
import http.server
import re
import threading
import urllib.parse

import pytest
from playwright.sync_api import expect
from support import ROOT, rows, tensorparity

from tensorparity.case.model import INPUT_CLASSES
from tensorparity.judge.known_files import KINDS
from tensorparity.report import search
from tensorparity.report.file_names import api_page, cause_page
from tensorparity.results.record import OUTCOMES

PORTED = ("jittor-cpu", "paddle-cpu")
PHONE = {"width": 390, "height": 844}
TYPED = {
    "x.max": "torch.Tensor.max",
    "values, indices = x.max(1)": "torch.Tensor.max",
    "max": "torch.max",
    "loss.backward": "torch.Tensor.backward",
    "model.eval": "torch.nn.Module.eval",
    "optimizer.step()": "torch.optim.SGD",
    "avg_pool2d()": "torch.nn.functional.avg_pool2d",
    "F.relu": "torch.nn.functional.relu",
    "nn.ReLU": "torch.nn.ReLU",
    "adamw": "torch.optim.AdamW",
    "a @ b": "torch.Tensor.__matmul__",
    "x[1] = 7.": "torch.Tensor.__setitem__",
    "paddle.nn.BatchNorm2D": "torch.nn.BatchNorm2d",
    "Conv2DTranspose": "torch.nn.ConvTranspose2d",
    "paddle.to_tensor": "torch.tensor",
    "paddle.optimizer.Adam": "torch.optim.Adam",
    "paddle.nn.Layer.state_dict": "torch.nn.Module.state_dict",
    "jt.init.gauss_": "torch.nn.init.normal_",
    "jt.Var.sum": "torch.Tensor.sum",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    done = tensorparity("report", ROOT / "reports" / "baseline", "-o", "deep/site", cwd=folder)
    assert done.returncode == 0, done.stdout
    return folder / "deep" / "site"


@pytest.fixture(scope="module")
def cells(site):
    return rows(site / "matrix.csv")


@pytest.fixture(scope="module")
def findings(site):
    return rows(site / "findings.csv")


@pytest.fixture
def visit(site, page):
    def visit(name):
        page.goto(f"{site.as_uri()}/{name}")
        return page

    return visit


def matching(page):
    """The two numbers of "3 of 808 APIs match"."""
    return tuple(map(int, re.findall(r"\d+", page.locator("#count").inner_text())))


def standing(outcomes):
    worst = min(outcomes, key=OUTCOMES.index, default="not_run")
    return {"differs": "silent", "same": "same", "baseline": "same", "not_run": "not_run"}.get(worst, "loud")


def recomputed(cells):
    """The overview's figures, from matrix.csv by the rule in docs/formats.md."""
    by_api, idle = collections.defaultdict(list), collections.defaultdict(set)
    for row in (row for row in cells if row["counts_as"]):
        by_api[row["target"], row["counts_as"], row["api_family"]].append(row)
        if row["examples"] == "0":
            idle[row["reason"]].add(row["case"])
    figures = collections.Counter({f"gap {reason}": len(cases) for reason, cases in idle.items()})
    for (target, _, family), own in by_api.items():
        for run in ("as_written", "rewritten"):
            verdict = standing(row[f"ordinary_{run}"] for row in own if row["decides"] == "1")
            overall = standing(row[f"{inputs}_{run}"] for row in own for inputs in ("ordinary", "edge"))
            figures[f"{target} {run} {verdict}"] += 1
            figures[f"{target} {run} edges"] += verdict == "same" != overall
            figures[f"{target} family {family}"] += (run, verdict) == ("as_written", "same")
    return figures


def test_each_figure_of_the_overview_follows_from_the_csv_files(visit, cells, findings):
    page = visit("index.html")
    shown = page.eval_on_selector_all(
        "[data-figure]", "all => all.map(e => [e.dataset.figure, e.textContent])"
    )
    figures = recomputed(cells)
    assert len(shown) > 100
    assert {name: int(text.split()[0]) for name, text in shown} == {name: figures[name] for name, _ in shown}
    expect(page.locator("main")).to_contain_text(f"All {len({row['known'] for row in findings})} causes")
    assert {row["kind"] for row in findings} == set(KINDS)


def test_there_is_one_denominator_and_a_figure_leads_to_its_apis(visit, cells):
    total = len({row["counts_as"] for row in cells} - {""})
    page = visit("index.html")
    assert set(re.findall(r"\d+ of (\d+) APIs", page.locator("main").inner_text())) == {str(total)}
    for target in PORTED:
        figure = visit("index.html").locator(f"[data-figure='{target} as_written silent']")
        silent = int(figure.inner_text())
        figure.click()
        expect(page.locator("#count")).to_have_text(f"{silent} of {total} APIs match.")
        assert silent > 80


def test_the_overview_answers_first_and_says_that_no_gpu_ran(visit):
    page = visit("index.html")
    for text in ("If you only swap the import", "With the library,", "no GPU ran"):
        expect(page.get_by_text(text).first).to_be_in_viewport()
    order = page.eval_on_selector_all("main > h2[id]", "all => all.map(e => e.id)")
    assert order == ["traps", "models", "outside", "not-run"]
    expect(page.locator("#not-run + ul")).to_contain_text("needs a GPU")


@pytest.mark.parametrize("framework", ["paddle", "jittor"])
def test_the_traps_are_the_ten_that_most_models_meet_each_with_a_fix(visit, site, framework):
    met = collections.Counter(
        row["cause"]
        for row in rows(site / "assets" / "model_traps.csv")
        if row["silent"] == "1" and row["cause"].startswith(framework)
    )
    traps = visit("index.html").locator(f"#traps-{framework} .traps > li")
    expect(traps.locator(".offered")).to_have_count(10)
    links = traps.locator(".summary a").evaluate_all("all => all.map(e => e.getAttribute('href'))")
    counts = [met[link.removeprefix("cause/").removesuffix(".html")] for link in links]
    assert counts == [count for _, count in met.most_common(10)]
    assert traps.locator(".summary small").all_inner_texts() == [f"{n} model{'s' * (n > 1)}" for n in counts]


@pytest.mark.parametrize(
    ("api", "case"),
    [
        ("torch.cuda.device", "bare_cuda_means_the_current_card"),
        ("torch.Tensor.to", "Tensor.to-cuda"),
        ("torch.zeros", "zeros-on_cuda"),
    ],
)
def test_a_call_that_never_ran_is_not_green(visit, api, case):
    for name in ("devices.html", api_page(api)):
        call = visit(name).locator(f"[data-case='{case}']")
        expect(call.locator(".badge")).to_have_text(["· not run"] * 3)
        expect(call).to_contain_text("GPU")
    expect(call.page.locator(".verdicts li")).to_contain_text([re.compile(r"Only \d+ of \d+ calls ran")] * 3)


@pytest.mark.parametrize("name", ["devices.html", "api/torch.cuda.device.html"])
def test_the_published_mapping_of_devices_its_gaps_and_the_with_block(visit, name):
    mapping = visit(name).locator("#mapping")
    expect(mapping.locator("tbody td")).to_have_text(
        [
            "torch.device('cuda')",
            "paddle.CUDAPlace(0)",
            "torch.device('cuda', index=i)",
            "paddle.CUDAPlace(i)",
        ]
    )
    for text in ("not run", "cannot follow with", "with paddle.cuda.device(0):", "CPU builds only"):
        expect(mapping).to_contain_text(text)


def test_edge_input_does_not_decide_a_verdict_and_a_parameter_shows_its_fault(visit):
    page = visit("api/torch.nn.functional.conv1d.html")
    pytorch = page.locator(".verdicts [data-target=torch-cpu]")
    expect(pytorch.locator(".badge")).to_have_text("✓ same")
    expect(pytorch).to_contain_text("edge input")
    expect(page.locator("#paddle-cpu .summary").first).to_contain_text("ignores its dilation")
    expect(page.get_by_text("paddle-terms-of-a-sum-overflow")).to_be_hidden()
    table = page.locator("#parameters [data-target=paddle-cpu] tr")
    expect(table.filter(has_text="same padding drops dilation").locator("th")).to_have_text(
        ["padding=0", "dilation=1"]
    )


def test_a_parameter_that_no_call_passes_is_marked(visit):
    table = visit(api_page("torch.optim.AdamW")).locator("#parameters [data-target=jittor-cpu] tr")
    expect(table.filter(has_text="fused")).to_contain_text("not exercised")
    expect(table.filter(has_text="betas")).to_contain_text(re.compile(r"right in \d+ of \d+ calls"))


def test_a_layer_that_is_missing_as_written_warns_of_the_trap_behind_its_native_name(visit):
    page = visit(api_page("torch.nn.BatchNorm2d"))
    expect(page.locator("#paddle-cpu")).to_contain_text("momentum weighs the old statistic")
    expect(page.locator("#jittor-cpu")).not_to_contain_text("Once it is renamed")


def test_on_a_phone_what_differs_and_its_fix_are_in_the_first_screen(visit, page):
    page.set_viewport_size(PHONE)
    visit("api/torch.max.html")
    for part in (".verdicts", ".difference .summary", ".difference .offered"):
        expect(page.locator(part).first).to_be_in_viewport()


def test_code_is_highlighted_and_long_source_is_folded(visit):
    page = visit(api_page("torch.optim.AdamW"))
    source = page.locator("#calls .source").first
    expect(source.locator("pre")).to_be_hidden()
    source.locator("summary").click()
    colour = "e => getComputedStyle(e).color"
    assert source.get_by_text("def", exact=True).first.evaluate(colour) != source.locator("pre").evaluate(
        colour
    )


def test_no_page_offers_a_bare_name_or_an_elided_call(site):
    offers = [
        html.unescape(re.sub(r"<[^>]+>", "", block))
        for path in (site / "api").iterdir()
        for block in re.findall(
            r'</h3><div class="offered">.*?<code>(.*?)</code>', path.read_text(), re.DOTALL
        )
    ]
    assert sum("as tp\ntp." in text for text in offers) > 1500
    assert [text for text in offers if "(...)" in text or "\n" not in text] == []


def test_it_works_under_a_sub_path_and_copies_the_librarys_call(site, page):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parents[1])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(f"http://127.0.0.1:{server.server_port}/deep/site/")
        page.get_by_role("searchbox").fill("F.relu")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="torch.nn.functional.relu", exact=True).click()
        button = page.locator("#paddle-cpu > .offered .copy")
        button.click()
        expect(button).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == "import tensorparity.compat.paddle as tp\ntp.nn.functional.relu(x)"
        server.shutdown()


def test_a_maintainer_lists_their_defects_and_copies_a_report(visit, findings, baseline):
    page = visit("causes.html")
    page.locator("[name=framework]").select_option("paddle")
    page.locator("[name=kind]").select_option("defect")
    own = {r["known"] for r in findings if r["kind"] == "defect" and r["known"].startswith("paddle-")}
    assert matching(page) == (len(own), len({row["known"] for row in findings}))
    page.locator("[name=severity]").select_option("silent")
    assert matching(page)[0] == len(own & {row["known"] for row in findings if row["severity"] == "silent"})
    page.get_by_role("searchbox").fill("conv2d dilation")
    page.locator("#causes a").first.click()
    version = baseline.targets["paddle-cpu"]["version"]
    expect(page.locator("#facts")).to_contain_text(f"Seen on paddle-cpu {version}")
    report = page.locator("#report pre").inner_text()
    script = page.locator("#report a[download]").get_attribute("href").rpartition("/")[2]
    assert [
        text for text in (f"Paddle {version}", "padding='same'", "expected", script) if text not in report
    ] == []


def test_causes_link_upstream_and_are_linked_from_their_apis_and_old_anchors(visit):
    page = visit("causes.html?upstream=yes")
    assert matching(page)[0] >= 40
    name = "paddle-average-pool-leaves-out-the-padding"
    visit("api/torch.nn.functional.avg_pool2d.html").get_by_role("link", name=name).click()
    expect(page.locator("#facts a")).to_have_attribute(
        "href", re.compile("^https://github.com/PaddlePaddle/")
    )
    visit(f"causes.html#{name}")
    expect(page).to_have_url(re.compile(f"{cause_page(name)}$"))


def test_a_silent_fault_is_never_filed_as_a_missing_call(visit, findings):
    page = visit("causes.html?rows=9999")
    filed = dict(page.eval_on_selector_all("#causes li", "all => all.map(e => [e.id, e.dataset.severity])"))
    silent = [row for row in findings if row[row["run"]] == "differs"]
    assert any(row["as_written"] == "missing" for row in silent)
    deciding = {row["known"] for row in silent if row["severity"] not in ("edge", "dtype")}
    assert {name for name, severity in filed.items() if severity == "silent"} == deciding
    lacking = {row["known"] for row in findings if row[row["run"]] == "missing"}
    assert {name for name, severity in filed.items() if severity == "missing"} <= lacking


def test_a_cause_has_an_example_that_reads_at_a_glance(visit):
    page = visit(cause_page("paddle-softmax-floors-logits"))
    expect(page.locator("#example > .answers dd")).to_have_text(["100.0", "64.0"])
    page.get_by_text("What the run found").click()
    got, expected = map(float, re.findall(r"is (\S+), not (\S+)", page.locator(".gap").inner_text())[0])
    assert 1 < abs(got - expected) < 100


def test_the_site_and_explain_find_what_people_type_in_the_same_order(visit, baseline):
    page = visit("matrix.html")
    names = {api: own for api, own in search.names_by_api(baseline).items() if baseline.counted_api(api)}
    for typed in [*TYPED, "pool", "max pool", "(", "x.", "é[0]", "a<=b"]:
        page.get_by_role("searchbox").fill(typed)
        listed = page.locator("#matrix tbody th a").all_inner_texts()
        assert listed == [api for _, api in search.find(typed, names)][:100], typed
        assert typed not in TYPED or listed[0] == TYPED[typed]


def test_filters_ask_for_one_finding_and_not_for_the_worst_of_a_cell(visit, findings):
    def apis(**wanted):
        return {row["counts_as"] for row in findings if wanted.items() <= row.items()} - {""}

    ours = {"target": "jittor-cpu", "run": "as_written"}
    page = visit("matrix.html?target=jittor-cpu&outcome=crashes")
    assert matching(page)[0] == len(apis(**ours, as_written="crashes")) > 4
    page.locator("[name=outcome]").select_option("raises")
    page.locator("[name=aspect]").select_option("gradient")
    tied = apis(**ours, as_written="raises", aspect="gradient")
    assert (
        matching(page)[0]
        == len(tied)
        < len(apis(**ours, as_written="raises") & apis(**ours, aspect="gradient"))
    )
    page.reload()
    assert matching(page)[0] == len(tied)
    expect(page.locator("#matrix thead th")).to_have_text(["API", "jittor-cpu"])


@pytest.mark.parametrize(
    ("name", "links"), [("matrix.html", "#matrix tbody a"), ("causes.html", "#causes a")]
)
def test_back_remembers_show_more(visit, name, links):
    page = visit(name)
    page.get_by_role("button", name="Show more").click()
    page.locator(links).last.click()
    page.wait_for_url(re.compile("/(api|cause)/"))
    page.go_back()
    expect(page.locator(links)).to_have_count(200)
    expect(page.locator(links).last).to_be_in_viewport()


@pytest.mark.parametrize(
    "name",
    [
        *(f"{name}.html" for name in ("index", "causes", "matrix", "devices", "key")),
        *map(api_page, ("torch.nn.functional.grid_sample", "torch.cuda.device", "tensorparity.models.gpt")),
        cause_page("paddle-same-padding-drops-dilation"),
    ],
)
def test_nothing_is_off_the_screen_of_a_phone(visit, page, name):
    page.set_viewport_size(PHONE)
    visit(name)
    beyond = """all => all.filter(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth)
        .map(e => e.textContent)"""
    assert page.eval_on_selector_all("header *, main *", beyond) == []


def test_each_of_our_words_has_a_key_and_no_arrow_needs_one(visit, site):
    terms = {text.lstrip("≠✖◷!∅✓=· ") for text in visit("key.html").locator("dt").all_inner_texts()}
    assert {word.replace("_", " ") for word in (*INPUT_CLASSES, *KINDS, *OUTCOMES)} <= terms
    assert "→" not in visit("matrix.html").content() + visit("api/torch.max.html").content()


def test_no_link_is_dead(site):
    links, keys = set(), set(re.findall(r' id="([^"]+)"', (site / "key.html").read_text()))
    for path in site.rglob("*.html"):
        links.update(
            (path.parent, url) for url in re.findall(r' (?:href|src|action)="([^"]+)"', path.read_text())
        )
    local = [(folder, urllib.parse.urlsplit(url)) for folder, url in links if ":" not in url]
    assert len(local) > 1000
    assert [url for folder, url in local if not (folder / url.path).exists()] == []
    assert {url.fragment for _, url in local if url.path.endswith("key.html")} - {""} <= keys
