"""The rules behind what the pages show."""

import re

from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, rows, settings

from tensorparity.case.exercised import exercised
from tensorparity.report import measurements, overview, search, tables
from tensorparity.report.highlighting import highlight, prose
from tensorparity.report.severity import EVERYDAY_DTYPES, deciding
from tensorparity.results.store import Results
from tensorparity.suite.harness import Harness
from tensorparity.suite.parameter_uses import blamed

PARAMETERS = st.frozensets(st.sampled_from("abcde"))


@given(PARAMETERS, st.sets(PARAMETERS))
def test_a_cause_is_laid_on_the_parameters_that_it_needs_and_on_no_bystander(needed, bystanders):
    calls = {needed, *(needed | others for others in bystanders)}
    assert blamed({"cause": calls}) == {name: ["cause"] for name in needed}


def test_a_run_counts_the_calls_of_each_parameter(harness):
    checked = harness.check(harness.catalogue.cases["F.conv1d-calls"], "float32")
    uses = {cell["target"]: cell["parameters"] for cell in checked.item["cells"]}
    assert all(use["agreeing"] == use["calls"] > 0 for use in uses["torch-cpu"].values())
    assert uses["paddle-cpu"]["dilation"]["causes"] == ["paddle-same-padding-drops-dilation"]
    assert uses["paddle-cpu"]["stride"]["causes"] == []


def test_a_parameter_counts_as_passed_only_where_its_call_ran(harness):
    quick = Harness(
        harness.catalogue, settings("--profile=quick", "--targets=torch-cpu"), harness.engine.workers
    )
    case = harness.catalogue.cases["nn.Conv2d"]
    assert "dilation" in exercised([case])
    assert "dilation" not in quick.check(case, "float32").item["parameters"]


@given(st.sets(st.tuples(st.sampled_from("ab"), st.sampled_from(["float32", "int64", "float16", "int8"]))))
def test_every_case_decides_and_in_a_rare_dtype_only_if_it_has_no_other(items):
    chosen = deciding({"case": case, "dtype": dtype} for case, dtype in items)
    everyday = {pair for pair in items if pair[1] in EVERYDAY_DTYPES}
    assert {case for case, _ in chosen} == {case for case, _ in items}
    assert everyday <= chosen <= items
    assert not {case for case, _ in chosen - everyday} & {case for case, _ in everyday}


@given(st.text("<>&\"'`ab #\n("))
def test_marked_up_text_holds_no_tag_but_ours(text):
    for marked in (highlight(text), prose(text)):
        assert "<" not in re.sub(r'<span class="py-\w+">|</span>|</?code>', "", str(marked))


@given(st.data())
def test_an_api_is_the_first_hit_of_its_own_name_with_any_arguments(baseline, data):
    names = search.names_by_api(baseline)
    api = data.draw(st.sampled_from(list(names)))
    assert search.find(f"y = {api}({data.draw(st.text())})", names)[0] == (0, api)


def test_the_traps_were_measured_on_the_models_and_causes_of_today(catalogue):
    met = rows(measurements.MODEL_TRAPS)
    assert {row["model"] for row in met} == {path.stem for path in (ROOT / "cases" / "models").glob("*.py")}
    assert {row["cause"] for row in met} <= catalogue.known.keys()


def test_the_manual_gives_the_outside_scores_of_their_one_source():
    page = (ROOT / "docs" / "benchmarks.md").read_text()
    for row in measurements.outside_scores().values():
        scores = [row[framework] for framework in ("paddle", "jittor")]
        cells = [one["score"] if "%" in one["score"] else f"{one['score']} of {one['of']}" for one in scores]
        assert f"| {' | '.join(cells)} |" in page
        assert all(one["of"].split()[0] in page for one in scores)


def test_at_least_forty_causes_have_an_upstream_report(catalogue):
    assert sum(known.upstream.startswith("https://") for known in catalogue.known.values()) >= 40


def test_the_readme_and_the_manual_give_the_baselines_totals():
    totals = overview.tallies(overview.standings(tables.matrix(Results(ROOT / "reports" / "baseline"))))
    readme, page = ((ROOT / name).read_text() for name in ("README.md", "docs/coverage.md"))
    runs = [tally for target in ("paddle-cpu", "jittor-cpu") for tally in totals[target].values()]
    assert f"Our {runs[0].total} APIs" in readme
    assert f"| {' | '.join(tally.share for tally in runs)} |" in readme
    assert f"| {' | '.join(str(tally.counts['silent']) for tally in runs)} |" in readme
    for tally in runs:
        right, *others = (tally.counts[standing] for standing in overview.STANDINGS)
        assert f"| {right} ({tally.share}) | {' | '.join(map(str, others))} |" in page
