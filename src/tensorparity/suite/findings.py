"""Picks the smallest example of each difference, and words it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.case.literals import numbers, show, show_inputs, to_literal
from tensorparity.core.values import Tensor, cast, is_inexact
from tensorparity.engine import programs
from tensorparity.engine.targets import adapter_for, driver_source
from tensorparity.engine.trial import Example, Trial
from tensorparity.judge.compare import Mismatch, describe_structure
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.reference import CaseExpectation
from tensorparity.results.record import INTERMITTENT, Finding, worst
from tensorparity.worker.protocol import Observation

_CHECKED_ELEMENTS = 8


@dataclass
class PendingFinding:
    """The mismatches of one cause, in one aspect and input class of a cell, before they are worded."""

    run: str
    example: Example  # the smallest
    mismatch: Mismatch
    outcomes: dict[str, set[str]]  # of both runs, on every example that showed it
    witness_only: bool = True

    @property
    def key(self) -> tuple[str, str, str]:
        return _key(self.example, self.mismatch)

    def mismatch_in(self, example: Example) -> Mismatch | None:
        """The one of this cause, if another example shows it too."""
        mismatches = example.runs[self.run].mismatches if self.run in example.runs else ()
        return next((mismatch for mismatch in mismatches if _key(example, mismatch) == self.key), None)


def _key(example: Example, mismatch: Mismatch) -> tuple[str, str, str]:
    """New differences are told apart by their kind, since they have no id."""
    cause = mismatch.known or f"{mismatch.part} {mismatch.outcome}"
    return mismatch.aspect, cause, example.expectation.sample.input_class


def pending_findings(examples: Sequence[Example]) -> list[PendingFinding]:
    """A cause that shows on ordinary input is not listed again for other classes, nor for the rewrite."""
    found: dict[tuple[str, ...], PendingFinding] = {}
    for example in sorted(examples, key=lambda example: example.expectation.sample.size):
        for run, judgement in example.runs.items():
            for mismatch in judgement.mismatches:
                new = PendingFinding(run, example, mismatch, {"as_written": set(), "rewritten": set()})
                pending = found.setdefault((run, *new.key), new)
                pending.witness_only &= example.expectation.sample.witness_of is not None
                for name, other in example.runs.items():
                    pending.outcomes[name].add(mismatch.outcome if name == run else other.outcome)

    def is_repeat(pending: PendingFinding) -> bool:
        runs = {pending.run, "as_written" if pending.mismatch.known else pending.run}
        others = [(run, *pending.key[:2], inputs) for run in runs for inputs in ("ordinary", pending.key[2])]
        return any(found.get(key, pending) is not pending for key in others)

    return [found[key] for key in sorted(found) if not is_repeat(found[key])]


def to_finding(pending: PendingFinding, trial: Trial, others: Mapping[str, Example]) -> Finding:
    """`others` holds every target's example on the same input."""
    mismatch, expectation = pending.mismatch, pending.example.expectation
    assert isinstance(expectation, CaseExpectation)
    answers = {name: _answer(example.as_written.observation, mismatch) for name, example in others.items()}
    answers[trial.target.name] = _answer(pending.example.runs[pending.run].observation, mismatch)
    shown = show_inputs(expectation.sample.inputs)
    if mismatch.aspect == "gradient":
        shown += f"; result weighted by {show(Tensor(expectation.weights, 'float64')).partition(' ')[2]}"
    call = expectation.computation
    program = programs.as_written(call) if call.spelling else None
    if pending.run == "rewritten":
        program = programs.rewritten(call, trial.target.framework)
    finding: Finding = {
        "aspect": mismatch.aspect,
        "inputs": expectation.sample.input_class,
        "run": pending.run,
        "as_written": worst(pending.outcomes["as_written"]),
        "rewritten": worst(pending.outcomes["rewritten"]) if pending.outcomes["rewritten"] else "",
        "known": mismatch.known,
        "witness_only": pending.witness_only,
        "message": _message(mismatch, expectation) + ("" if pending.example.repeats else INTERMITTENT),
        "shown": shown,
        "arguments": {name: to_literal(value) for name, value in expectation.sample.inputs.items()},
        "expected": _expected(expectation, mismatch),
        "answers": answers,
        "test": _test(mismatch, expectation, trial),
        "program": dataclasses.asdict(program) if program else {},
    }
    if call.spelling:
        finding["call"] = call.spelling.label or call.text
    return finding


