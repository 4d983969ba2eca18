"""What each parameter of a record was seen to do on one target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from tensorparity.engine.trial import Example
from tensorparity.results.record import ParameterUse


def parameter_uses(examples: Iterable[Example]) -> dict[str, ParameterUse]:
    uses: dict[str, ParameterUse] = defaultdict(lambda: {"calls": 0, "agreeing": 0, "causes": []})
    shown_by = defaultdict(set)
    for example in examples:
        sample, judgement = example.expectation.sample, example.as_written
        call = example.expectation.computation.spelling
        if call is None or sample.input_class != "ordinary" or judgement.not_run:
            continue
        out = {"out"} if call.style == "out" else set()
        for name in {*map(call.form.pytorch_name, call.given), *out}:
            uses[name]["calls"] += 1
            uses[name]["agreeing"] += not judgement.mismatches
        varied = frozenset({*map(call.form.pytorch_name, call.chosen), *out})
        for cause in {mismatch.known for mismatch in judgement.mismatches} - {""}:
            shown_by[cause].add(varied)
    for name, causes in blamed(shown_by).items():
        uses[name]["causes"] = causes
    return dict(sorted(uses.items()))


def blamed(shown_by: Mapping[str, Set[frozenset[str]]]) -> dict[str, list[str]]:
    """Causes by parameter, from the parameters that each call varies. One that is not needed is cleared."""
    found = defaultdict(list)
    for cause, calls in sorted(shown_by.items()):
        for name in {name for call in calls if not any(other < call for other in calls) for name in call}:
            found[name].append(cause)
    return found
