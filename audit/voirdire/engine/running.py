"""Run an audit: check, ask, judge, and write the record."""

import hashlib
import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from voirdire.defence import Hearing, check_columns, read_pleas
from voirdire.defence.pleas import Plea
from voirdire.dialogue.examples import label_column
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.graph import Unsettled
from voirdire.dialogue.inputs import Inputs
from voirdire.dialogue.lines import with_lines
from voirdire.dialogue.seams import Method
from voirdire.dialogue.transcript import LaterTranscript, Minutes, Transcript
from voirdire.engine import redacting
from voirdire.engine.alternatives import ask_alternatives
from voirdire.engine.appealing import now
from voirdire.engine.checking import check_answers, check_inputs, guesses
from voirdire.engine.options import Asking, Options, usage
from voirdire.engine.paraphrasing import meanings
from voirdire.engine.playing import play_agents
from voirdire.engine.questioning import question
from voirdire.engine.reading import Tables, read_tables, require_columns
from voirdire.engine.sparing import read_what_is_needed
from voirdire.engine.withholding import cells_withheld
from voirdire.errors import Diagnostic, InputError, Place
from voirdire.norms import DesignNorm, open_norm
from voirdire.policy import Norm, Policy
from voirdire.policy.contradictions import find_contradictions
from voirdire.record import AuditRecord, DataSource, Finding, Play, PolicySource
from voirdire.suspects.entries import require_writable
from voirdire.verdicts import Heading, Leniency, conclude, overall

_version = cache(version)


def run_audit(policy: Policy, options: Options) -> tuple[AuditRecord, Transcript | LaterTranscript | None]:
    # Designs are read first, so that a mistake in one costs no queries.
    designs = [DesignNorm(norm, policy) for norm in policy.design_norms.values()]
    asking, run = options.asking, _Run(policy, read_pleas(options.defences, policy))
    for norm in policy.played_norms.values() if asking.model is None else ():
        raise usage("--model", f"`{norm.name}` needs a model to play {norm.plays}")
    if policy.table_norms:
        # Beside recorded answers, a model is there only to play.
        recorded = policy.played_norms and options.sources.output_column is not None
        redacted = options.method.redacted
        with cells_withheld(policy, redacted, sent=not set(redacted) <= set(asking.withhold)):
            run.hear(replace(options, asking=replace(asking, model=None)) if recorded else options)
    plays: dict[str, Play] = {}
    if policy.played_norms:
        plays, model, notes = play_agents(designs, asking, run.fields.get("model"))
        run.fields |= {"model": model, "notes": [*run.fields.get("notes", []), *notes]}
    if run.fields:
        run.fields |= {"seed": options.method.seed, "budget": asking.budget}
    run.findings |= {design.norm.name: design.findings(plays.get(design.norm.name)) for design in designs}
    findings = [finding for name in policy.norms for finding in run.findings[name]]
    digest, (verdict, passed) = hashlib.sha256(policy.text.encode()).hexdigest(), overall(findings)
    libraries = {name: _version(name) for name in ("voirdire", "clingo", "numpy")}
    record = AuditRecord(
        verdict=verdict,
        passed=passed,
        findings=findings,
        policy=PolicySource(
            name=policy.name,
            path=policy.path,
            sha256=digest,
            text=policy.text,
            files=dict(policy.files),
            about=policy.about,
        ),
        designs=[design.source(plays.get(design.norm.name)) for design in designs],
        warnings=sorted(
            {*guesses(policy), *run.warnings, *(warning for design in designs for warning in design.warnings)}
        ),
        versions={"python": platform.python_version(), **libraries},
        date=now(),
        defences=list(options.defences),
        **run.fields,
    )
    record = with_lines(record, run.transcript.lines) if run.transcript else record
    return Hearing(record, policy, run.transcript).record() if run.pleas else record, run.whole or run.transcript


