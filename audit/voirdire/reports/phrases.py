"""The sentences that every format shares."""

from collections import Counter

from voirdire.record import WORST_FIRST, AuditRecord, Case, Finding, TopicReport
from voirdire.wording import count, series, show

BELIEFS = {
    "strong": "every consistent reading of every topic holds every descriptor",
    "credulous": "in every topic, each descriptor holds in some consistent reading",
    "disbelief": "every topic has a descriptor that no consistent reading holds",
    "mixed": "the topics differ in status, or the policy contradicts itself on them",
}


def outcome(record: AuditRecord) -> str:
    """Say whether the audit passed, and on how many norms."""
    tally = Counter(finding.verdict for finding in record.findings)
    parts = series(f"{tally[verdict]:,} {verdict}" for verdict in WORST_FIRST if tally[verdict])
    lenient = sum(finding.accepted and finding.verdict != "upheld" for finding in record.findings)
    accepted = f" ({lenient:,} accepted)" if lenient else ""
    result = "passed" if record.passed else "did not pass"
    return f"The audit {result}: of {count(len(record.findings), 'norm')}, {parts}{accepted}."


def worst_first(record: AuditRecord) -> list[Finding]:
    return sorted(record.findings, key=lambda finding: (finding.accepted, WORST_FIRST.index(finding.verdict)))


def topic_name(topic: TopicReport) -> str:
    return ", ".join(topic.terms) or "all inputs"


def answer_in_words(case: Case) -> str:
    """Say what the model answered, by the items' names where there are any."""
    measures = [f"{name} = {show(value)}" for name, value in case.measures.items()]
    if case.items:
        more = len(case.items) - 3
        listed = "; ".join(case.items[:3]) + (f"; and {more} more" if more > 0 else "")
    else:
        listed = show(case.answer)
    return f"{listed} ({series(measures)})" if measures else listed


def provenance(record: AuditRecord) -> list[str]:
    lines = []
    if record.data is not None:
        lines.append(f"Data: {record.data.name}, {count(record.data.rows, 'row')}.")
    if record.model is not None:
        queries = count(record.model.queries, "query", "queries")
        budget = "" if record.budget is None else f" of a budget of {record.budget:,}"
        lines.append(f"Model: {record.model.name}, {queries}{budget}, seed {record.seed}.")
    elif record.output_column is not None:
        lines.append(f"Answers: the column {record.output_column}.")
    if record.evidence is not None:
        lines.append(f"Witness: {record.evidence.name}, {count(record.evidence.rows, 'row')}.")
    for source in (record.data, record.items, record.evidence):
        lines += [f"{source.name}: {note}" for note in source.notes] if source else []
    if record.seams:
        lines.append(f"Replaced from Python: {series(record.seams)}.")
    return lines
