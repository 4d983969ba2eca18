"""Picks the smallest example of each difference, and words it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.adapters.targets import adapter_for, driver_source
from tensorparity.case.literals import numbers, show, show_inputs, to_literal
from tensorparity.case.values import Tensor, cast, is_inexact
from tensorparity.judge.compare import Mismatch, describe_structure
from tensorparity.judge.reference import Expectation
from tensorparity.results.record import INTERMITTENT, Finding, worst
from tensorparity.suite.trial import Cause, Example, Trial
from tensorparity.worker.protocol import Observation

_CHECKED_ELEMENTS = 8


@dataclass
class Sighting:
    """One cause, in one aspect and input class of a cell."""

    run: str
    example: Example  # the smallest
    cause: Cause
    outcomes: dict[str, set[str]]  # of both runs, on every example that showed it
    witness_only: bool = True

    @property
    def key(self) -> tuple[str, str, str]:
        return _key(self.example, self.cause)


def _key(example: Example, cause: Cause) -> tuple[str, str, str]:
    """New differences are told apart by their kind, since they have no id."""
    name = cause.known.id if cause.known else f"{cause.mismatch.part} {cause.mismatch.outcome}"
    return cause.mismatch.aspect, name, example.expectation.sample.input_class


def causes_of(example: Example, run: str, key: tuple[str, str, str]) -> Iterator[Cause]:
    judgement = example.runs.get(run)
    return (cause for cause in (judgement.causes if judgement else ()) if _key(example, cause) == key)


def sightings(examples: Sequence[Example]) -> list[Sighting]:
    """A cause that shows on ordinary input is not listed again for other classes, nor for the rewrite."""
    found: dict[tuple[str, ...], Sighting] = {}
    for example in sorted(examples, key=lambda example: example.expectation.sample.size):
        for run, judgement in example.runs.items():
            for cause in judgement.causes:
                new = Sighting(run, example, cause, {"as_written": set(), "rewritten": set()})
                sighting = found.setdefault((run, *new.key), new)
                sighting.witness_only &= example.expectation.sample.witness_of is not None
                for name, other in example.runs.items():
                    sighting.outcomes[name].add(cause.mismatch.outcome if name == run else other.outcome)

    def is_repeat(sighting: Sighting) -> bool:
        runs = {sighting.run, "as_written" if sighting.cause.known else sighting.run}
        others = [
            (run, *sighting.key[:2], inputs) for run in runs for inputs in ("ordinary", sighting.key[2])
        ]
        return any(found.get(key, sighting) is not sighting for key in others)

    return [found[key] for key in sorted(found) if not is_repeat(found[key])]


def to_finding(sighting: Sighting, trial: Trial, others: Mapping[str, Example]) -> Finding:
    """`others` holds every target's example on the same input."""
    mismatch, expectation = sighting.cause.mismatch, sighting.example.expectation
    answers = {name: _answer(example.as_written.observation, mismatch) for name, example in others.items()}
    answers[trial.target.name] = _answer(sighting.example.runs[sighting.run].observation, mismatch)
    shown = show_inputs(expectation.sample.inputs)
    if mismatch.aspect == "gradient":
        shown += f"; result weighted by {show(Tensor(expectation.weights, 'float64')).partition(' ')[2]}"
    program = trial.rewritten if sighting.run == "rewritten" else None
    return {
        "aspect": mismatch.aspect,
        "inputs": expectation.sample.input_class,
        "run": sighting.run,
        "as_written": worst(sighting.outcomes["as_written"]),
        "rewritten": worst(sighting.outcomes["rewritten"]) if sighting.outcomes["rewritten"] else "",
        "known": sighting.cause.known.id if sighting.cause.known else "",
        "witness_only": sighting.witness_only,
        "message": _message(sighting.cause, expectation) + ("" if sighting.example.repeats else INTERMITTENT),
        "shown": shown,
        "arguments": {name: to_literal(value) for name, value in expectation.sample.inputs.items()},
        "expected": _expected(expectation, mismatch),
        "answers": answers,
        "test": _test(sighting.cause, expectation, trial),
        "program": dataclasses.asdict(program) if program else {},
    }


def _message(cause: Cause, expectation: Expectation) -> str:
    mismatch = cause.mismatch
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
    assert cause.marked is not None
    index = tuple(map(int, np.argwhere(np.atleast_1d(cause.marked))[0]))[: got.array.ndim]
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
    if check := expectation.case.check:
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


def _test(cause: Cause, expectation: Expectation, trial: Trial) -> dict[str, Any]:
    """What `report/repro_runtime.py` needs to tell whether the difference is still there."""
    mismatch, case, target = cause.mismatch, trial.case, trial.target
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
        if cause.marked is not None:
            test["elements"] = _elements(expected, mismatch, np.flatnonzero(cause.marked)[:_CHECKED_ELEMENTS])
    return test


def _elements(expected: Tensor, mismatch: Mismatch, indices: Any) -> list[list[Any]]:
    values, rounded = expected.array.ravel()[indices], _rounded(expected).array.ravel()[indices]
    bounds = np.nan_to_num(np.broadcast_to(mismatch.bound, expected.array.shape).ravel()[indices])
    if is_inexact(expected.dtype):
        rounded = np.where(np.isfinite(rounded) & (bounds > 0), values, rounded)
    return [list(row) for row in zip(indices.tolist(), numbers(rounded), bounds.tolist(), strict=True)]
