"""We delete or overwrite only what we can prove that we wrote."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, tensorparity, write

from tensorparity.core.errors import InputError
from tensorparity.report import publishing
from tensorparity.results.store import Results, write_records

THEIRS = ["index.html", "assets/logo.png", "assets/style.css", "api/notes.md", "previous/draft.txt"]
THEIRS += ["previous/index.html", "previous/api/torch.prod.html", "api/torch.prod.html", "repro", "previous"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    baseline, path = Results(ROOT / "reports" / "baseline"), tmp_path_factory.mktemp("run") / "results.jsonl"
    described = [*baseline.targets.values(), *baseline.known.values(), baseline.cases["prod"]]
    rewrites = [record for record in baseline.records() if record["type"] == "rewrite"]
    write_records(path, [baseline.run, *described, *rewrites, *baseline.items_of({"prod"}), baseline.end])
    return path


def report(results, folder):
    publishing.claim(folder)
    publishing.publish(results, folder)


def test_a_folder_of_the_users_is_refused_and_left_whole(results, tmp_path):
    files = [write(tmp_path / name, "mine") for name in THEIRS[:5]]
    shutil.copy(results, tmp_path)
    done = tensorparity("report", "results.jsonl", "-o", ".", cwd=tmp_path)
    assert done.returncode == 2
    assert "is not from a report of ours" in done.stdout
    assert [file.read_text() for file in files] == ["mine"] * 5


def test_a_site_can_be_built_beside_its_results_again_and_again(results, tmp_path):
    shutil.copy(results, tmp_path)
    for _ in range(2):
        assert tensorparity("report", "results.jsonl", "-o", ".", cwd=tmp_path).returncode == 0
        assert (tmp_path / "results.jsonl").read_bytes() == results.read_bytes()
    assert (tmp_path / "api" / "torch.prod.html").exists()


@settings(max_examples=25)
@given(st.lists(st.none() | st.sampled_from(THEIRS), max_size=6))
def test_whatever_the_user_writes_between_reports_is_kept(results, tmp_path_factory, steps):
    folder, theirs = tmp_path_factory.mktemp("site"), []
    for step in [None, *steps, None, None]:
        try:
            theirs.append(write(folder / step, "mine")) if step else report(results, folder)
        except (InputError, FileExistsError, IsADirectoryError, NotADirectoryError):
            assert step or theirs
    assert {file.read_text() for file in theirs} <= {"mine"}


def test_a_file_beside_ours_does_not_stop_the_next_report(results, tmp_path):
    report(results, tmp_path)
    note = write(tmp_path / "api" / ".DS_Store", "mine")
    for _ in range(2):
        report(results, tmp_path)
    assert note.read_text() == "mine"
    assert (tmp_path / "previous" / "api" / "torch.prod.html").exists()


def test_a_report_of_the_first_release_is_still_replaced(results, tmp_path):
    for _ in range(2):
        report(results, tmp_path)
    (tmp_path / ".tensorparity" / "files.json").unlink()
    for folder in (tmp_path, tmp_path / "previous"):  # less what that release did not write
        shutil.rmtree(folder / "cause")
        (folder / "key.html").unlink()
        for path in list((folder / "assets").iterdir()):
            if path.name not in ("copy.js", "matrix.js", "style.css"):
                path.unlink()
    note = write(tmp_path / "previous" / "repro" / "mine.py", "mine")
    report(results, tmp_path)
    assert note.read_text() == "mine"


@pytest.mark.parametrize(
    "command",
    [
        ("diff", "{results}", "{results}", "--html", "matrix.csv"),
        ("audit", "-c", "pass", "--json", "matrix.csv"),
        ("audit", "-c", "pass", "--html", "matrix.csv"),
        ("baseline", ROOT / "reports" / "baseline", "--baseline", "."),
    ],
)
def test_a_named_file_that_is_not_ours_is_refused(results, tmp_path, command):
    file = write(tmp_path / "matrix.csv", "a,b\n")
    done = tensorparity(*[str(word).format(results=results) for word in command], cwd=tmp_path)
    assert (done.returncode, file.read_text()) == (2, "a,b\n")
    assert "tensorparity did not write it" in done.stdout
