"""Known differences, and whether one explains a mismatch. docs/known-differences.md has the format."""

from __future__ import annotations

import ast
import fnmatch
import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from packaging.specifiers import SpecifierSet

from tensorparity.case.model import ROUNDED, Case, Sample
from tensorparity.case.values import DTYPES, Array, cast, element_type, is_inexact, limits, widen
from tensorparity.errors import InputError
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.reference import Expectation
from tensorparity.judge.slopes import unbroadcast
from tensorparity.judge.tolerance import coarser, error_bound, outside

Formula = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True, eq=False)
class Effect:
    """One way in which a cause shows: where, on what condition, and with what symptom."""

    frameworks: tuple[str, ...]
    cases: tuple[str, ...]
    dtypes: tuple[str, ...]
    devices: tuple[str, ...]
    versions: SpecifierSet
    facts: Mapping[str, Any]  # what the driver must have measured, such as flush_to_zero
    survives_rewrite: bool
    aspects: tuple[str, ...]
    when: Formula | None
    symptoms: Mapping[str, Formula]  # by the part that they describe: values, holds, dtype, shape
    message: re.Pattern[str] | None
    corrupts: bool = False  # where `when` holds, the call may damage its process without ending it

    def covers(self, case: Case, dtype: str) -> bool:
        return (not self.dtypes or dtype in self.dtypes) and names_case(self.cases, case)


@dataclass(frozen=True)
class Witness:
    case: str
    dtype: str
    sample: Sample
    effects: tuple[Effect, ...]  # those of the entry or the extension that gives it


@dataclass(frozen=True, eq=False)
class Difference:
    id: str
    framework: str
    kind: str
    summary: str
    no_rewrite: str  # why no rewrite can exist
    upstream: str
    varies: bool  # with the CPU or the compiler
    recorded_at: str  # the one case whose cell shows it; elsewhere it is a note
    effects: tuple[Effect, ...]
    witnesses: tuple[Witness, ...]
    location: str


def names_case(patterns: tuple[str, ...], case: Case) -> bool:
    """A function's id also names its method spellings."""
    matches = _any_of(patterns).fullmatch
    return bool(matches(case.id) or (case.spelling_of and matches(case.spelling_of)))


@functools.cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


def formula(text: str, helpers: Mapping[str, Any], location: str) -> Formula:
    """Python statements whose last one is an expression."""
    *statements, last = ast.parse(text.strip()).body or [ast.Pass()]
    if not isinstance(last, ast.Expr):
        raise SyntaxError("it must end in an expression")
    setup = compile(ast.Module(statements, []), location, "exec")
    result = compile(ast.Expression(last.value), location, "eval")

    def evaluate(names: dict[str, Any]) -> Any:
        namespace = {**helpers, **names}
        try:
            exec(setup, namespace)
            return eval(result, namespace)
        except Exception as error:
            raise InputError(f"{location}: on {names['case']}, {type(error).__name__}: {error}") from None

    return evaluate


def dtype_formula(text: str, helpers: Mapping[str, Any], location: str) -> Formula:
    plain_name = element_type(text) in (*DTYPES, "str") and re.fullmatch(r"[\w.]+", text)
    return formula(repr(text) if plain_name else text, helpers, location)


class Explainer:
    """The known differences of one case and dtype on one target."""

    def __init__(
        self,
        known: Sequence[Difference],
        case: Case,
        dtype: str,
        lineage: set[str],
        device: str,
        facts: Mapping[str, Any],
        relatives: Sequence[Case] | None = None,
    ) -> None:
        """A user's call borrows the entries of `relatives`, and passes over formulas that do not fit it."""
        self.facts = facts
        self.borrows = relatives is not None
        self.effects = [
            (difference, effect)
            for difference in known
            for effect in difference.effects
            if lineage.intersection(effect.frameworks)
            and (not effect.devices or device in effect.devices)
            and any(effect.covers(one, dtype) for one in (case, *(relatives or ())))
            and effect.versions.contains(facts["version"], prereleases=True)
            and all(facts.get(name) == value for name, value in effect.facts.items())
        ]

    def corrupts(self, expectation: Expectation) -> bool:
        dangers = [effect for _, effect in self.effects if effect.corrupts]
        try:
            names = _names(Mismatch("error", "error"), expectation, self.facts) if dangers else {}
            return any(effect.when is None or np.any(effect.when(names)) for effect in dangers)
        except InputError:
            if self.borrows:
                return True
            raise

    def explain(
        self, mismatch: Mismatch, expectation: Expectation, rewritten: bool
    ) -> list[tuple[Difference | None, Array | None]]:
        """Each cause with the elements that it explains. What no cause explains comes last, under None."""
        causes: list[tuple[Difference | None, Array | None]] = []
        left, names = mismatch.wrong, None
        for difference, effect in self.effects:
            if mismatch.aspect not in effect.aspects or (rewritten and not effect.survives_rewrite):
                continue
            names = names or _names(mismatch, expectation, self.facts)
            try:
                explained = _explained(effect, mismatch, names)
            except (TypeError, ValueError) as error:
                if self.borrows:
                    continue
                if isinstance(error, InputError):
                    raise
                raise InputError(f"{difference.location}: on {expectation.case.id}, {error}") from None
            if left is None:
                if np.any(explained):
                    return [(difference, None)]
            elif (explained := explained & left).any():
                causes.append((difference, explained))
                if not (left := left & ~explained).any():
                    return causes
        return [*causes, (None, left)]


