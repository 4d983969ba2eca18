"""Checks faults that users have met, against the catalogue and the real frameworks.

A module in `field/` lists its rows, and runs each through `check_fault` or `check_control`:

    @pytest.mark.parametrize("fault", FAULTS, ids=str)
    def test_fault(harness, fault):
        check_fault(harness, fault)
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.case.edges import listed_samples, plain_sample
from tensorparity.case.model import Sample
from tensorparity.core.values import Tensor, cast
from tensorparity.judge.reference import Reference

ERROR = "an error"


@dataclass
class Row:
    framework: str
    case: str
    inputs: dict  # nested lists for tensors; what is left out is ordinary
    right: Any  # a list of them for several results; ERROR where the call must raise
    known: str = ""  # the entry that must explain it; empty for a control
    dtype: str = "float32"
    gradient_of: str = ""  # `right` is then the gradient of the result's sum, for this input

    def __str__(self):
        return f"{self.framework}-{self.case}-{self.known}"


@np.errstate(all="ignore")
def check_fault(harness, row):
    """The reference gives the right value, the framework does not, and listed inputs find that unaided."""
    reference, trial, example = _run(harness, row)
    assert row.known in _causes([example]) or _varies(harness, row.known)
    listed = trial.run(reference.expect(listed_samples(reference.case, row.dtype)))
    assert row.known in _causes(listed) or _varies(harness, row.known)


def check_control(harness, row):
    """Once reported and right today: the call runs, and no number is called wrong."""
    _, _, example = _run(harness, row)
    judgement = example.as_written
    if judgement.observation.status != "returned":
        judgement = example.rewritten
    assert judgement.observation.status == "returned"
    assert not [mismatch for mismatch in judgement.mismatches if mismatch.part == "values"]


@np.errstate(all="ignore")
def _run(harness, row):
    case = harness.catalogue.cases[row.case]
    inputs = dict(plain_sample(case, row.dtype).inputs)
    for name, value in row.inputs.items():
        like = inputs[name]
        inputs[name] = Tensor(cast(value, like.dtype), like.dtype) if isinstance(like, Tensor) else value
    reference = Reference(case, row.dtype, harness.engine.oracle(case))
    (expectation,) = reference.expect([Sample("invalid" if row.right is ERROR else "wide", inputs)])
    if row.gradient_of:
        np.testing.assert_allclose(_gradient_of_sum(expectation, row.gradient_of), row.right, atol=1e-4)
    elif row.right is not ERROR:
        results = [leaf.array for leaf in expectation.leaves.values()]
        for result, right in zip(results, row.right if len(results) > 1 else [row.right], strict=True):
            assert result.shape == np.shape(right)
            if result.dtype.kind in "fc":
                np.testing.assert_allclose(result, right, rtol=1e-4, atol=1e-12)
            else:
                np.testing.assert_array_equal(result, right)
    (target,) = [target for target in harness.settings.targets if target.framework == row.framework]
    trial = harness.engine.trial(case, row.dtype, target)
    return reference, trial, trial.run([expectation])[0]


def _gradient_of_sum(expectation, name):
    x = expectation.values[name]
    steps = 1e-6 * np.eye(x.size).reshape(x.size, *x.shape)
    moved = expectation.evaluate(
        [{**expectation.values, name: x + s * step} for step in steps for s in (1, -1)]
    )
    sums = np.array([next(iter(results.values())).sum() for results in moved])
    return ((sums[0::2] - sums[1::2]) / 2e-6).reshape(x.shape)


def _causes(examples):
    return {m.known for example in examples for run in example.runs.values() for m in run.mismatches}


def _varies(harness, name):
    return harness.catalogue.known[name].varies
