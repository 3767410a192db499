"""Run an audit: check, ask, judge, and write the record."""

import hashlib
import platform
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np

from voirdire.dialogue.examiner import Examiner
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.graph import Unsettled
from voirdire.dialogue.inputs import Inputs
from voirdire.dialogue.seams import Method
from voirdire.dialogue.transcript import Minutes, Transcript
from voirdire.engine.checking import check_answers, check_inputs
from voirdire.engine.materials import Materials, gather, require_columns
from voirdire.engine.options import Options, usage
from voirdire.errors import InputError
from voirdire.norms import open_hearing
from voirdire.norms.exhibits import label_column
from voirdire.policy import Norm, Policy
from voirdire.record import AuditRecord, Finding, ModelSource, PolicySource, worst
from voirdire.suspects import Suspect, load_suspect


def run_audit(policy: Policy, options: Options) -> tuple[AuditRecord, Transcript]:
    options.check()
    materials = gather(policy, options)
    table = materials.table
    label = label_column(table.names) if options.label is None else tuple(options.label)
    require_columns(label, table.names, "--label", table.name)
    method = Method(options.seams, int(options.seed), options.self_reflective, label)
    unasked = Facts.unasked(policy, Inputs(table), materials.items, options.seams.describe)
    warnings = check_inputs(unasked, options.output_column)

    with ExitStack() as stack:
        suspect = None
        if options.model is not None:
            suspect = load_suspect(options.model, fields=policy.answer_fields())
            stack.callback(suspect.close)
        examiner = Examiner(
            table,
            suspect,
            features=() if suspect is None else choose_features(suspect, table.names, options, table.name),
            recorded=[answers for answers in (materials.answers, materials.testimony) if answers is not None],
            budget=options.budget,
            seed=method.seed,
            progress=options.progress,
        )
        answered = _question(unasked, materials, examiner, method)

    findings, hearings = [], {}
    for done, (name, facts) in enumerate(answered.items()):
        if options.progress:
            options.progress("Judging", done, len(answered))
        finding, hearings[name] = judge(policy.norms[name], facts, method)
        findings.append(finding)
    if options.seams.describe is None:
        groups = {norm.group for norm in policy.norms.values() if norm.group is not None}
        everything = _all_answers(unasked, list(answered.values()))
        warnings += check_answers(everything, sorted(groups))
    record = AuditRecord(
        verdict=worst(finding.verdict for finding in findings),
        passed=all(finding.accepted for finding in findings),
        findings=findings,
        policy=PolicySource(
            name=policy.name,
            path=policy.path,
            sha256=hashlib.sha256(policy.text.encode()).hexdigest(),
            text=policy.text,
        ),
        data=materials.sources["data"],
        items=materials.sources.get("items"),
        evidence=materials.sources.get("evidence"),
        model=None
        if suspect is None
        else ModelSource(
            name=suspect.name, sha256=suspect.sha256, features=list(examiner.features), queries=examiner.queries
        ),
        output_column=options.output_column,
        seed=method.seed,
        budget=None if options.budget is None else int(options.budget),
        seams=options.seams.replaced,
        warnings=sorted(set(warnings)),
        versions={"python": platform.python_version(), **{name: version(name) for name in ("voirdire", "clingo")}},
        date=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    return record, Transcript(method, hearings)


def judge(norm: Norm[Any], facts: Facts, method: Method) -> tuple[Finding, Minutes]:
    hearing = open_hearing(norm, facts, method)
    try:
        judgment = hearing.judge()
    except Unsettled as why:
        raise InputError(norm.place.error("limit", f"`{norm.name}` cannot be judged: {why}")) from None
    finding = judgment.finding
    if (protocol := method.seams.acceptance) is not None:
        evidenced = finding.complete or finding.verdict == "upheld"
        finding = finding.model_copy(update={"accepted": bool(protocol(finding)) and evidenced})
    return finding, Minutes(hearing.facts, tuple(hearing.dialogues.values()), judgment.breaches)


def choose_features(suspect: Suspect, names: Sequence[str], options: Options, table: str) -> list[str]:
    require_columns(options.withhold, names, "--withhold", table)
    chosen = options.features if options.features is not None else suspect.features
    if chosen is None:
        chosen = [name for name in names if name not in options.withhold]
    require_columns(chosen, names, "--features" if options.features is not None else suspect.name, table)
    if leaked := [name for name in chosen if name in options.withhold]:
        raise usage("--withhold", f"`{leaked[0]}` is one of the model's features, so it cannot be withheld")
    if not chosen:
        raise usage("--features", "no column is left to send to the model")
    return list(dict.fromkeys(chosen))


def _question(unasked: Facts, materials: Materials, examiner: Examiner, method: Method) -> dict[str, Facts]:
    norms, budget = unasked.policy.norms, examiner.budget
    if budget is not None and len(norms) > 1:
        # Each norm first gets its share, so that an early one cannot starve the rest.
        for done, norm in enumerate(norms.values()):
            examiner.budget = examiner.queries + (budget - examiner.queries) // (len(norms) - done)
            open_hearing(norm, unasked, method).ask(examiner)
        examiner.budget = budget
    asked = {name: open_hearing(norm, unasked, method).ask(examiner) for name, norm in norms.items()}
    testimony = (0 if materials.answers is None else len(materials.answers)) + np.arange(len(materials.outside))
    for name, norm in norms.items():
        hearing = open_hearing(norm, asked[name], method)
        asked[name] = hearing.probe(examiner)
        if hearing.hears_others and len(materials.outside):
            asked[name] = asked[name].extended(materials.outside, testimony)
    return {
        name: facts if facts.answers is examiner.answers else replace(facts, answers=examiner.answers)
        for name, facts in asked.items()
    }


def _all_answers(unasked: Facts, answered: Sequence[Facts]) -> Facts:
    """Return the supplied rows, with each answer that any norm got for them."""
    if len(answered) == 1:
        return answered[0]
    places = np.maximum.reduce([facts.answer_of[: unasked.inputs.size] for facts in answered])
    return replace(unasked, answers=answered[0].answers, answer_of=places)