def _explained(effect: Effect, mismatch: Mismatch, names: dict[str, Any]) -> Any:
    part, got, symptoms = mismatch.part, mismatch.got, effect.symptoms
    if got is None:
        shows = effect.message is not None and effect.message.search(mismatch.message)
        return np.any(effect.when(names)) if shows and effect.when else np.bool_(bool(shows))
    if part not in symptoms and not (part == "values" and "holds" in symptoms):
        return np.False_
    condition = np.asarray(effect.when(names) if effect.when else True, bool)
    if not condition.any():
        return np.False_
    if part == "dtype":
        return symptoms[part](names) == got.dtype
    if part == "shape":
        return tuple(symptoms[part](names)) == got.array.shape
    condition = np.broadcast_to(condition, got.array.shape)
    if "holds" in symptoms:
        return condition & np.asarray(symptoms["holds"]({**names, "got": widen(got.array)}), bool)
    assert mismatch.expected is not None
    model = widen(np.broadcast_to(symptoms[part](names), got.array.shape))
    dtype = got.dtype if not is_inexact(got.dtype) else coarser(got.dtype, mismatch.expected.dtype)
    return condition & ~outside(got.array, model, _model_bound(mismatch, model, dtype), dtype)


def _model_bound(mismatch: Mismatch, model: Array, dtype: str) -> Array:
    """The model gets the room that the reference had, and at least that of a few roundings of its own."""
    if not is_inexact(dtype):
        return np.zeros(())
    return np.asarray(np.fmax(mismatch.bound, 4 * error_bound(ROUNDED, dtype, np.abs(model))))


def _names(mismatch: Mismatch, expectation: Expectation, facts: Mapping[str, Any]) -> dict[str, Any]:
    """What a condition and a model can read: the inputs and the reference, never the framework's answer."""
    dtype, sample = expectation.reference.dtype, expectation.sample
    is_gradient = mismatch.aspect == "gradient"
    eps, tiny, largest = limits(dtype if is_inexact(dtype) else "float32")
    results = [leaf.array for leaf in expectation.leaves.values()]
    return {
        "case": expectation.case.spelling_of or expectation.case.id,
        "dtype": dtype,
        "facts": facts,
        "eps": eps,
        "tiny": tiny,
        "largest": largest,
        "inputs": {name: expectation.values[name] for name in sample.tensors},
        "arg": expectation.values.get,
        "strided": any(value.strided for value in sample.tensors.values()),
        "must_raise": expectation.must_raise,
        "ref": mismatch.expected.array if mismatch.expected else None,
        "ref_dtype": mismatch.expected.dtype if mismatch.expected else None,
        "bound": mismatch.bound,
        "result": results[0] if results else None,
        "path": mismatch.path,
        "wrt": mismatch.path if is_gradient else None,
        "cot": expectation.first_weights if is_gradient else None,
        "reference": functools.partial(_reference_with, mismatch, expectation),
        "cast": lambda values, to=dtype: widen(cast(values, to)),
        "unbroadcast": unbroadcast,
        **expectation.values,
    }


def _reference_with(mismatch: Mismatch, expectation: Expectation, /, **changes: Any) -> Any:
    """The same result or gradient of the reference, with some inputs replaced."""
    if mismatch.aspect != "gradient":
        return expectation.evaluate([{**expectation.values, **changes}])[0].get(mismatch.path, np.nan)
    sample = Sample("wide", expectation.inputs_with(changes))
    other = expectation.reference.expect([sample])[0]
    gradient = other.gradients.get(mismatch.path) if other.wrt else None
    return gradient.values if gradient else np.nan
