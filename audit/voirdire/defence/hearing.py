"""Hear a record's defence. An audit, an appeal and a replay all come through here."""

from collections.abc import Iterator

from voirdire.defence.evidence import Evidence
from voirdire.defence.exchange import INVESTIGATOR, Said, as_moves, decide
from voirdire.defence.pleas import Plea, check_columns, read_pleas
from voirdire.defence.questions import examine
from voirdire.dialogue.seams import Method
from voirdire.dialogue.transcript import Transcript
from voirdire.errors import InputError, suggest
from voirdire.policy import Policy
from voirdire.record import AuditRecord, Finding
from voirdire.verdicts import after_pleas, overall


class Hearing:
    def __init__(self, record: AuditRecord, policy: Policy, transcript: Transcript | None) -> None:
        self._record, self._policy, self._transcript = record, policy, transcript
        self._ever = read_pleas(record.defences, policy)
        # A plea of a later round replaces an earlier one of its name.
        self._pleas = list({plea.name: plea for plea in self._ever}.values())
        claims = [name for finding in record.findings for name in (finding.norm, finding.part_of) if name]
        for plea in self._pleas:
            if plea.replies_to is None and plea.spec.against not in claims:
                message = f"the audit has no finding `{plea.spec.against}`"
                raise InputError(plea.place.error("unknown-target", message, suggest(plea.spec.against, claims)))
        if transcript is not None:
            facts = next(iter(transcript.hearings.values())).facts
            check_columns(self._pleas, facts, record.output_column, record.redacted)

    def record(self) -> AuditRecord:
        findings = [self.finding(finding) for finding in self._record.findings]
        return self._record.model_copy(update={"findings": findings, "passed": overall(findings)[1]})

    def finding(self, finding: Finding) -> Finding:
        finding, transcript = finding.undefended(), self._transcript
        ever = [plea for plea in self._ever if plea.spec.against in (finding.norm, finding.part_of)]
        if finding.accepted or not (pleas := [plea for plea in self._pleas if plea in ever]):
            return finding
        minutes = transcript.hearings.get(finding.norm) if transcript else None
        method, others = (transcript.method, transcript.alternatives) if transcript else (Method(), {})
        evidence = Evidence(self._record, self._policy, finding, minutes, method, others, ever)
        said = [Said(finding.norm, INVESTIGATOR, "claim", "claim", None, finding.summary)]
        for plea in pleas:
            said += self._argue(plea, finding.norm, evidence)
            for reply in (each for each in self._pleas if each.replies_to == plea.name):
                moot = all(each.id != reply.spec.against for each in said)
                said += self._argue(reply, reply.spec.against, evidence, moot=moot)
        exchange, standing = decide(said)
        pleaded = {"standing": standing, "exchange": exchange, "pleading": as_moves(exchange)}
        return after_pleas(finding.model_copy(update=pleaded | {"alternatives": evidence.candidates}))

    def _argue(self, plea: Plea, against: str, evidence: Evidence, *, moot: bool = False) -> Iterator[Said]:
        answers = {} if moot else dict(examine(plea, evidence))
        checks = [answer.text for answer in answers.values() if not answer.rebuts]
        checks += [f"It answers {against}, which was not raised."] if moot else []
        role = "plea" if plea.replies_to is None else "reply"
        yield Said(plea.name, plea.by, role, plea.scheme, against, plea.in_words(), checks)
        for code, answer in answers.items():
            if answer.rebuts:
                yield Said(f"{plea.name}.{code}", INVESTIGATOR, "rebuttal", code, plea.name, answer.text)
