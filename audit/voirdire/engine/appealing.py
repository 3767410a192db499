"""Hear an appeal, and check that a saved one changed only what an appeal may."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from voirdire.defence import Hearing
from voirdire.dialogue.transcript import Transcript
from voirdire.engine.options import usage
from voirdire.norms import parse_policy
from voirdire.policy import Policy
from voirdire.record import AuditRecord, DefenceSource


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def policy_of(record: AuditRecord) -> Policy:
    if record.policy is None:
        hint = "name the design in a policy, under `verify:`, and say there which pleas it `admits`"
        raise usage("appeal", "this audit has no policy, and so admits no plea", hint)
    return parse_policy(record.policy.text, record.policy.path, record.policy.files)


def hear_appeal(
    old: AuditRecord, transcript: Transcript | None, rounds: Sequence[DefenceSource], digest: str
) -> AuditRecord:
    if not rounds:
        raise usage("--defence", "an appeal needs a defence")
    new = old.model_copy(update={"defences": [*old.defences, *rounds], "appeal_of": digest, "date": now()})
    return Hearing(new, policy_of(old), transcript).record()


def forbidden_changes(old: AuditRecord, new: AuditRecord) -> Iterator[str]:
    free = ("defences", "appeal_of", "date", "passed", "findings")
    yield from (f"`{name}`" for name, value in old if name not in free and value != getattr(new, name))
    if [each.undefended() for each in old.findings] != [each.undefended() for each in new.findings]:
        yield "a finding"
    if new.defences[: len(old.defences)] != old.defences:
        yield "an earlier round's defence"
    if (new.date or "") < (old.date or ""):
        yield "the date to an earlier one"
