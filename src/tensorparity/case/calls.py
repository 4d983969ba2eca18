"""The calls that are generated from a record: listed the same way on every run, or drawn."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import hypothesis
from hypothesis import strategies as st

from tensorparity.case import dialect
from tensorparity.case.edges import ordinary_sample
from tensorparity.case.forms import LAYOUTS, Form, Spelling
from tensorparity.case.model import Case, Sample
from tensorparity.case.strategies import QUIET, Profile, tensors_of
from tensorparity.core.values import is_differentiable

_STYLES = ("usual", "position", "keyword")


def spellings(form: Form) -> Iterator[Spelling]:
    """The plain call, each value alone by keyword and by position, each pair of values, and the views."""
    options = form.alternatives
    alone = [Spelling(form, {name: value}) for name, values in options.items() for value in values]
    singles = [one for one in (Spelling(form), *alone) if not one.is_refused]
    yield from singles
    yield from (one for single in singles if not (one := replace(single, style="position")).is_refused)
    placed = {name for one in singles for name in one.chosen}
    for (first, values), (second, others) in itertools.combinations(options.items(), 2):
        for value, other in itertools.product(values, others):
            pair = Spelling(form, {first: value, second: other})
            is_news = not placed >= {first, second}  # one of them is taken only beside another
            if (form.pairs or is_news) and not pair.is_refused:
                yield from (pair, replace(pair, style="position")) if is_news else (pair,)
                placed |= {first, second}
    yield replace(singles[0], style="keyword")
    yield from [replace(singles[0], style="out")] * form.out
    for layout in LAYOUTS if form.views else ():
        yield from filter(lambda one: one.fits_layout, [replace(singles[0], layout=layout)])


def as_case(case: Case, spelling: Spelling) -> Case:
    """One call of `case`'s form, as a case that the engine can run."""
    form, tensors = spelling.form, spelling.tensors
    result = form.ask(form.result, spelling.get) if callable(form.result) else form.result
    result = result if callable(form.result) else spelling.given.get("dtype", result)
    has_gradient = spelling.style != "out" and any(spec.gradient for spec in tensors.values())
    return replace(
        case,
        spelling=spelling,
        text=spelling.text,
        source=form.helpers + dialect.as_function(dialect.parse_call(spelling.text), list(tensors)),
        structures=(tensors,),
        reference=_Answer(spelling),
        result_dtype=result if isinstance(result, tuple) else (result,),
        gradient=case.gradient if has_gradient else None,
        writes=spelling.writes,
    )


@dataclass(frozen=True)
class _Answer:
    spelling: Spelling

    def __call__(self, *arrays: Any) -> Any:
        values = dict(zip(self.spelling.tensors, arrays, strict=True))
        return self.spelling.form.answer(self.spelling.arguments(values))


@functools.lru_cache(maxsize=8)
def listed_spellings(case: Case) -> dict[str, Spelling]:
    """By a label that a witness can name: the text, and the layout where the text does not show it."""
    assert case.form is not None
    found = list(spellings(case.form))
    if case.tolerance.k == 0 and case.form.views:  # what only moves elements reads its strides by argument
        alone = [one for one in found if len(one.chosen) == 1 and one.style == "usual"]
        found += filter(lambda one: one.fits_layout, [replace(one, layout="cropped") for one in alone])
    found += _with_frozen_tensors(found, case.dtypes[0]) if case.gradient else []
    labelled: dict[str, Spelling] = {}
    for one in {(one.text, one.layout, *one.tensors.items()): one for one in found}.values():
        text = _label(one)
        numbered = (f"{text}  # other values, {number}" for number in itertools.count(1))
        label = next(label for label in itertools.chain([text], numbered) if label not in labelled)
        labelled[label] = replace(one, label=label)
    return labelled