class _Run:
    def __init__(self, policy: Policy, pleas: Sequence[Plea]) -> None:
        self.policy, self.pleas = policy, pleas
        self.findings: dict[str, list[Finding]] = {}
        self.warnings: list[Diagnostic] = []
        self.transcript: Transcript | None = None
        self.whole: LaterTranscript | None = None
        """Where rows were counted, what gives the transcript that can be saved."""
        self.fields: dict[str, Any] = {}
        """Those of the record that say what was audited."""

    def hear(self, options: Options) -> None:
        """Ask about and judge the norms that are about a table."""
        options.check()
        if options.asking.model is not None and options.asking.journal is not None:
            require_writable(Path(options.asking.journal))
        asking = options.asking
        named = [*(options.label or ()), *options.method.redacted, *(asking.features or ()), *asking.withhold]
        options = replace(options, sources=replace(options.sources, named=named))
        self.hear_on(tables := read_what_is_needed(self.policy, options), options)
        if tables.table.counts is not None:
            again = replace(options, sources=options.sources.anchored(), asking=Asking())
            self.whole = partial(_with_every_row, self.policy, again, tables.whole, tables.sources, dict(self.findings))

    def hear_on(self, tables: Tables, options: Options) -> None:
        policy, sources, method = self.policy, options.sources, options.method
        table, redacted = tables.table, method.redacted
        label = label_column(table.names) if options.label is None else tuple(options.label)
        require_columns(label, table.names, "--label", table.name)
        if sources.output_column in redacted:
            raise usage("--redact", "the answers are the evidence, so only input columns can be redacted")
        require_columns(redacted, table.names, "--redact", table.name)
        if sources.list_by is not None and (fields := policy.answer_fields() & set(redacted)):
            raise usage("--redact", f"`{min(fields)}` is read as a part of the answers, so it cannot be redacted")
        unasked = Facts.unasked(policy, Inputs(table), tables.items, method.seams.describe)
        warnings = check_inputs(unasked, sources.output_column)
        if len(policy.demands) > 1:
            warnings += [replace(found, severity="warning") for found in find_contradictions(policy)]
        check_columns(self.pleas, unasked, sources.output_column, redacted)
        alternatives, their_answers = ask_alternatives(unasked, options.asking)
        aliases = redacting.aliases(policy, unasked.inputs, redacted)

        asked = question(unasked, tables, options.asking, replace(method, label=label, aliases=aliases))
        groups = () if method.seams.describe else sorted({norm.group for norm in policy.norms.values() if norm.group})
        warnings += check_answers(asked.rows, groups, asked.method)

        hearings = {}
        for done, (name, facts) in enumerate(asked.facts.items()):
            if options.asking.progress:
                options.asking.progress("Judging", done, len(asked.facts))
            norm = policy.norms[name]
            finding, hearings[name] = judge(norm, redacting.for_the_record(norm, facts, asked.method), asked.method)
            self.findings[name] = [finding]
        self.warnings = redacting.without_hints(warnings) if redacted else warnings
        self.transcript = Transcript(asked.method, hearings, their_answers, tables.lines)
        self.fields = {
            **{role: redacting.without_notes(each) if redacted else each for role, each in tables.sources.items()},
            "model": asked.model,
            "alternatives": alternatives,
            "repeats": asked.repeats,
            "notes": list(asked.notes),
            "output_column": sources.output_column,
            "list_by": sources.list_by,
            "rank_by": sources.rank_by,
            "sheet": sources.sheet,
            "redacted": list(redacted),
            "seams": method.seams.replaced,
        }


def _with_every_row(
    policy: Policy,
    options: Options,
    tables: Tables | None,
    counted: Mapping[str, DataSource],
    findings: Mapping[str, list[Finding]],
) -> Transcript | None:
    """Hear again an audit whose rows were counted. Without `tables`, they are read again."""
    run = _Run(policy, ())
    with cells_withheld(policy, options.method.redacted, sent=False):
        tables = tables or read_tables(policy, options.sources)
        for source in (source for role, source in counted.items() if tables.sources[role].sha256 != source.sha256):
            message, hint = "this has changed since its rows were counted", "audit it again"
            raise InputError(Place(source.name).error("changed-file", message, hint))
        run.hear_on(tables, options)
    if run.findings != findings:
        message = "with every row the findings are worded otherwise, so this audit would not replay"
        raise usage(counted["data"].name, message, "audit it with keep_rows=True, and without a scheduler")
    return run.transcript


def judge(norm: Norm[Any], facts: Facts, method: Method) -> tuple[Finding, Minutes]:
    """Derive a norm's finding from what was answered. An audit and its replay both come through here."""
    kind, spec = open_norm(norm, facts, method), norm.spec
    try:
        outcome = kind.judge()
        details = outcome.details | {"moves": kind.examples.excerpt(outcome.details.get("witnesses", ()))}
        outcome = replace(outcome, doubts=[*outcome.doubts, *kind.doubts(outcome)], details=details)
        if norm.proves:
            from voirdire.norms.proving.judging import with_proof

            outcome = with_proof(kind, outcome)
    except Unsettled as why:
        raise InputError(norm.place.error("limit", f"`{norm.name}` cannot be judged: {why}")) from None
    (statement, legend), head = kind.explain(), norm.head.in_words() if norm.head else ""
    heading = Heading(
        norm=norm.name,
        kind=spec.kind,
        legend=legend.model_copy(update={"head": head, "meanings": meanings(norm, facts.policy)}),
        statement=statement,
        description=spec.description,
        source=spec.source,
        line=norm.place.line,
        columns=kind.examples.columns,
        admits=spec.admits,
    )
    leniency = Leniency(accept=spec.accept, despite=spec.despite, gate=spec.gate, protocol=method.seams.acceptance)
    finding = conclude(heading, outcome, leniency)
    dialogues = tuple(kind.topics.dialogues.values()) if kind.topics else ()
    return finding, Minutes(
        kind.facts, dialogues, facts.answer_of[:0] if outcome.breaches is None else outcome.breaches
    )
