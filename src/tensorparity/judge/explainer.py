"""Says which known differences explain a mismatch, element by element."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tensorparity.case.model import ROUNDED, Case, Computation
from tensorparity.core.errors import InputError
from tensorparity.core.values import Array, is_inexact, widen
from tensorparity.judge.behaviour import behaves
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.formulas import Names, call_names, names_for
from tensorparity.judge.known import Circumstances, Effect, KnownDifference
from tensorparity.judge.tolerance import coarser, error_bound, outside


class Explainer:
    """The effects that can hold for one computation, in one dtype, on one target."""

    def __init__(
        self,
        effects: Iterable[tuple[KnownDifference, Effect]],
        computation: Computation,
        dtype: str,
        circumstances: Circumstances,
    ) -> None:
        """`effects` are those that name the computation."""
        self.computation, self.facts = computation, circumstances.facts
        self.effects = {
            effect: known
            for known, effect in effects
            if effect.has_dtype(dtype) and effect.holds_in(circumstances)
        }

    def corrupts(self, expectation: Expectation) -> bool:
        """In doubt it does."""
        return self._any_holds([effect for effect in self.effects if effect.corrupts], expectation, True)

    def hangs(self, expectation: Expectation) -> bool:
        hanging = [effect for effect in self.effects if effect.message and effect.message.search("timeout ")]
        return self._any_holds(hanging, expectation, False)

    def _any_holds(self, effects: list[Effect], expectation: Expectation, in_doubt: bool) -> bool:
        names = names_for(Mismatch("error", "error"), expectation, self.facts) if effects else {}
        return any(np.any(self._try(effect, _condition, names, unfit=in_doubt)) for effect in effects)

    def explain(
        self, mismatch: Mismatch, expectation: Expectation, effects: Iterable[Effect]
    ) -> list[Mismatch]:
        """The mismatch, split by the known difference behind each part. What none explains comes last."""
        parts: list[Mismatch] = []
        left, names = mismatch.wrong, None
        for effect in effects:
            if mismatch.aspect not in effect.aspects:
                continue
            names = names or names_for(mismatch, expectation, self.facts)
            explained = self._try(effect, _explained, names, mismatch, expectation, unfit=False)
            known, given_up = self.effects[effect].id, effect.given_up
            if left is None:
                if np.any(explained):
                    return [replace(mismatch, known=known, given_up=given_up)]
            elif (explained := explained & left).any():
                parts.append(replace(mismatch, known=known, given_up=given_up, wrong=explained))
                if not (left := left & ~explained).any():
                    return parts
        return [*parts, replace(mismatch, wrong=left)]

    def _try(self, effect: Effect, evaluate: Callable[..., Any], *arguments: Any, unfit: bool) -> Any:
        """A formula need not fit a user's call, a generated one, or a case that lacks an input it reads."""
        try:
            return evaluate(effect, *arguments)
        except Exception as error:
            is_by_hand = isinstance(self.computation, Case) and not self.computation.form
            if not is_by_hand or (effect.apis and isinstance(error, NameError)):
                return np.bool_(unfit)
            raise InputError(
                f"{effect.location}: on {self.computation.case_ids[-1]}, {type(error).__name__}: {error}"
            ) from None


def _condition(effect: Effect, names: Names) -> Array:
    return np.asarray(effect.when(names) if effect.when else True, bool)


def _explained(effect: Effect, names: Names, mismatch: Mismatch, expectation: Expectation) -> Any:
    part, got, symptoms = mismatch.part, mismatch.got, effect.symptoms
    if "gives" in symptoms and part in ("values", "shape", "structure") and _condition(effect, names).any():

        def model(values: Mapping[str, Any]) -> Any:
            return symptoms["gives"](names | call_names(expectation, values))

        if behaves(model, mismatch, expectation):
            return np.True_
    if got is None:
        shows = effect.message is not None and effect.message.search(mismatch.message)
        return _condition(effect, names).any() if shows else np.False_
    if part not in symptoms and not (part == "values" and "holds" in symptoms):
        return np.False_
    condition = _condition(effect, names)
    if not condition.any():
        return np.False_
    if part == "dtype":
        return symptoms[part](names) == got.dtype
    if part == "shape":
        return tuple(symptoms[part](names)) == got.array.shape
    condition = np.broadcast_to(condition, got.array.shape)
    if "holds" in symptoms:
        holds = np.asarray(symptoms["holds"]({**names, "got": widen(got.array)}), bool)
        return condition & np.broadcast_to(holds, got.array.shape)
    assert mismatch.expected is not None
    if "shape" in symptoms and math.prod(symptoms["shape"](names)) != got.array.size:
        return np.False_  # the model is of an answer with another size
    values = widen(np.broadcast_to(symptoms[part](names), got.array.shape))
    dtype = got.dtype if not is_inexact(got.dtype) else coarser(got.dtype, mismatch.expected.dtype)
    return condition & ~outside(got.array, values, _model_bound(mismatch, values, dtype), dtype)


def _model_bound(mismatch: Mismatch, model: Array, dtype: str) -> Array:
    """The model gets the room that the reference had, and at least that of a few roundings of its own."""
    if not is_inexact(dtype):
        return np.zeros(())
    return np.asarray(np.fmax(mismatch.bound, 4 * error_bound(ROUNDED, dtype, np.abs(model))))
