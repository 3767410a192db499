"""What an audit did, and what it leaves open, in words for a reader who does not program."""

from collections.abc import Iterator

from voirdire.record import AuditRecord, Finding
from voirdire.wording import count

VERDICTS = {
    "violated": "A failure was found, and it stands however the evidence is read.",
    "contested": "There are breaches, but the model contradicts each of them on a similar input.",
    "undecided": "The evidence is not enough to say. This is not a pass.",
    "upheld": "The norm was tested, and it held.",
}

_METHODS = {
    "rule": "For a rule, each input that it covers is put to the model, and the answer is compared with what the rule "
    "requires. Under a tolerance, the share of breaches has an exact 95% (Clopper-Pearson) interval, which must lie "
    "wholly on one side of the tolerance.",
    "consistent": "For consistency, the answers to inputs that the policy calls similar are compared with each other.",
    "invariant": "For invariance, the model is asked about each input and about copies of it that differ only in ways "
    "that must not matter.",
    "monotone": "For monotonicity, the model is asked about each input and about copies of it with one figure moved "
    "in a direction that must not hurt.",
    "parity": "For parity, each group's rate is compared with a reference group's, on real rows only. Unless the "
    "policy asks for exact fractions, a group passes or fails only when chance is ruled out.",
    "permissible": "For permissibility, the action that the model chooses is judged by the policy's ethical principle.",
    "verify": "For a design, each property is checked against the runs that the design allows, not a sample of them.",
}

_GAPS = {
    "unknown": "{} had an unknown value or answer",
    "unasked": "{} went unasked",
    "incomparable": "{} could be compared with no other",
    "excused": "{} broke the rule under one of its exceptions",
}


def methods(record: AuditRecord) -> list[str]:
    kinds = {finding.kind for finding in record.findings}
    return [words for kind, words in _METHODS.items() if kind in kinds]


def limits(record: AuditRecord) -> Iterator[str]:
    if record.policy is not None:
        yield "Only the norms in this policy were tested. A pass does not show that the model is fair or lawful."
    if record.data is not None:
        yield "The verdicts are about these inputs. Other inputs, or a retrained model, may get other verdicts."
    if record.output_column is not None:
        yield "The answers were read from the data. No model was questioned, so nothing shows where they came from."
    elif record.model is not None and record.model.sha256 is None:
        yield "The model could not be fingerprinted, so this report cannot show which version of it answered."
    if record.designs:
        yield "A verified property is about the design as written, not about a system that was built from it."
    if record.seams:
        yield "The auditor replaced parts of the standard method with their own code."


def untested(record: AuditRecord) -> Iterator[str]:
    """List the gaps that the record shows."""
    if record.model is not None and record.budget is not None and record.model.queries >= record.budget:
        yield f"The budget of {count(record.budget, 'query', 'queries')} was spent."
    if record.model is not None and not (record.repeats and record.repeats.asked):
        yield "No input was asked about twice, so it is not known whether the model stands by its answers."
    for finding in record.findings:
        if finding.verdict == "undecided":
            yield f"{finding.norm} is undecided. {finding.summary}"
        if gaps := list(_gaps(finding)):
            yield f"{finding.norm}: {'; '.join(gaps)}."


def _gaps(finding: Finding) -> Iterator[str]:
    counts = {name: number for name, number in finding.counts.items() if isinstance(number, int)}
    for name, words in _GAPS.items():
        if counts.get(name):
            yield words.format(count(counts[name], "input"))
    if "tested" in counts and (rest := counts.get("inputs", 0) - counts["tested"]) > 0:
        yield f"{count(rest, 'input')} had no changed copy to be compared with"
    if counts.get("unrealistic"):
        yield f"{count(counts['unrealistic'], 'changed copy was', 'changed copies were')} unrealistic, and not asked"
    if unjudged := sum(group.verdict is None for group in finding.groups):
        yield f"{count(unjudged, 'group was', 'groups were')} listed and not judged"
