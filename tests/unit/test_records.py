"""Which calls a record generates."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import settings

from tensorparity.case.calls import as_case, generated_samples, listed_spellings, spelling_named, spellings
from tensorparity.case.case_files import load_cases
from tensorparity.case.exercised import exercised
from tensorparity.case.forms import Form
from tensorparity.case.strategies import PROFILES
from tensorparity.core.errors import InputError

HEAD = "import numpy as np\nfrom tensorparity import *\n"
TRIU = 'record("torch.triu", lambda x, diagonal=0: np.triu(x, diagonal), x=tensor("2 3"), {})'
VALUES = st.lists(st.integers(1, 9), min_size=1, max_size=3, unique=True)


def load(folder, line):
    (folder / "mine.py").write_text(f"{HEAD}{line}\n")
    return load_cases([folder])


def reference(a, b=0, c=0, *, d=0):
    return a, b, c, d


@given(st.fixed_dictionaries(dict.fromkeys("abcd", VALUES)))
def test_each_pair_of_values_is_met_and_the_text_passes_what_the_reference_gets(values):
    form = Form("f(...)", reference, values, frozenset("a"), None, None, views=False)
    passed = [eval(one.text, {"f": reference}) for one in spellings(form)]
    assert passed == [form.answer(one.arguments({})) for one in spellings(form)]
    for (i, first), (j, second) in itertools.combinations(enumerate("abcd"), 2):
        assert {(one[i], one[j]) for one in passed} >= {*itertools.product(values[first], values[second])}


def test_one_record_gives_each_form_and_says_what_it_passed(tmp_path):
    cases = load(tmp_path, TRIU.format('diagonal=1, spellings="method inplace out"'))
    assert [case.text for case in cases.values()] == ["torch.triu(x)", "x.triu()", "x.triu_(); x"]
    case = cases["triu-calls"]
    passed = exercised(as_case(case, one) for one in listed_spellings(case).values())
    assert passed["diagonal"] == passed["input"] == ["keyword", "position"]
    assert passed["out"] == ["keyword"]


def test_each_float_tensor_is_frozen_alone_and_trained_alone(tmp_path):
    line = 'record("torch.f", lambda a, b, c, m: a, a=(X := tensor("2")), b=X, c=X, m=mask("2"))'
    calls = listed_spellings(load(tmp_path, line)["f-calls"]).values()
    trained = {"".join(name for name in "abc" if one.tensors[name].gradient) for one in calls}
    assert trained == {"abc", "ab", "ac", "bc", "a", "b", "c"}


def test_a_call_that_is_only_drawn_can_be_named_unless_it_is_refused(tmp_path):
    line = """record(
        "torch.f", lambda x, a=0, b=0, c=0: x, x=tensor("2"), a=1, b=2, c=3,
        refuses=lambda a, c, by_position: c and not a and "a" in by_position,
    )"""
    case = load(tmp_path, line)["f-calls"]
    assert "torch.f(x, 1, 2, 3)" not in listed_spellings(case)
    assert spelling_named(case, "torch.f(x, 1, 2, 3)").chosen == dict(a=1, b=2, c=3)
    assert spelling_named(case, "torch.f(x, 0, 2, 3)") is None
    assert spelling_named(case, "torch.f(x, 1, 2, 4)") is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (TRIU.format("diagonl=1"), "did you mean 'diagonal'"),
        (TRIU.format('spellings="metod"'), "did you mean 'method'"),
        (TRIU.format('always="diagonal"'), "'diagonal' needs a value"),
        ('record("torch.exp", np.exp, x=tensor("2"))', "a `def` or a lambda"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"mine\.py:3: .*{message}"):
        load(tmp_path, line)


def test_deep_draws_calls_that_are_not_listed_and_repeats_them_by_seed(catalogue):
    case = catalogue.cases["F.conv2d-calls"]
    first, again, other = (
        {sample.call.text for sample in generated_samples(case, "float32", PROFILES["deep"], seed)}
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first > {one.text for one in listed_spellings(case).values()}


def test_the_gate_keeps_every_case_and_every_witness(catalogue):
    gate, full = (
        {(c.id, d) for c, d in settings(f"--profile={p}").items(catalogue)} for p in ("gate", "full")
    )
    assert gate < full
    assert {name for name, _ in gate} == set(catalogue.cases)
    assert {(w.case, w.dtype) for known in catalogue.known.values() for w in known.witnesses} <= gate


@pytest.mark.parametrize("seed", range(5))
def test_a_drawn_call_holds_no_tie_at_which_its_reference_would_be_one_of_two_right_answers(catalogue, seed):
    case = catalogue.cases["Tensor.kthvalue-calls"]
    for sample in generated_samples(case, "float32", PROFILES["deep"], seed):
        values = sample.inputs["x"].array.ravel().tolist()
        assert len(set(values)) == len(values)
