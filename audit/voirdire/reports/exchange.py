"""The exchange on a finding, in words that a lawyer can follow."""

from voirdire.record import Argument, Finding
from voirdire.wording import series

_FATES = {"accepted": "stands", "defeated": "falls", "undecided": "is open"}


def admitted(finding: Finding) -> str:
    """Say which pleas could answer a failure. A design that was verified with no policy has no norm to admit any."""
    of_a_norm = finding.legend.failure != "property" or finding.part_of is not None
    if finding.verdict not in ("violated", "contested") or finding.accepted or not of_a_norm:
        return ""
    return f"Pleas that the norm admits: {series(finding.admits) or 'none'}."


def heading(argument: Argument) -> str:
    name = "" if argument.role == "claim" else f" {argument.id}"
    return f"{argument.role.capitalize()}{name} ({argument.by})"


def fate(argument: Argument) -> str:
    return _FATES[argument.status]


def depths(finding: Finding) -> list[int]:
    """Return how many attacks lie between each argument and the claim. An idle reply is set where a reply would be."""
    found: dict[str, int] = {}
    for argument in finding.exchange:
        found[argument.id] = found[argument.attacks[0]] + 1 if argument.attacks else 3 * (argument.role != "claim")
    return list(found.values())


def conclusion(finding: Finding) -> str:
    pleas = [each for each in finding.exchange if each.role == "plea"]
    if not finding.excused:
        return f"No plea stands, so the finding does: it is {finding.verdict}."
    standing = [each.id for each in pleas if each.status == "accepted"]
    told = f"The plea {standing[0]} stands" if len(standing) == 1 else f"The pleas {series(standing)} stand"
    return f"{told}. The finding is still {finding.verdict}, but it is {finding.standing}, and does not fail the audit."


def reasons(finding: Finding) -> list[str]:
    """Return the owner's arguments that stand."""
    owners = (each for each in finding.exchange if each.role in ("plea", "reply") and each.status == "accepted")
    return [f"{heading(each)}: {each.text}" for each in owners if each.attacks] if finding.excused else []
