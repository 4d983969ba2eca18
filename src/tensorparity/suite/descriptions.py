"""The records that describe a run and its parts, so that a report needs nothing but the results file."""

from __future__ import annotations

import datetime
import json
from collections.abc import Mapping
from importlib import metadata

from tensorparity.adapters import rewriting
from tensorparity.adapters.targets import Target, driver_source
from tensorparity.case.model import Case
from tensorparity.judge.known import Difference
from tensorparity.results.record import (
    RESULTS_FORMAT,
    CaseRecord,
    KnownRecord,
    RewriteRecord,
    RunRecord,
    SignatureRecord,
    TargetRecord,
)
from tensorparity.suite.platforms import cpu_name, platform_of
from tensorparity.suite.settings import Settings
from tensorparity.suite.workers import Workers
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call, Unavailable

_SIGNATURE = Program(
    "from tensorparity.worker.signatures import describe\n"
    "def case(api, rename):\n"
    "    return describe(own, api, rename)\n"
)


def of_run(settings: Settings, selection: str) -> RunRecord:
    return {
        "type": "run",
        "format": RESULTS_FORMAT,
        "tensorparity": metadata.version("tensorparity"),
        "hypothesis": metadata.version("hypothesis"),
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "profile": settings.profile.name,
        "seed": settings.seed,
        "selection": selection,
        "shard": "/".join(map(str, settings.shard or ())),
    }


def of_target(target: Target, workers: Workers) -> TargetRecord:
    """Starts the target's worker, which is the only way to learn its version."""
    try:
        facts, unavailable = dict(workers.get(target).facts), ""
    except Unavailable as error:
        facts, unavailable = {}, str(error)
    version = str(facts.pop("version", ""))
    if facts and target.adapter.confirmed:
        facts["platform"] = platform_of(facts)
        facts["confirmed"] = facts["platform"] in target.adapter.confirmed
    return {
        "type": "target",
        "name": target.name,
        "framework": target.framework,
        "device": target.device,
        "version": version,
        "pinned": target.adapter.pinned in (None, version.partition("+")[0]),
        "cpu": cpu_name(),
        "facts": facts,
        "unavailable": unavailable,
        "environment": dict(target.adapter.environment(target.device)),
        "driver": driver_source(target.framework),
    }


def of_case(case: Case, cases: Mapping[str, Case]) -> CaseRecord:
    return {
        "type": "case",
        "id": case.id,
        "api": case.api,
        "counts_as": cases[case.spelling_of].api if case.spelling_of else case.api,
        "family": case.family,
        "kind": case.kind,
        "text": case.text,
        "program": rewriting.as_written(case).source,
        "check": case.check_source,
        "reference": "properties" if case.check else "independent" if case.reference else "baseline",
        "tolerance": case.tolerance.name,
        "writes": case.writes,
        "guest": case.guest or "",
    }


def of_known(known: Difference) -> KnownRecord:
    return {
        "type": "known",
        "id": known.id,
        "framework": known.framework,
        "kind": known.kind,
        "summary": known.summary,
        "no_rewrite": known.no_rewrite,
        "upstream": known.upstream,
        "varies": known.varies or any(effect.facts for effect in known.effects),
        "recorded_at": known.recorded_at,
    }


def of_rewrite(framework: str, api: str) -> RewriteRecord:
    source = rewriting.rewrites_of(framework)[api].source
    return {"type": "rewrite", "framework": framework, "api": api, "source": source}


def of_signature(target: Target, api: str, workers: Workers) -> SignatureRecord:
    """Asks the installed framework. A rename says where to look; any other rewrite does not."""
    rewrite = rewriting.rewrites_of(target.framework).get(api)
    rename = rewrite.expression if rewrite and "." in rewrite.expression else ""
    (seen,) = workers.get(target).run([Call(_SIGNATURE, {"api": api, "rename": rename})])
    name, parameters = json.loads(seen.leaves[""].array.item()) if seen.leaves else ("", None)
    return {
        "type": "signature",
        "framework": target.framework,
        "api": api,
        "name": name,
        "parameters": parameters or [],
        "published": parameters is not None,
    }