def _with_frozen_tensors(calls: list[Spelling], dtype: str) -> list[Spelling]:
    """Each tensor frozen alone, and trained alone: some kernels go wrong unless all get a gradient."""
    first_with: dict[tuple[tuple[str, int], ...], Spelling] = {}
    for call in calls:
        floats = {k: spec for k, spec in call.tensors.items() if is_differentiable(spec.dtype_under(dtype))}
        first_with.setdefault(tuple((k, len(spec.axes)) for k, spec in floats.items() if spec.gradient), call)
    return [
        replace(call, frozen=frozen)
        for ranks, call in first_with.items()
        for count in (sorted({1, len(ranks) - 1}) if len(ranks) > 1 else ())
        for frozen in itertools.combinations(dict(ranks), count)
    ]


def spelling_named(case: Case, label: str) -> Spelling | None:
    """A listed call, or one that is only drawn, with up to four values chosen."""
    assert case.form is not None
    if listed := listed_spellings(case).get(label):
        return listed
    options = case.form.alternatives
    for names in (names for count in (1, 2, 3, 4) for names in itertools.combinations(options, count)):
        for *values, style in itertools.product(*map(options.__getitem__, names), _STYLES):
            one = Spelling(case.form, dict(zip(names, values, strict=True)), style, label=label)
            if not one.is_refused and _label(one) == label:
                return one
    return None


def _label(spelling: Spelling) -> str:
    """The call, and each tensor that is not that of the plain call."""
    plain = Spelling(spelling.form).tensors
    changed = [
        f"{name}: {' '.join([*spec.axes, *filter(None, [spec.dtype])])}"
        for name, spec in spelling.tensors.items()
        if (spec.axes, spec.dtype) != ((usual := plain.get(name, spec)).axes, usual.dtype)
        or (name not in plain and len(spelling.form.values.get(name, ())) > 1)
    ]
    changed += ["strided"] * (spelling.layout == "strided")
    notes = ", ".join(changed + [f"{name} frozen" for name in spelling.frozen])
    return f"{spelling.text}  # {notes}" if notes else spelling.text


def sample_of(case: Case, spelling: Spelling, dtype: str) -> Sample:
    call = as_case(case, spelling)
    inputs = ordinary_sample(call, dtype, strided=spelling.layout == "strided").inputs
    return Sample("non_contiguous" if spelling.layout else "ordinary", inputs, call=call)


def generated_samples(case: Case, dtype: str, profile: Profile, seed: int) -> list[Sample]:
    """The first dtype meets every argument, and the others the plain call."""
    (_, plain), *others = listed_spellings(case).items()
    swept = profile.sweeps and dtype == case.dtypes[0]
    chosen = [plain, *(one for text, one in others if swept and profile.takes_call(text))]
    samples = [sample_of(case, one, dtype) for one in chosen]
    return samples + (_drawn(case, dtype, profile.draws, seed) if profile.fresh and swept else [])


def _drawn(case: Case, dtype: str, count: int, seed: int) -> list[Sample]:
    drawn: list[Sample] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(QUIET, max_examples=count, phases=[hypothesis.Phase.generate])
    @hypothesis.given(_samples(case, dtype))
    def collect(sample: Sample) -> None:
        drawn.append(sample)

    collect()
    return drawn


@st.composite
def _samples(draw: st.DrawFn, case: Case, dtype: str) -> Sample:
    """Any number of arguments together, in any style and layout, on new values."""
    form = case.form
    assert form is not None
    options = {name: st.sampled_from(values) for name, values in form.alternatives.items()}
    chosen = draw(st.fixed_dictionaries({}, optional=options))
    style = draw(st.sampled_from(_STYLES))
    spelling = Spelling(form, chosen, style, draw(st.sampled_from(["", *LAYOUTS * form.views])))
    hypothesis.assume(not spelling.is_refused and spelling.fits_layout)
    tensors = draw(tensors_of(tuple(spelling.tensors.items()), "ordinary", dtype, True))
    inputs = {name: replace(tensor, strided=spelling.layout == "strided") for name, tensor in tensors.items()}
    return Sample("non_contiguous" if spelling.layout else "ordinary", inputs, call=as_case(case, spelling))
