"""Where the usual formula cancels, its rounding passes, and a gradient that is slightly off does not."""

import numpy as np
import pytest
from support import settings

from tensorparity.case.cancellation import whole_quotient
from tensorparity.case.model import Sample
from tensorparity.core.values import Tensor
from tensorparity.judge.compare import compare
from tensorparity.judge.reference import Reference
from tensorparity.worker.protocol import Observation

# The middle element is close to the mean, which is small beside the other elements.
NEAR_THE_MEAN = [
    [0.29515278, 0.21010126, 0.44715822],
    [-7.177811, 0.06373388, -5.4454837],
    [-1.5868134, 6.8884063, 6.776809],
]


def attention_inputs(size):
    """The first query's scores grow with `size`. At 1,000 the smaller still has a share, and later none."""
    q = [[size, 1.310971, 0.034292344], [1.5, 0.42132494, -0.41801846]]
    k = [[-0.2935394, -0.5460627, -100.0], [-0.15, -100.0, 0.66631037]]
    return dict(v=[[[[-1.9, -0.5, 0.3], [0.1, -0.2, 0.7]]] * 2], q=[[q] * 2], k=[[k] * 2])


@pytest.mark.parametrize(
    ("target", "case_id", "inputs"),
    [
        ("jittor-cpu", "std", dict(x=NEAR_THE_MEAN)),
        ("torch-cpu", "F.normalize-p-dim", dict(x=[[0.4, -0.27, 1.99, 0.064]])),
        ("torch-cpu", "F.scaled_dot_product_attention", attention_inputs(1000.5)),
        ("torch-cpu", "F.scaled_dot_product_attention", attention_inputs(9e4)),
    ],
)
@np.errstate(all="ignore")
def test_the_usual_rounding_passes_and_no_more(harness, target, case_id, inputs):
    case, wrt = harness.catalogue.cases[case_id], next(iter(inputs))
    sample = Sample("ordinary", {n: Tensor(np.array(x, "float32"), "float32") for n, x in inputs.items()})
    (expectation,) = Reference(case, "float32", harness.engine.oracle(case)).expect([sample])
    trial = harness.engine.trial(case, "float32", settings(f"--targets={target}").targets[0], None)
    (example,) = trial.run([expectation])
    assert example.as_written.comparison.gradient_checked
    assert not [m for m in example.as_written.comparison.mismatches if m.aspect == "gradient"]

    right = expectation.gradients[wrt].values
    off = Tensor((right + 1e-3 * (np.abs(right) + 0.1)).astype("float32"), "float32")
    seen = example.as_written.observation
    answer = Observation(leaves=seen.leaves, gradient=Observation(leaves={**seen.gradient.leaves, wrt: off}))
    (wrong,) = [m.wrong for m in compare(expectation, answer).mismatches if m.aspect == "gradient"]
    assert wrong.all()


def expect_division(harness, case_id, x, y):
    case = harness.catalogue.cases[case_id]
    inputs = {name: Tensor(np.array([value], "float32"), "float32") for name, value in dict(x=x, y=y).items()}
    return case, *Reference(case, "float32", harness.engine.oracle(case)).expect([Sample("ordinary", inputs)])


@pytest.mark.parametrize("target", ["torch-cpu", "paddle-cpu", "jittor-cpu"])
@pytest.mark.parametrize("case_id", ["div-trunc", "div-floor", "fmod", "remainder", "Tensor.__mod__"])
@np.errstate(all="ignore")
def test_a_quotient_that_rounds_to_a_whole_number(harness, target, case_id):
    case, expectation = expect_division(harness, case_id, -3, -1 / 3)
    trial = harness.engine.trial(case, "float32", settings(f"--targets={target}").targets[0], None)
    (example,) = trial.run([expectation])
    assert not (example.rewritten or example.as_written).comparison.mismatches


@pytest.mark.parametrize(("x", "y"), [(3, 0.25), (3, 0.35), (0, 2), (1e-30, 1e30)])
@np.errstate(all="ignore")
def test_no_other_quotient_may_be_a_step_off(x, y):
    values = dict(x=np.array([x], float), y=np.array([y], float))
    assert not whole_quotient(values, "y", np.ones(1)).any()
