"""A user's case file loads as editors save it, and a broken one is named with its line."""

import pytest

from tensorparity.case.case_files import MAX_FILE_BYTES, load_cases
from tensorparity.core.errors import InputError

HEAD = "import numpy as np\nfrom tensorparity import *\n"
GOOD = HEAD + 'unary("torch.exp2(x)", np.exp2)\n'


def load(folder, data):
    (folder / "mine.py").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_cases([folder])


def test_one_line_declares_the_function_and_its_method(tmp_path):
    cases = load(tmp_path, GOOD)
    assert [case.text for case in cases.values()] == ["torch.exp2(x)", "x.exp2()"]
    assert {case.location for case in cases.values()} == {f"{tmp_path / 'mine.py'}:3"}


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_byte_order_marks_and_line_ends_do_not_matter(tmp_path, start, newline):
    scenario = '@scenario("torch.neg", lambda x: -x, x=tensor("n"))\ndef negates(torch, x):\n    return -x\n'
    cases = load(tmp_path, start + (GOOD + scenario).replace("\n", newline))
    assert "return -x" in cases["negates"].text
    assert "\r" not in cases["negates"].text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('unary("torch.exp(x)", np.exp', "never closed"),
        ('unery("torch.exp(x)", np.exp)', "did you mean 'unary'"),
        ('unary("torch.exp(x)", np.expp)', "did you mean 'exp'"),
        ('unary("torch.exp(x", np.exp)', "torch.exp"),
        ('unary("torch.exp(x)", np.exp, dtypes=["flaot32"])', "did you mean 'float32'"),
        ('unary("torch.exp(x)", np.exp, tolerence=EXACT)', "did you mean 'tolerance'"),
        ('operation("torch.add(x, y)", np.add, x=tensor("n"))', "y"),
        ('operation("torch.neg(x)", np.negative, x=tensor("100000 100000"))', "limit"),
        ('unary("torch.exp(x)", np.exp); unary("torch.exp(x)", np.exp)', "is taken by"),
        ('unary("torch.exp(x)", np.exp, gradient="False")', "True or False, without quotes"),
        ('operation("torch.neg(x)", np.negative, x=tensor("n"), writes="no")', "True or False"),
        ('unary("torch.exp(x)", np.exp, classes="ordnary")', "did you mean 'ordinary'"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"mine\.py:3: .*{message}"):
        load(tmp_path, HEAD + line + "\n")


def test_a_newer_format_is_refused_before_it_runs(tmp_path):
    with pytest.raises(InputError, match=r"has format 2.*upgrade"):
        load(tmp_path, "FORMAT = 2\nsomething_new()\n")


def test_an_oversized_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="declares a case"):
        load_cases([tmp_path])
    with pytest.raises(InputError, match="past the limit"):
        load(tmp_path, GOOD + "#" * MAX_FILE_BYTES)


@pytest.mark.parametrize(("given", "classes"), [("ordinary", ("ordinary",)), ("wide", ("wide", "extreme"))])
def test_one_class_needs_no_list_and_wide_brings_the_ends_of_the_range(tmp_path, given, classes):
    (case,) = load(tmp_path, f'{HEAD}operation("torch.neg(x)", x=tensor("n"), classes={given!r})\n').values()
    assert case.classes == classes
