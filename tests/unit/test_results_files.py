"""Stored runs: cut short, damaged, from the future, and merged."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import tensorparity

from tensorparity.core.errors import InputError
from tensorparity.results.baseline import disagreements, require_baseline_quality
from tensorparity.results.merge import merge
from tensorparity.results.store import MAX_LINE_BYTES, Results, write_records


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    run = tensorparity("run", "-k", "[F.relu-", "--targets=torch-cpu,paddle-cpu", cwd=folder)
    assert run.returncode == 0, run.stdout
    return Results(folder / "reports/latest")


def stored(whole, records, name="changed.jsonl"):
    path = whole.path.with_name(name)
    write_records(path, records)
    return Results(path)


def changed(whole, kind, name="changed.jsonl", **fields):
    return stored(whole, [r | fields if r["type"] == kind else r for r in whole.records()], name)


@given(st.floats(0, 1), st.booleans())
def test_a_file_cut_anywhere_opens_as_incomplete_with_its_finished_items(whole, share, compressed):
    data = whole.path.read_bytes()
    start = data.index(b"\n") + 1
    kept = data[: start + int(share * (len(data) - start - 2))]
    path = whole.path.with_name("cut.jsonl.gz" if compressed else "cut.jsonl")
    path.write_bytes(gzip.compress(kept)[:-8] if compressed else kept)
    results = Results(path)
    finished = sum(json.loads(line)["type"] == "item" for line in kept.split(b"\n")[:-1])
    assert not results.complete
    assert list(results.items())[:finished] == list(whole.items())[:finished]


def test_a_newer_format_is_refused(whole):
    with pytest.raises(InputError, match=r":1: this file has format 99.*upgrade"):
        changed(whole, "run", format=99)


@pytest.mark.parametrize(
    "line",
    [b"not json", b"[]", b'{"type": "item"}', b'{"type": ["end"]}', b"[" * 10**5],
    ids=lambda b: b[:20],
)
def test_a_damaged_line_is_named(whole, line):
    first, rest = whole.path.read_bytes().split(b"\n", 1)
    path = whole.path.with_name("damaged.jsonl")
    path.write_bytes(b"\n".join([first, line, rest]))
    with pytest.raises(InputError, match=r"damaged\.jsonl:2: "):
        Results(path)


def test_an_oversized_line_is_refused(whole):
    path = whole.path.with_name("long.jsonl")
    path.write_bytes(b"x" * (MAX_LINE_BYTES + 1))
    with pytest.raises(InputError, match="past the limits"):
        Results(path)


def test_opening_results_runs_none_of_their_code(whole, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    records = [
        r | dict.fromkeys(r.keys() & {"driver", "program", "check", "source", "text"}, code)
        for r in whole.records()
    ]
    run = tensorparity("merge", stored(whole, records).path, "-o", "merged", cwd=tmp_path)
    assert run.returncode == 0, run.stdout
    assert not (tmp_path / "ran").exists()


@given(st.data())
def test_any_split_by_item_and_target_merges_to_the_whole(whole, data):
    parts = [[], []]
    for record in whole.records():
        owners = [data.draw(st.integers(0, 1)) for _ in record.get("cells", ())]
        for number, part in enumerate(parts):
            cells = [c for c, owner in zip(record.get("cells", ()), owners, strict=True) if owner == number]
            if cells or not owners:
                part.append(record | {"cells": cells} if owners else record)
    merged = merge([stored(whole, part, f"part{n}.jsonl") for n, part in enumerate(parts)])

    def cells(records):
        return {(r["case"], r["dtype"], c["target"]): c for r in records for c in r.get("cells", ())}

    assert cells(merged) == cells(whole.records())
    assert merged[-1]["complete"]


def test_merge_refuses_two_versions_of_a_target_and_two_profiles(whole):
    with pytest.raises(InputError, match="different versions of torch-cpu"):
        merge([whole, changed(whole, "target", version="1.0")])
    with pytest.raises(InputError, match="different profiles"):
        merge([whole, changed(whole, "run", profile="deep")])


def test_a_missing_shard_leaves_the_merge_incomplete(whole):
    end = merge([changed(whole, "run", f"shard{i}.jsonl", shard=f"{i}/3") for i in (1, 3)])[-1]
    assert (end["complete"], end["reason"]) == (False, "shard 2/3 is missing")


def test_the_baseline_check_sees_one_changed_cell_and_refuses_a_partial_run(whole):
    records = list(whole.records())
    next(r for r in records if r["type"] == "item")["cells"][0]["as_written"] = "raises"
    assert disagreements(whole, whole) == []
    (line,) = disagreements(stored(whole, records), whole)
    assert "torch-cpu: same/- in the baseline, raises/- in the run" in line
    with pytest.raises(InputError, match="a part of the catalogue"):
        require_baseline_quality(whole)
