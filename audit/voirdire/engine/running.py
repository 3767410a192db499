"""Run an audit: check, ask, judge, and write the record."""

import hashlib
import platform
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from voirdire.dialogue.facts import Facts
from voirdire.dialogue.graph import Unsettled
from voirdire.dialogue.inputs import Inputs
from voirdire.dialogue.seams import Method
from voirdire.dialogue.transcript import Minutes, Transcript
from voirdire.engine import redacting
from voirdire.engine.casting import cast, check_cast
from voirdire.engine.checking import check_answers, check_inputs
from voirdire.engine.designs import design_source, open_design, verify_norm
from voirdire.engine.materials import gather, require_columns
from voirdire.engine.options import Options, usage
from voirdire.engine.questioning import question
from voirdire.errors import Diagnostic, InputError
from voirdire.norms import open_hearing
from voirdire.norms.exhibits import label_column
from voirdire.policy import Norm, Policy
from voirdire.record import AuditRecord, Finding, PolicySource, worst


@dataclass(frozen=True, slots=True)
class _Heard:
    """What came of the norms that are about data."""

    findings: dict[str, list[Finding]] = field(default_factory=dict)
    warnings: list[Diagnostic] = field(default_factory=list)
    transcript: Transcript | None = None
    provenance: dict[str, Any] = field(default_factory=dict)
    """Fields of the record."""


def run_audit(policy: Policy, options: Options) -> tuple[AuditRecord, Transcript | None]:
    # Designs are read first, so that a slip in one costs no queries.
    designs = {name: open_design(norm, policy) for name, norm in policy.norms.items() if name not in policy.heard_norms}
    check_cast(policy, options)
    # Beside recorded answers, a model is there only to play.
    recorded = policy.played_norms and options.output_column is not None
    heard = _hear(policy, replace(options, model=None) if recorded else options) if policy.heard_norms else _Heard()
    played = cast(policy, designs, options, heard.provenance)
    found = heard.findings | {
        name: verify_norm(policy.norms[name], design, played.plays.get(name)) for name, design in designs.items()
    }
    findings = [finding for name in policy.norms for finding in found[name]]
    digest = hashlib.sha256(policy.text.encode()).hexdigest()
    record = AuditRecord(
        verdict=worst(finding.verdict for finding in findings),
        passed=all(finding.accepted for finding in findings),
        findings=findings,
        policy=PolicySource(
            name=policy.name, path=policy.path, sha256=digest, text=policy.text, files=dict(policy.files)
        ),
        designs=[design_source(policy.norms[name], policy, played.plays.get(name)) for name in designs],
        warnings=sorted({*heard.warnings, *(warning for design in designs.values() for warning in design.warnings)}),
        versions={
            "python": platform.python_version(),
            **{name: version(name) for name in ("voirdire", "clingo", "numpy")},
        },
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        **heard.provenance | played.provenance,
    )
    return record, heard.transcript


def _hear(policy: Policy, options: Options) -> _Heard:
    options.check()
    materials = gather(policy, options)
    table, redacted = materials.table, tuple(dict.fromkeys(options.redact))
    label = label_column(table.names) if options.label is None else tuple(options.label)
    require_columns(label, table.names, "--label", table.name)
    if options.output_column in redacted:
        raise usage("--redact", "the answers are the evidence, so only input columns can be redacted")
    require_columns(redacted, table.names, "--redact", table.name)
    if options.list_by is not None and (fields := policy.answer_fields() & set(redacted)):
        raise usage("--redact", f"`{min(fields)}` is read as a part of the answers, so it cannot be redacted")
    unasked = Facts.unasked(policy, Inputs(table), materials.items, options.seams.describe)
    warnings = check_inputs(unasked, options.output_column)
    aliases = redacting.reference_aliases(policy, unasked.inputs, redacted)
    method = Method(options.seams, int(options.seed), options.self_reflective, label, redacted, aliases)

    asked = question(unasked, materials, options, method)
    if options.seams.describe is None:
        warnings += check_answers(asked.rows, sorted({norm.group for norm in policy.norms.values() if norm.group}))
    for norm in policy.heard_norms.values():
        warnings += open_hearing(norm, asked.rows, method).check_answers()

    findings, hearings = {}, {}
    for done, (name, facts) in enumerate(asked.facts.items()):
        if options.progress:
            options.progress("Judging", done, len(asked.facts))
        norm = policy.norms[name]
        finding, hearings[name] = judge(norm, redacting.for_the_record(norm, facts, method), method)
        findings[name] = [finding]
    provenance = {
        **{role: redacting.without_notes(source) if redacted else source for role, source in materials.sources.items()},
        "model": asked.model,
        "repeats": asked.repeats,
        "notes": list(asked.notes),
        "output_column": options.output_column,
        "list_by": options.list_by,
        "redacted": list(redacted),
        "seed": method.seed,
        "budget": None if options.budget is None else int(options.budget),
        "seams": options.seams.replaced,
    }
    return _Heard(
        findings, redacting.without_hints(warnings) if redacted else warnings, Transcript(method, hearings), provenance
    )


def judge(norm: Norm[Any], facts: Facts, method: Method) -> tuple[Finding, Minutes]:
    """Derive a norm's finding from what was answered. An audit and its replay both come through here."""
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
