"""The records that describe a run and its parts, so that a report needs nothing but the results file."""

from __future__ import annotations

from tensorparity.case.model import Case
from tensorparity.engine import programs
from tensorparity.engine.library_usage import on_native, usage
from tensorparity.engine.platforms import cpu_name, platform_of
from tensorparity.engine.targets import Target, driver_source, library_of
from tensorparity.engine.workers import Workers
from tensorparity.judge.known import KnownDifference
from tensorparity.results.record import (
    CaseRecord,
    KnownRecord,
    RewriteRecord,
    SignatureRecord,
    TargetRecord,
)
from tensorparity.worker import signatures
from tensorparity.worker.supervisor import RequestFailed, Unavailable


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


def of_case(case: Case, is_shipped: bool = False) -> CaseRecord:
    """Only a case of ours has had its call run on native tensors."""
    record: CaseRecord = {
        "type": "case",
        "id": case.id,
        "api": case.api,
        "counts_as": case.function_api,
        "family": case.family,
        "kind": case.kind,
        "text": case.text,
        "program": programs.as_written(case).source,
        "check": case.check_source,
        "reference": "properties" if case.check else "independent" if case.reference else "baseline",
        "tolerance": case.tolerance.name,
        "writes": case.writes,
        "guest": case.guest or "",
    }
    if is_shipped and (call := on_native(case)):
        record["on_native"] = call
    return record


def of_known(known: KnownDifference) -> KnownRecord:
    record: KnownRecord = {
        "type": "known",
        "id": known.id,
        "framework": known.framework,
        "kind": known.kind,
        "summary": known.summary,
        "no_rewrite": known.no_rewrite,
        "upstream": known.upstream,
        "varies": known.varies or any(effect.facts for effect in known.effects),
        "recorded_at": known.recorded_at,
        "versions": known.versions,
        "fixed_in": known.fixed_in,
    }
    if known.fix:
        record["fix"] = {"instead_of": known.fix.instead_of, "write": known.fix.write}
    return record


def of_rewrite(framework: str, api: str) -> RewriteRecord:
    own = programs.rewrites_of(framework).get(api)
    source = own.source if own else usage(library_of(framework) or framework, api)
    return {"type": "rewrite", "framework": framework, "api": api, "source": source}


def of_signature(target: Target, api: str, workers: Workers) -> SignatureRecord:
    """Asks the installed framework."""
    rename = programs.counterparts_of(target.framework).get(api, "")
    try:
        name, parameters = workers.get(target).ask(signatures.describe, api=api, rename=rename)
    except RequestFailed:
        name, parameters = "", None
    return {
        "type": "signature",
        "framework": target.framework,
        "api": api,
        "name": name,
        "parameters": [list(parameter) for parameter in parameters or ()],
        "published": parameters is not None,
    }
