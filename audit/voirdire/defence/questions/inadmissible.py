"""Does the norm admit such a plea, and is it the kind of answer that fits its target?"""

from voirdire.defence.evidence import Answer, Evidence
from voirdire.defence.pleas import Plea
from voirdire.wording import series


def inadmissible(plea: Plea, evidence: Evidence) -> Answer | None:
    finding, admits = evidence.finding, evidence.norm.spec.admits
    if plea.scheme not in admits:
        admitted = f"only {series(admits)}" if admits else "no plea"
        return Answer(True, f"The policy admits {admitted} against this norm, and so no {plea.scheme}.")
    if plea.replies_to is not None:
        if plea.scheme != "waiver" or not plea.spec.against.endswith(".alternative"):
            return Answer(True, "Only an alternative can be answered, and only by a waiver.")
    elif plea.scheme == "explanation":
        if evidence.gap is None:
            return Answer(True, "An explanation answers a gap between groups' rates or means, and this is none.")
    elif finding.verdict == "undecided":
        return Answer(True, f"No failure was found, so there is none for the {plea.scheme} to cover.")
    elif plea.scheme == "exception" and (evidence.minutes is None or not len(evidence.minutes.breaches)):
        return Answer(True, "An exception answers inputs that are in breach, and this finding is not about those.")
    return None
