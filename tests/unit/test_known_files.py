"""A user's known-difference file loads as editors save it, and a broken one is named with its line."""

import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorparity.core.errors import InputError
from tensorparity.judge import known_files
from tensorparity.judge.known_files import load_known
from tensorparity.judge.toml_tables import MAX_FILE_BYTES

GOOD = """format = 1
framework = "paddle"

[[difference]]
id = "my-relu"
kind = "defect"
summary = "relu gives 0 for NaN, naïvely."
cases = ["F.relu"]
aspect = "value"
when = "np.isnan(x)"
values = "0"
witness = [{ case = "F.relu", class = "non_finite", x = [nan] }]
"""


@pytest.fixture(scope="module")
def load(catalogue, tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")

    def load(data):
        (folder / "mine.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(load_known([folder], catalogue.cases, ["torch", "paddle", "jittor"]).values())

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_do_not_matter(load, encoding, newline):
    (entry,) = load(GOOD.replace("\n", newline).encode(encoding))
    assert entry.summary == "relu gives 0 for NaN, naïvely."
    assert entry.location.endswith("mine.toml:4")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 3", ":1: .*upgrade"),
        ("format = 1", "", ":1: the format version is missing"),
        ('"paddle"', '"padle"', ":2: .*did you mean 'paddle'"),
        ('"defect"', '"defekt"', ":6: .*did you mean 'defect'"),
        ('"defect"', "defect", ":6: not TOML"),
        ("relu gives 0 for NaN, naïvely.", "", ":7: my-relu needs a summary"),
        ('["F.relu"]', '["F.rellu"]', ":8: .*did you mean 'F.relu'"),
        ("aspect =", "aspekt =", ":9: .*did you mean 'aspect'"),
        ("np.isnan(x)", "np.isnan(x", ":10: 'when' is not Python"),
        ('values = "0"', "", ":4: say what happens instead"),
        ('values = "0"', 'message = ".*"', ":11: 'message' matches anything"),
        ('values = "0"', 'values = "0"\nupstream = "javascript:0"', ":12: 'upstream' must be"),
        ("x = [nan]", "z = [nan]", ":12: unknown key 'z'"),
        ("x = [nan]", "x = { shape = [100000, 100000], values = [1] }", ":12: .*past the limit"),
        ("x = [nan]", "x = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("witness =", "# witness =", ":4: my-relu needs a witness"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_line(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(GOOD.replace(old, new))


def test_another_encoding_a_repeated_id_and_an_oversized_file_are_refused(load):
    with pytest.raises(InputError, match=":7: this is not UTF-8"):
        load(GOOD.encode("latin-1"))
    with pytest.raises(InputError, match="is taken by"):
        load(GOOD + GOOD[GOOD.index("[[") :])
    with pytest.raises(InputError, match="past the limit"):
        load(GOOD + "#" * MAX_FILE_BYTES)


@given(
    st.sampled_from([line for line in GOOD.splitlines() if " = " in line]),
    st.sampled_from(["1", "true", "[]", "[1]", "[[]]", "{}", "[{}]", '""', "1.5", "2020-01-01", "{ a = 1 }"]),
)
def test_a_value_of_any_other_type_loads_or_gets_a_clear_error(load, line, value):
    with contextlib.suppress(InputError):
        known = load(GOOD.replace(line, f"{line.partition(' = ')[0]} = {value}"))
        assert [entry.id for entry in known] == ["my-relu"]


def test_a_summary_needs_no_spaces(load):
    (entry,) = load(GOOD.replace("relu gives 0 for NaN, naïvely.", "输入为NaN时返回零。"))
    assert entry.summary == "输入为NaN时返回零。"


def test_each_line_of_a_long_file_is_read_a_few_times_only(load, monkeypatch):
    reads = []

    class Lines(list):
        def __getitem__(self, index):
            reads.append(index)
            return super().__getitem__(index)

    read = known_files.read_table
    monkeypatch.setattr(
        known_files, "read_table", lambda path: replace(table := read(path), lines=Lines(table.lines))
    )
    head, entry = GOOD.split("\n\n")
    text = head + "".join(f"\n{entry.replace('my-relu', f'entry-{n}')}" for n in range(300))
    assert len(load(text)) == 300
    assert len(reads) < 10 * text.count("\n")