def _message(mismatch: Mismatch, expectation: Expectation) -> str:
    expected, got = mismatch.expected, mismatch.got
    if mismatch.part == "accepted":
        return "accepted, where PyTorch's meaning is an error"
    if mismatch.part == "structure" and mismatch.aspect == "shape":
        return f"{mismatch.message}, not {describe_structure(expectation.leaves)}"
    if expected is None or got is None:
        return mismatch.message
    subject = f"result{mismatch.path}"
    if mismatch.aspect == "gradient" or mismatch.of_input:
        subject = f"the {'input' if mismatch.of_input else 'gradient of'} {mismatch.path}"
    if mismatch.part == "dtype":
        return f"{subject} has dtype {got.dtype}, not {expected.dtype}"
    if mismatch.part == "shape":
        return f"{subject} has shape {got.array.shape}, not {expected.array.shape}"
    assert mismatch.wrong is not None
    index = tuple(map(int, np.argwhere(np.atleast_1d(mismatch.wrong))[0]))[: got.array.ndim]
    place = f" at {list(index)}" if got.array.size > 1 else ""
    return f"{subject}{place} is {got.array[index]!s}, not {cast(expected.array, expected.dtype)[index]!s}"


def _show_leaves(leaves: Mapping[str, Tensor]) -> str:
    shown = [f"{path} {show(leaf)}".strip() for path, leaf in list(leaves.items())[:6]]
    return "; ".join(shown) + ("; ..." if len(leaves) > 6 else "")


def _rounded(leaf: Tensor) -> Tensor:
    return Tensor(cast(leaf.array, leaf.dtype), leaf.dtype)


def _expected(expectation: Expectation, mismatch: Mismatch) -> str:
    if expectation.must_raise:
        return "an error"
    if mismatch.expected and (mismatch.aspect == "gradient" or mismatch.of_input):
        return _show_leaves({mismatch.path: _rounded(mismatch.expected)})
    if mismatch.aspect == "gradient":
        return "a gradient"
    if check := expectation.computation.check:
        forms = "; ".join(f"{leaf.dtype} of shape {leaf.array.shape}" for leaf in expectation.leaves.values())
        return f"{forms} that passes {check.__name__}"
    return _show_leaves({path: _rounded(leaf) for path, leaf in expectation.leaves.items()})


def _answer(observation: Observation, mismatch: Mismatch) -> str:
    if mismatch.aspect == "gradient" and observation.gradient:
        observation = observation.gradient
    if observation.status != "returned":
        return f"{observation.status} {observation.message}"
    if mismatch.of_input:
        return _show_leaves(observation.changed) or "leaves its inputs as they were"
    own = mismatch.aspect == "gradient" and mismatch.path in observation.leaves
    return _show_leaves({mismatch.path: observation.leaves[mismatch.path]} if own else observation.leaves)


def _test(mismatch: Mismatch, expectation: CaseExpectation, trial: Trial) -> dict[str, Any]:
    """What `report/repro_runtime.py` needs to tell whether the difference is still there."""
    case, target = expectation.case, trial.target
    tensors = list(expectation.sample.tensors)
    wrt = expectation.wrt if mismatch.aspect == "gradient" else []
    guest = case.guest
    test: dict[str, Any] = {
        "part": mismatch.part,
        "path": mismatch.path,
        "paths": tensors if mismatch.of_input else wrt or list(expectation.leaves),
        "tensors": tensors,
        "tested": trial.dtype,
        "wrt": wrt,
        "writes": case.writes,
        "of_input": mismatch.of_input,
        "must_raise": expectation.must_raise,
        "dies": mismatch.outcome in ("crashes", "timeout"),
        "device": case.lives or target.device,
        "environment": dict(trial.worker.launch.environment),
        "guest": driver_source(guest) if guest else "",
        "guest_first": guest is not None and not adapter_for(guest).import_last,
    }
    if (expected := mismatch.expected) is not None:
        test |= {"dtype": expected.dtype, "shape": list(expected.array.shape)}
        if mismatch.wrong is not None:
            test["elements"] = _elements(
                expected, mismatch, np.flatnonzero(mismatch.wrong)[:_CHECKED_ELEMENTS]
            )
    return test


def _elements(expected: Tensor, mismatch: Mismatch, indices: Any) -> list[list[Any]]:
    values, rounded = expected.array.ravel()[indices], _rounded(expected).array.ravel()[indices]
    bounds = np.nan_to_num(np.broadcast_to(mismatch.bound, expected.array.shape).ravel()[indices])
    if is_inexact(expected.dtype):
        rounded = np.where(np.isfinite(rounded) & (bounds > 0), values, rounded)
    return [list(row) for row in zip(indices.tolist(), numbers(rounded), bounds.tolist(), strict=True)]
