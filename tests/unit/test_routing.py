"""Routing a program through its rewrites changes the routed calls, and nothing else."""

import ast

from hypothesis import given
from hypothesis import strategies as st

from tensorparity.engine.routing import compose
from tensorparity.worker.rewrites import Rewrites

OPERATORS = {"+": "add", "-": "sub", "*": "mul", "<": "lt"}
APIS = [f"torch.Tensor.__{name}__" for name in OPERATORS.values()]
expressions = st.recursive(
    st.sampled_from(["x", "y", "2"]),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(list(OPERATORS)), inner),
    max_leaves=8,
)


@given(expressions)
def test_as_written_is_the_same_program(expression):
    source, apis = compose(expression)
    assert ast.dump(ast.parse(source)) == ast.dump(ast.parse(expression))
    assert apis == []


def test_as_written_swaps_only_the_functional_module():
    assert compose("torch.nn.functional.relu(torch.nn.ReLU()(x))")[0] == "F.relu(torch.nn.ReLU()(x))\n"


@given(expressions, st.integers(), st.integers())
def test_values_that_are_not_tensors_never_reach_a_rewrite(expression, x, y):
    module = ("def never(a, b): raise AssertionError", tuple((api, "never") for api in APIS))
    rewrites = Rewrites((module,), lambda value: False)
    source, _ = compose(expression, APIS)
    assert eval(source, {"x": x, "y": y, "rewrites": rewrites}) == eval(expression, {"x": x, "y": y})
    assert not rewrites.used


@given(expressions, st.integers(), st.integers())
def test_every_use_of_an_operator_reaches_its_rewrite(expression, x, y):
    module = ("def minus(a, b): return a - b", ((APIS[0], "minus"),))
    rewrites = Rewrites((module,), lambda value: True)
    source, apis = compose(expression, APIS[:1])
    expected = eval(expression.replace("+", "-"), {"x": x, "y": y})
    assert eval(source, {"x": x, "y": y, "rewrites": rewrites}) == expected
    assert apis == sorted(rewrites.used) == (APIS[:1] if "+" in expression else [])
