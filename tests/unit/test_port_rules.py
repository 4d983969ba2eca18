"""The rules of `check_port` that need no framework."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tensorparity.port.free_run import band, first_departure, is_slowing
from tensorparity.port.hosted.watching import nudged
from tensorparity.port.inputs import cut_into_batches
from tensorparity.port.page import as_html
from tensorparity.port.partings import SUMMARY_LINES, Curve, Parting, PortReport
from tensorparity.port.schedule import first_wrong_rate
from tensorparity.port.shelf import Shelf

CURVES = arrays("float64", st.integers(6, 30), elements=st.floats(0.1, 10))
TEXTS = st.lists(st.text("ab\n", min_size=1, max_size=30), max_size=30)


@given(
    st.lists(
        arrays(st.sampled_from(["float16", ">f4", "int64", "bool"]), array_shapes(min_dims=0, min_side=0))
    )
)
def test_a_shelf_gives_back_what_it_got(tmp_path_factory, values):
    shelf = Shelf(str(tmp_path_factory.mktemp("shelf") / "file"))
    for array, stored in [(array.T, shelf.put(array.T)) for array in values]:
        assert (stored.shape, stored.storage) == (array.shape, array.dtype.name)
        np.testing.assert_array_equal(stored.load(), array)


@given(CURVES, st.data())
def test_a_lasting_departure_is_found_and_a_single_spike_is_not(own, data):
    width, step = band(own, [own * (1 + 1e-6)], 1e-5), data.draw(st.integers(0, len(own) - 3))
    steps = np.arange(len(own))
    assert first_departure(own * (1 - 2e-6), own, width) is None
    assert first_departure(own + 0.01 * (steps >= step), own, width) == step
    assert first_departure(own + 0.01 * (steps == step), own, width) is None
    assert first_departure(np.where(steps == len(own) - 1, np.nan, own), own, width) == len(own) - 1


@given(CURVES)
def test_steps_are_slowing_only_if_the_batches_do_not_explain_it(pace):
    growing = 0.01 * 1000.0 ** np.arange(len(pace) + 3)
    assert is_slowing(growing, np.append(pace, pace[:3]))
    assert not is_slowing(growing, growing / 50)
    assert not is_slowing(50 * pace, pace)


@given(CURVES, st.data())
def test_rates_are_matched_whatever_the_order_of_the_groups(rate, data):
    right, step = np.stack([rate, rate / 10], 1), data.draw(st.integers(0, len(rate) - 1))
    got = np.stack([rate / 10, rate, rate], 1).astype("float32").astype("float64")
    assert first_wrong_rate(got, right) is None
    assert first_wrong_rate(got[:, 1:], right)[0] == 0
    got[step:, 2] *= 1.01
    assert first_wrong_rate(got, right)[0] == step


@given(
    arrays("float32", 12, elements=st.sampled_from(list(np.float32([0, 2.5, 0.1, -0.3, np.inf])))),
    st.sampled_from([1, -1]),
)
def test_a_nudge_keeps_ties_and_short_numbers(values, direction):
    moved = nudged(values, "float32", direction)
    assert ((moved == values) == np.isin(values, [0, 2.5, np.inf])).all()
    assert ((moved[:, None] == moved) == (values[:, None] == values)).all()
    np.testing.assert_allclose(moved, values, rtol=1e-4)


@given(st.integers(1, 20), st.integers(1, 25))
def test_batches_hold_every_row_once(rows, size):
    batches = list(cut_into_batches({"0": np.arange(rows), "y": -np.arange(rows)}, size))
    assert np.concatenate([batch["0"] for batch in batches]).tolist() == list(range(rows))
    assert all(0 < len(batch["y"]) <= size and (batch["y"] == -batch["0"]).all() for batch in batches)


@given(TEXTS, TEXTS, TEXTS)
def test_a_summary_is_short_and_starts_with_the_worst(details, unchecked, notes):
    report = PortReport("base", {"port": 1}, unchecked=unchecked, notes=notes)
    for detail in details:
        report.add(Parting("port", 1, "update of w", detail, kind="update"))
    report.add(Parting("port", 2, "output of x", "\n".join(details)))
    lines = str(report).splitlines()
    assert len(lines) <= SUMMARY_LINES
    assert lines[0] == "port parts at the output of x, in step 2:"
    assert lines[-1].startswith("Not covered")


def test_a_page_keeps_names_as_text_and_draws_what_is_finite():
    name, values = "<script>alert(1)</script>", np.array([1.0, np.nan, np.inf])
    report = PortReport("base", {name: 1}, unchecked=[name], notes=[name], covered=[name])
    report.add(Parting(name, 1, name, name, advice=[name], line=name, alike=[name]))
    report.curves.append(Curve("loss", {"base": np.ones(3), name: values}, np.array([0, 1, np.inf])))
    page = as_html(report)
    assert name not in page
    assert "&lt;script&gt;" in page
    assert ",nan" not in page
