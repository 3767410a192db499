"""Bring a record of an earlier version to the current one, a step at a time. Saved files are never rewritten.

A step takes the fields of `record.json` in one version, and returns them in the next. It knows the kinds of norm and
the wording of its own version, which will never change again.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from voirdire.record.findings import Finding, Legend
from voirdire.record.measures import Coverage, Measure, breach_share, rate_and_ratio

Fields = dict[str, Any]

_RULED = "A share of breaches has an exact 95% (Clopper-Pearson) interval."
_LEGENDS_1 = {
    "rule": Legend(failure="input", method=f"For a rule, each answer is compared with what it requires. {_RULED}"),
    "permissible": Legend(failure="input", method="Each chosen action is judged by the policy's ethical principle."),
    "consistent": Legend(failure="pair", method="The answers to similar inputs are compared with each other."),
    "invariant": Legend(failure="copy", method="Each input is compared with copies that must get the same answer."),
    "monotone": Legend(failure="step", method="Each input is compared with copies that must do at least as well."),
    "parity": Legend(failure="group", method="Groups' rates are compared by their exact (Clopper-Pearson) intervals."),
    "verify": Legend(failure="property", method="Each property is checked against the runs that the design allows."),
}


def _from_1(record: Fields) -> Fields:
    findings = [Finding.model_validate(fields) for fields in record["findings"]]
    return record | {"findings": [finding.model_copy(update=_gains(finding, record)) for finding in findings]}


def _gains(finding: Finding, record: Fields) -> Fields:
    coverage, designs = _coverage(finding), record.get("designs", [])
    gains = {"legend": _LEGENDS_1[finding.kind], "coverage": coverage, "measures": list(_measures(finding, coverage))}
    if finding.kind != "verify":
        return gains
    norms = [design["norm"] for design in designs if design["norm"] and finding.norm.startswith(f"{design['norm']}: ")]
    statement = re.sub(r"\s", "", finding.statement)
    paths = [
        file["name"]
        for design in designs
        for file in design["files"]
        if len(design["files"]) > 1
        and statement
        and statement in re.sub(r"\s", "", "".join(file["text"].split("\n")[finding.line - 1 :]))
    ]
    return gains | ({"part_of": max(norms, key=len)} if norms else {"path": paths[0] if paths else None})


def _supplied_breaches(counts: Fields) -> int:
    return int(counts["breaches"] - sum(number for name, number in counts.items() if name.endswith("_breaches")))


def _coverage(finding: Finding) -> Coverage:
    counts: Fields = finding.counts
    match _LEGENDS_1[finding.kind].failure:
        case "property":
            return Coverage(tested=int(finding.complete), of=1)
        case "input":
            tested = counts["conforming"] + _supplied_breaches(counts)
        case "pair":
            # Version 1 did not count the rows that had a partner, so this is the most that can have had one.
            tested = max(counts["inputs"] - counts["unknown"] - counts["incomparable"], counts["breaches"])
        case "group":
            width = max((len(group.group) for group in finding.groups), default=0)
            tested = sum(group.size for group in finding.groups if group.verdict and len(group.group) == width)
        case _:
            tested = counts["tested"]
    return Coverage(tested=tested, of=counts["inputs"])


def _measures(finding: Finding, coverage: Coverage) -> Iterator[Measure]:
    if finding.kind == "parity":
        adverse = re.match(r"the rate of \S+ \(a harm\)", finding.statement) is not None
        for group in finding.groups:
            yield from rate_and_ratio(group, finding.threshold, adverse=adverse)
    elif finding.kind != "verify":
        tolerance = None if finding.groups else finding.threshold
        yield breach_share(_supplied_breaches(finding.counts), coverage.tested, finding.interval, tolerance)
        for group in finding.groups:
            breaches = _supplied_breaches(group.counts)
            tested = breaches + group.counts["conforming"]
            yield breach_share(breaches, tested, group.interval, finding.threshold, group.group)


_STEPS: dict[int, Callable[[Fields], Fields]] = {1: _from_1}


def migrate(record: Fields) -> Fields:
    """Raises ValueError if the fields are not those of a record of their version."""
    while isinstance(version := record.get("version"), int) and version in _STEPS:
        try:
            record = {"judged_by": version} | _STEPS[version](record) | {"version": version + 1}
        except (KeyError, TypeError) as error:
            raise ValueError(f"it is not as version {version} wrote it ({error!r})") from None
    return record
