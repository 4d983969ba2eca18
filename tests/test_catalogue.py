"""What the catalogue and its baseline promise."""

import ast

import pytest
from support import ROOT, settings

from tensorparity.engine.programs import rewrites_of
from tensorparity.results.baseline import disagreements, require_baseline_quality
from tensorparity.results.store import Results, write_records


@pytest.fixture(scope="module")
def baseline():
    return Results(ROOT / "reports" / "baseline")


def test_the_baseline_is_a_green_gate_of_todays_catalogue(catalogue, baseline):
    require_baseline_quality(baseline)
    stored = {(item["case"], item["dtype"]) for item in baseline.items()}
    assert stored == {(case.id, dtype) for case, dtype in settings().items(catalogue)}


def test_the_gate_agrees_with_the_baseline_and_a_changed_cell_does_not(harness, baseline, tmp_path):
    records = [
        r
        for name in ("prod", "round")
        for r in harness.check(harness.catalogue.cases[name], "float32").records
    ]
    items = [record for record in records if record["type"] == "item"]
    head = [baseline.run | {"selection": "two"}, *baseline.targets.values(), *baseline.cases.values()]
    write_records(tmp_path / "results.jsonl", [*head, *items])
    assert disagreements(Results(tmp_path), baseline) == []
    items[1]["cells"][0]["as_written"] = "raises"
    write_records(tmp_path / "results.jsonl", [*head, *items])
    assert len(disagreements(Results(tmp_path), baseline)) == 1


def test_400_apis_ran_on_every_target(baseline):
    ran = {name: set() for name in baseline.targets}
    for (case, _, target), cell in baseline.cells().items():
        ran[target].update([baseline.counted_as[baseline.cases[case]["api"]]] * bool(cell["examples"]))
    assert len(set.intersection(*ran.values())) >= 400


@pytest.mark.parametrize("framework", ["torch", "paddle", "jittor"])
def test_no_rewrite_takes_a_detour_through_numpy(framework):
    exchanges = ("numpy", "tolist", "data")  # these APIs are about leaving the framework
    for api, rewrite in rewrites_of(framework).items():
        nodes = list(ast.walk(ast.parse(rewrite.source)))
        imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        assert api.endswith(exchanges) or "numpy" not in imported | used, api
