"""Is a waiver still in force, and is the failure no larger than the one that it accepts?"""

from voirdire.defence.evidence import Answer, Evidence
from voirdire.defence.pleas import Plea
from voirdire.wording import count


def expired(plea: Plea, evidence: Evidence) -> Answer:
    assert plea.spec.waiver is not None
    until, today = plea.spec.waiver.until, evidence.record.date[:10]
    if today > until:
        return Answer(True, f"The waiver ended on {until}, and this hearing is of {today}.")
    return Answer(False, f"It is in force on {today}.")


def exceeded(plea: Plea, evidence: Evidence) -> Answer | None:
    assert plea.spec.waiver is not None
    if (most := plea.spec.waiver.at_most) is None:
        return None
    if evidence.minutes is None:
        # Each property of a design that fails is one breach.
        covered = (each for each in evidence.record.findings if plea.spec.against in (each.norm, each.part_of))
        breaches = sum(each.verdict == "violated" for each in covered)
    else:
        breaches = int(evidence.finding.counts.get("breaches", 1))
    unit = ("failing group",) if evidence.finding.legend.failure == "group" else ("breach", "breaches")
    told = f"The finding has {count(breaches, *unit)}, and the waiver covers at most {most:,}."
    if breaches <= most:
        evidence.require_whole()
    return Answer(breaches > most, told)
