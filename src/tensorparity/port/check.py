"""`check_port`. docs/your-code.md describes it for users."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np

from tensorparity.core.errors import InputError, unknown
from tensorparity.core.folders import suite_root
from tensorparity.core.values import DTYPES
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.engine import Engine
from tensorparity.engine.options import read_pythons
from tensorparity.engine.targets import Target, frameworks, library_of, parse_target
from tensorparity.engine.workers import Workers, first_start_notice
from tensorparity.port.causes import name_causes
from tensorparity.port.lockstep import Lockstep, Pass
from tensorparity.port.partings import Parting, PortReport
from tensorparity.port.places import Arrays, Place
from tensorparity.port.remote_model import RemoteModel
from tensorparity.worker.process import Limits
from tensorparity.worker.supervisor import Unavailable

_LIMITS = Limits(call_seconds=900.0, memory_bytes=16 * 2**30)


class PortMismatch(AssertionError):
    def __init__(self, report: PortReport) -> None:
        super().__init__(str(report))
        self.report = report


def check_port(
    *,
    inputs: Any,
    on: Iterable[str] = (),
    steps: int = 3,
    accept: Iterable[str] = (),
    seed: int = 0,
    examples: int = 10,
    device: str = "cpu",
    python: Mapping[str, str] | None = None,
    **builders: str,
) -> PortReport:
    """Compare a model across frameworks, each named as `torch="module:build"`. Raises PortMismatch.

    `on` names frameworks on which the PyTorch builder itself runs, through `tensorparity.compat`.
    """
    __tracebackhide__ = True
    if steps < 1 or examples < 1:
        raise InputError("steps and examples must be 1 or more")
    libraries = _targets(builders, on, device, python or {})
    targets = list(libraries)
    accepted = frozenset([accept] if isinstance(accept, str) else accept)
    for name in accepted and accepted - _catalogue().known.keys():
        raise InputError(f"accept: {unknown('known difference', name, _catalogue().known)}")
    report = PortReport(targets[0].name, {target.name: 0 for target in targets[1:]})
    workers, cleanup = Workers(_LIMITS), contextlib.ExitStack()
    cleanup.callback(workers.stop)

    @functools.cache
    def engine() -> Engine:
        """It has workers of its own, where a replayed call that crashes costs no model its state."""
        return cleanup.enter_context(contextlib.closing(Engine(_catalogue(), targets[0], Workers(_LIMITS))))

    def check(given: Any) -> None:
        __tracebackhide__ = True
        arrays = _arrays(given)
        report.partings.clear()
        with np.errstate(all="ignore"):
            _build(libraries, builders, seed, accepted, report, workers, engine).run(arrays, steps)
        if report.partings:
            raise PortMismatch(report)

    try:
        if isinstance(inputs, hypothesis.strategies.SearchStrategy):
            _search(check, inputs, examples, seed)
        else:
            check(inputs)
    except Unavailable as error:
        raise InputError(f"a framework cannot run: {error}") from None
    finally:
        cleanup.close()
    return report


@functools.cache
def _catalogue() -> Catalogue:
    return Catalogue(suite_root())


def _targets(
    builders: Mapping[str, Any], on: Iterable[str], device: str, python: Mapping[str, str]
) -> dict[Target, str]:
    """Each with the library that it runs on, if any. The first is the base: PyTorch, or else Paddle."""
    for name, spec in builders.items():
        if name not in frameworks():
            raise InputError(
                unknown("framework or argument", name, [*frameworks(), "on", "steps", "accept", "seed"])
            )
        if spec is not None and not (isinstance(spec, str) and all(spec.rpartition(":"))):
            raise InputError(
                f"{name}: name the builder as text, like 'my_model:build'; its worker imports it"
            )
    pythons = read_pythons([f"{name}={path}" for name, path in python.items()], Path.cwd())
    targets = {parse_target(f"{name}-{device}", pythons): "" for name in frameworks() if builders.get(name)}
    libraries = {name: library for name in frameworks() if (library := library_of(name))}
    for name in on.replace(",", " ").split() if isinstance(on, str) else on:
        if name not in libraries:
            raise InputError(f"on: {unknown('framework', name, libraries)}")
        if not builders.get("torch"):
            raise InputError("on: it runs the PyTorch builder on the library, so name one for torch")
        target = parse_target(f"{name}-{device}", pythons)
        targets[replace(target, name=f"the library on {target.name}")] = libraries[name]
    if len(targets) < 2:
        raise InputError(
            "give builders for two frameworks or more, like torch='a:build', jittor='b:build'; "
            "or one for torch, and on='paddle'"
        )
    return targets


def _arrays(given: Any) -> Arrays:
    """Positional inputs are named by their position."""
    listed = given if isinstance(given, (tuple, list)) else [given]
    named = given if isinstance(given, Mapping) else dict(enumerate(listed))
    for name, value in named.items():
        if not isinstance(value, (np.ndarray, np.generic)) or value.dtype.name not in DTYPES:
            kind = (
                f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
            )
            raise InputError(f"input {name} is {kind}; give NumPy arrays of numbers: one, a list or a dict")
    return {str(name): np.asarray(value) for name, value in named.items()}


def _build(
    targets: Mapping[Target, str],
    builders: Mapping[str, str],
    seed: int,
    accept: frozenset[str],
    report: PortReport,
    workers: Workers,
    engine: Callable[[], Engine],
) -> Lockstep:
    # Only the user's own folders: another interpreter must not see this one's packages.
    installed = (sys.prefix, sys.base_prefix)
    paths = [
        os.path.abspath(p)
        for p in ("", *sys.path)
        if not p.startswith(installed) and "site-packages" not in p
    ]

    def build(model: RemoteModel) -> bool:
        return model.build(
            builders["torch" if model.library else model.target.framework], os.getcwd(), paths, seed
        )

    def explain(parting: Parting, place: Place, port: RemoteModel, given: Pass) -> None:
        if base.target.framework == "torch":
            twin = RemoteModel(base.target, engine().workers.get(base.target))
            build(twin)
            name_causes(parting, place, port, twin, given, engine())

    for notice in filter(None, map(first_start_notice, targets)):
        print(notice, file=sys.stderr)
    workers.prepare(targets)
    base, *ports = [RemoteModel(target, workers.get(target), library=on) for target, on in targets.items()]
    optimizers = {model.target.name: build(model) for model in (base, *ports)}
    if len(set(optimizers.values())) > 1:
        without = ", ".join(name for name, has in optimizers.items() if not has)
        raise InputError(
            f"every builder must return an optimizer if one does, and that of {without} does not"
        )
    wide: RemoteModel | None = RemoteModel(base.target, workers.get(base.target), wide=True)
    try:
        build(RemoteModel(base.target, workers.get(base.target), wide=True))
    except InputError:
        wide = None
    return Lockstep(base, wide, ports, all(optimizers.values()), accept, explain, report)


def _search(check: Callable[[Any], None], strategy: Any, examples: int, seed: int) -> None:
    __tracebackhide__ = True
    limits = hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )

    def port_agrees(inputs: Any) -> None:
        check(inputs)

    hypothesis.seed(seed)(limits(hypothesis.given(inputs=strategy)(port_agrees)))()
