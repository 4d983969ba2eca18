"""`check_adapter`, the test that an adapter's author runs. docs/adapters.md describes it."""

from __future__ import annotations

import contextlib
from pathlib import Path

from tensorparity.case.source import extract
from tensorparity.core.folders import suite_root
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.options import read_pythons
from tensorparity.engine.programs import rewrites_of
from tensorparity.engine.targets import Target, driver_source, parse_target
from tensorparity.engine.workers import Workers
from tensorparity.worker import contract
from tensorparity.worker.process import Limits
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call, RequestFailed, Unavailable, Worker

_DO_NOTHING = "def case():\n    return 0\n"
_USE_THE_COPY = """
import numpy

def case():
    tensor = make(numpy.ones(1, "float32"), "float32", False)
    return is_tensor(tensor), read(tensor), dtype_of(tensor), device_of(tensor)
"""


def check_adapter(target: str, python: str | None = None) -> None:
    """Raises AssertionError, with each way in which the adapter of a target such as `jax-cpu` falls short."""
    __tracebackhide__ = True
    framework = parse_target(target, {}).framework
    chosen = parse_target(target, read_pythons([f"{framework}={python}"] if python else [], Path.cwd()))
    Catalogue(suite_root())  # reads its known differences
    workers = Workers(Limits())
    with contextlib.ExitStack() as stack:
        stack.callback(workers.stop)
        try:
            problems = _problems(chosen, workers.get(chosen))
        except (Unavailable, RequestFailed) as error:
            problems = [f"it does not run: {error}"]
    if problems:
        raise AssertionError("\n  ".join([f"the adapter of {target} breaks its contract:", *problems]))


def _problems(target: Target, worker: Worker) -> list[str]:
    problems = worker.ask(contract.breaches, package=target.adapter.package, device=target.device)
    if not isinstance(worker.facts.get("version"), str):
        problems.append("`start` must return the framework's `version`, as text")
    programs = {
        "driver.py does not run as a copy, as in a script": driver_source(target.framework) + _USE_THE_COPY
    }
    for api, rewrite in rewrites_of(target.framework).items():
        programs[f"the rewrite of {api} does not load"] = (
            f"{extract(rewrite.file, [rewrite.root])}\n{rewrite.expression}\n{_DO_NOTHING}"
        )
    for problem, source in programs.items():
        (seen,) = worker.run([Call(Program(source), {})])
        problems += [f"{problem}: {seen.message}"] * (seen.status != "returned")
    return problems
