"""What the catalogue and its baseline promise."""

import ast
import re

import pytest
from support import ROOT, settings

from tensorparity.adapters import LIBRARIES
from tensorparity.engine.programs import rewrites_of
from tensorparity.report import overview, tables
from tensorparity.results.baseline import disagreements, require_baseline_quality
from tensorparity.results.store import Results, write_records

LIBRARY = ROOT / "src" / "tensorparity" / "compat"
# A kernel may use NumPy to build a table from shapes, and never to read a tensor.
THROUGH_NUMPY = re.compile(r"^numpy$|^np\.asarray$|\.(numpy|tolist|numpy_code|__array__)$")
READERS = {
    "paddle": {"base.to_numpy"},
    # Jittor's own linalg is `numpy_code` too, and only a draw tells the state of its generator. The guard
    # reads a constant of its own, as the library loads.
    "jittor": {
        "base.to_numpy",
        "matrices._computed",
        "random_numbers._probe",
        "scalar_copy.build_for_the_widest_dtype",
    },
}
PRIVATE = re.compile(
    r"^(paddle|jittor|jt)\b.*\.(_(?!_)|(base|core|fluid|pir|compiler)\b)|^jittor_(core|utils)|_C_ops"
)


@pytest.fixture(scope="module")
def baseline():
    return Results(ROOT / "reports" / "baseline")


def test_the_baseline_is_a_green_full_run_of_todays_catalogue(catalogue, baseline):
    require_baseline_quality(baseline)
    stored = {(item["case"], item["dtype"]) for item in baseline.items()}
    assert stored == {(case.id, dtype) for case, dtype in settings("--profile=full").items(catalogue)}


def test_a_run_agrees_with_the_baseline_and_a_changed_cell_does_not(harness, baseline, tmp_path):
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


def test_800_apis_ran_on_every_target(baseline):
    ran = {name: set() for name in baseline.targets}
    for (case, _, target), cell in baseline.cells().items():
        ran[target].update([baseline.counted_as[baseline.cases[case]["api"]]] * bool(cell["examples"]))
    assert len(set.intersection(*ran.values())) >= 800


def test_no_api_is_called_right_for_want_of_the_input_that_an_entry_knows(catalogue, baseline):
    """A layer that shares its function's rare difference needs a witness of its own."""
    standings = overview.standings(tables.matrix(baseline))
    right = set(standings.loc[standings["as_written"] == "same", ["target", "counts_as"]].itertuples(False))
    api_of = {name: baseline.counted_api(case["api"]) for name, case in baseline.cases.items()}
    shown = {
        (cell["target"], api_of[item["case"]], finding["known"])
        for item in baseline.items()
        for cell in item["cells"]
        for finding in cell["findings"]
        if finding["inputs"] == "ordinary"
    }
    witnessed = {
        (target, name, effect)
        for name, known in catalogue.known.items()
        for witness in known.witnesses
        for target in baseline.targets
        if witness.sample.input_class == "ordinary" and (target, api_of[witness.case], name) in shown
        for effect in witness.effects
        if not effect.is_general and not effect.only_rewritten
    }
    named = {
        (target, api_of[case.id], name)
        for target, name, effect in witnessed
        for case in filter(effect.names, catalogue.cases.values())
    }
    assert named & shown
    assert sorted(cell for cell in named - shown if cell[:2] in right) == []


def names_in(source):
    """All that it imports, and every attribute that it reads, each with its dotted path where it has one."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute):
            dotted = ast.unparse(node)
            yield dotted if re.fullmatch(r"[\w.]+", dotted) else f".{node.attr}"


def test_no_rewrite_of_pytorch_takes_a_detour_through_numpy():
    rewrites = rewrites_of("torch")
    assert rewrites
    assert [
        api for api, one in rewrites.items() if any(map(THROUGH_NUMPY.search, names_in(one.source)))
    ] == []


@pytest.mark.parametrize("framework", LIBRARIES)
def test_no_kernel_takes_a_detour_through_numpy(framework):
    functions = [
        (f"{file.stem}.{node.name}", ast.unparse(node))
        for file in (LIBRARY / "kernels" / framework).glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.FunctionDef)
    ]
    assert len(functions) > 50
    detours = {name for name, source in functions if any(map(THROUGH_NUMPY.search, names_in(source)))}
    assert detours == READERS[framework]


def test_the_library_uses_no_private_api_of_a_framework():
    names = {(file.name, name) for file in LIBRARY.rglob("*.py") for name in names_in(file.read_text())}
    assert {"paddle", "jittor"} <= {name for _, name in names}
    assert sorted(pair for pair in names if PRIVATE.search(pair[1])) == []


def test_whatever_the_library_leaves_has_a_reason(catalogue):
    for known in (known for known in catalogue.known.values() if known.framework in LIBRARIES):
        left = [effect for effect in known.effects if effect.survives_rewrite]
        assert known.no_rewrite or all(effect.given_up for effect in left), known.id
