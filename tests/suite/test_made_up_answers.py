"""A known difference excuses its own wrong answer, and no other."""

import numpy as np
import pytest

from tensorparity.case.edges import listed_samples
from tensorparity.core.values import Tensor, cast, is_inexact
from tensorparity.judge.compare import Mismatch, compare
from tensorparity.judge.explainer import Explainer
from tensorparity.judge.known import Circumstances
from tensorparity.judge.reference import Reference
from tensorparity.worker.protocol import Observation

# Each shrinks, so that none overflows into the very infinity that an effect describes.
NUMBERS = (lambda right: 0.6 * right + 3.37, lambda right: -0.7 * right - 97.3)
ERRORS = (
    "raises RuntimeError: made up",
    "missing AttributeError: made up",
    "crashes SIGTRAP",
    "fails made_up: 1",
)
# Causes that really can give any number: by entry and case, the inputs on which they do.
STRAY_MEMORY, NO_DIGIT_LEFT = ("ordinary", "ties", "wide", "empty"), ("wide",)
BOUNDLESS = {
    ("jittor-nll-loss-ignores-ignore-index", "F.nll_loss"): STRAY_MEMORY,
    ("paddle-empty-write-leaves-gradient-unset", None): STRAY_MEMORY,
    ("paddle-unfold-gradient-leaves-gaps-unset", None): STRAY_MEMORY,
    ("jittor-scans-misread-bfloat16", "cumprod-calls"): ("ordinary",),
    ("paddle-bmm-of-no-terms", None): ("empty",),
    ("jittor-norm-layers-cancel", None): NO_DIGIT_LEFT,
    ("jittor-mean-gradient-in-float32", "F.layer_norm"): NO_DIGIT_LEFT,
    ("paddle-group-norm-layer-cancels", None): NO_DIGIT_LEFT,
}


def made_up(tensor, numbers):
    if tensor.array.dtype.kind == "U":
        return Tensor(np.full(tensor.array.shape, "made up"), tensor.dtype)
    return Tensor(
        cast(numbers(np.where(np.isfinite(tensor.array), tensor.array, 1)), tensor.dtype), tensor.dtype
    )


def wrong_numbers(expectation, numbers, with_gradient):
    observation = Observation(
        leaves={path: made_up(leaf, numbers) for path, leaf in expectation.leaves.items()}
    )
    if with_gradient and expectation.wrt:
        right = {
            n: Tensor(g.values, expectation.sample.tensors[n].dtype) for n, g in expectation.gradients.items()
        }
        observation.gradient = Observation(leaves={name: made_up(g, numbers) for name, g in right.items()})
    return {(m.aspect, m.path): m for m in compare(expectation, observation).mismatches if m.part == "values"}


def wrong_forms(expectation, aspect):
    yield from (Mismatch(aspect, "error", message=message) for message in ERRORS)
    for path, right in expectation.leaves.items():
        other = Tensor(np.zeros((7, 11, 13)), "uint32")
        yield from (
            Mismatch(aspect, part, path=path, expected=right, got=other) for part in ("dtype", "shape")
        )


def excused(explainer, effect, expectation):
    """Yields for each made-up answer whether the effect explains it, or an element of it."""

    def marks(mismatch):
        part = explainer.explain(mismatch, expectation, [effect])[0]
        return bool(part.known) & np.asarray(True if part.wrong is None else part.wrong)

    if "gradient" not in effect.aspects or effect.message:
        yield from (marks(m) for aspect in effect.aspects for m in wrong_forms(expectation, aspect))
    if expectation.must_raise or not {"gives", "values", "holds"} & effect.symptoms.keys():
        return
    first, second = (wrong_numbers(expectation, numbers, "gradient" in effect.aspects) for numbers in NUMBERS)
    for key in first.keys() & second.keys():
        one, other = first[key], second[key]
        if is_inexact(one.got.dtype):
            yield from (marks(one).any(), marks(other).any())
        else:  # there are few integers, so one of them may be the very answer that the effect describes
            yield (marks(one) & marks(other) & (one.got.array != other.got.array)).any()


def inputs_of(catalogue, known, effect):
    """A witness lies inside the effect's region. A bound may be loose elsewhere, so it meets more."""
    for witness in known.witnesses:
        if effect in witness.effects:
            yield witness.sample.call or catalogue.cases[witness.case], witness.dtype, [witness.sample]
    for case in catalogue.cases.values() if "holds" in effect.symptoms and not effect.is_general else ():
        if effect.names(case) and not case.spelling_of:
            for dtype in list(filter(effect.has_dtype, case.dtypes))[:1]:
                yield (
                    case,
                    dtype,
                    [s for s in listed_samples(case, dtype) if s.input_class in ("ordinary", "wide")],
                )


@pytest.mark.parametrize("framework", ["torch", "paddle", "jittor"])
@np.errstate(all="ignore")
def test_no_made_up_answer_is_excused(harness, framework):
    catalogue, verdicts, loose = harness.catalogue, 0, set()
    effects = [
        (k, effect) for k in catalogue.known.values() if k.framework == framework for effect in k.effects
    ]
    for known, effect in effects:
        for case, dtype, samples in inputs_of(catalogue, known, effect):
            explainer = Explainer([], case, dtype, Circumstances((), "cpu", {"flush_to_zero": True}, None))
            explainer.effects[effect] = known
            for expectation in Reference(case, dtype, harness.engine.oracle(case)).expect(samples):
                boundless = BOUNDLESS.get((known.id, case.id)) or BOUNDLESS.get((known.id, None), ())
                if expectation.sample.input_class in boundless:
                    continue
                for verdict in excused(explainer, effect, expectation):
                    verdicts += 1
                    if verdict:
                        loose.add(f"{effect.location}: {case.id} on {expectation.sample.input_class} input")
    print(verdicts, "made-up answers")
    assert verdicts > 2 * len(effects)
    assert not loose, "\n".join(sorted(loose))
