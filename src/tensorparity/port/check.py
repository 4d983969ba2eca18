"""`check_port`. docs/check-port.md describes it for users."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np

from tensorparity.core.errors import InputError, unknown
from tensorparity.core.outputs import PAGE, claim_output, write_output
from tensorparity.engine.options import read_pythons
from tensorparity.engine.targets import Target, frameworks, library_of, parse_target
from tensorparity.engine.weight_names import Naming
from tensorparity.port.free_run import free_run
from tensorparity.port.hosts import DEFAULT_TIMEOUT, catalogue, hosting
from tensorparity.port.inputs import first_batches, named_arrays
from tensorparity.port.lockstep import Lockstep
from tensorparity.port.page import as_html
from tensorparity.port.partings import PortReport
from tensorparity.port.places import Shelved
from tensorparity.port.shelf import stored_by_name

_ARGUMENTS = "inputs batches on steps free_steps accept rename skip html timeout seed examples".split()


class PortMismatch(AssertionError):
    def __init__(self, report: PortReport) -> None:
        super().__init__(str(report))
        self.report = report


class PortUnchecked(InputError):
    """No place parts, but some of the work could not be judged."""

    def __init__(self, report: PortReport) -> None:
        super().__init__(str(report))
        self.report = report


def check_port(
    *,
    inputs: Any = None,
    batches: Iterable[Any] | str | None = None,
    on: Iterable[str] = (),
    steps: int = 3,
    free_steps: int = 0,
    accept: Iterable[str] = (),
    rename: Mapping[str, str] | None = None,
    skip: Iterable[str] = (),
    html: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    examples: int = 10,
    device: str = "cpu",
    python: Mapping[str, str] | None = None,
    **builders: str,
) -> PortReport:
    """Compare a model across frameworks, each named as `torch="module:build"`.

    Raises PortMismatch if a port parts, and PortUnchecked if some of the work could not be judged.
    `on` names frameworks on which the PyTorch builder itself runs, through `tensorparity.compat`.
    """
    __tracebackhide__ = True
    if steps < 1 or examples < 1 or free_steps < 0 or not timeout > 0:
        raise InputError(
            "steps and examples must be 1 or more, the timeout above 0, and free steps 0 or more"
        )
    targets = _targets(builders, on, device, python or {})
    if (inputs is None) == (batches is None):
        raise InputError("give either inputs or batches")
    accepted = frozenset([accept] if isinstance(accept, str) else accept)
    for name in accepted and accepted - catalogue().known.keys():
        raise InputError(f"accept: {unknown('known difference', name, catalogue().known)}")
    naming = Naming.of(rename, skip)
    page = None if html is None else Path(html).expanduser()
    if page:
        claim_output(page, PAGE)
    with hosting(targets, seed, timeout) as hosts, np.errstate(all="ignore"):
        lockstep = Lockstep(hosts, naming, accepted, steps)
        if free_steps and not lockstep.models()[0].has_optimizer:
            raise InputError("a free run needs builders that return an optimizer")
        if isinstance(inputs, hypothesis.strategies.SearchStrategy):
            report, shelved = _search(lockstep, inputs, examples)
        else:
            shelved = _shelved(lockstep, batches if inputs is None else [inputs], max(steps, free_steps))
            report = _compare(lockstep, shelved)
        if free_steps:
            with _keeping_partings(report, "the free run"):
                free_run(hosts, naming, shelved, free_steps, report)
        else:
            report.not_covered.append("a free run")
    if page:
        try:
            write_output(page, as_html(report).encode())
        except InputError as error:
            raise InputError(f"{error}. The check found:\n{report}") from None
    if report.partings:
        raise PortMismatch(report)
    if report.unchecked:
        raise PortUnchecked(report)
    return report


def _compare(lockstep: Lockstep, batches: list[Shelved]) -> PortReport:
    report = PortReport(lockstep.hosts.base.name, {target.name: 0 for target in lockstep.hosts.ports})
    with _keeping_partings(report, "the rest"):
        lockstep.run(batches, report)
    return report


@contextlib.contextmanager
def _keeping_partings(report: PortReport, what: str) -> Iterator[None]:
    """An error must not cost the user a parting that is already found."""
    try:
        yield
    except InputError as error:
        if not report.all_partings:
            raise
        report.unchecked.append(f"{what}: {error}")
        report.not_covered.append(what)


def _targets(
    builders: Mapping[str, Any], on: Iterable[str], device: str, python: Mapping[str, str]
) -> dict[Target, tuple[str, str]]:
    """Each with its builder and its library, if any. The first is the base: PyTorch, or else Paddle."""
    for name, spec in builders.items():
        if name not in frameworks():
            raise InputError(unknown("framework or argument", name, [*frameworks(), *_ARGUMENTS]))
        if spec is not None:
            require_name(name, spec)
    pythons = read_pythons([f"{name}={path}" for name, path in python.items()], Path.cwd())
    named = [name for name in frameworks() if builders.get(name)]
    targets = {parse_target(f"{name}-{device}", pythons): (builders[name], "") for name in named}
    libraries = {name: library for name in frameworks() if (library := library_of(name))}
    for name in on.replace(",", " ").split() if isinstance(on, str) else on:
        if name not in libraries:
            raise InputError(f"on: {unknown('framework', name, libraries)}")
        if not builders.get("torch"):
            raise InputError("on: it runs the PyTorch builder on the library, so name one for torch")
        target = parse_target(f"{name}-{device}", pythons)
        targets[replace(target, name=f"the library on {target.name}")] = builders["torch"], libraries[name]
    if len(targets) < 2:
        raise InputError(
            "give builders for two frameworks or more, like torch='a:build', jittor='b:build'; "
            "or one for torch, and on='paddle'"
        )
    return targets


def require_name(argument: str, spec: Any) -> None:
    if not (isinstance(spec, str) and all(spec.rpartition(":"))):
        raise InputError(f"{argument}: name it as text, like 'my_model:build'; its worker imports it")


def _shelved(lockstep: Lockstep, batches: Any, count: int) -> list[Shelved]:
    hosts = lockstep.hosts
    if isinstance(batches, str):
        require_name("batches", batches)
        base = lockstep.models()[0]
        sent = base.ask("batches", file=hosts.scratch.new(), spec=batches, count=count, **hosts.whereabouts)
        shelved = [stored_by_name(batch) for batch in sent]
    else:
        shelved = [hosts.scratch.put(arrays) for arrays in first_batches(batches, count)]
    if not shelved:
        raise InputError("batches gives no batch")
    return shelved


def _search(lockstep: Lockstep, strategy: Any, examples: int) -> tuple[PortReport, list[Shelved]]:
    """The report and the batch of the smallest example that parts, or else of one judged in full."""
    limits = hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    tried = []

    def port_agrees(inputs: Any) -> None:
        arrays = named_arrays(inputs)
        tried.append((_compare(lockstep, [lockstep.hosts.scratch.put(arrays)]), arrays))
        if tried[-1][0].partings:
            raise PortMismatch(tried[-1][0])

    try:
        hypothesis.seed(lockstep.hosts.seed)(limits(hypothesis.given(inputs=strategy)(port_agrees)))()
    except PortMismatch:
        report, arrays = tried[-1]
        shown = "; ".join(f"{name} = {np.array2string(a, threshold=12)}" for name, a in arrays.items())
        report.notes.append(f"the smallest such input is {' '.join(shown.split())}")
    else:
        whole = [example for example in tried if not example[0].unchecked]
        report, arrays = (whole or tried)[-1]
        report.compared = {t: sum(each.compared[t] for each, _ in whole or tried) for t in report.compared}
        report.accepted = [parting for each, _ in tried for parting in each.accepted]
        report.covered.append(f"all that for {len(whole)} of {len(tried)} drawn examples")
    return report, [lockstep.hosts.scratch.put(arrays)]
