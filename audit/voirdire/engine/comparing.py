"""Compare two audits: which breaches are new, fixed or unchanged, and whether anything got worse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from voirdire.dialogue.examples import Examples
from voirdire.dialogue.inputs import Inputs, Origin
from voirdire.dialogue.transcript import Minutes, Transcript
from voirdire.norms.shared.grouping import in_words
from voirdire.policy import vectors as v
from voirdire.policy.columns import cell_text
from voirdire.record import WORST_FIRST, AuditRecord, Finding, Group, Measure
from voirdire.record.comparisons import Comparison, NormChange
from voirdire.wording import count

_EXAMPLES = 5


@dataclass(frozen=True, slots=True)
class Side:
    record: AuditRecord
    transcript: Transcript | None

    def minutes(self, norm: str) -> Minutes | None:
        return self.transcript.hearings.get(norm) if self.transcript else None


def compare(old: Side, new: Side) -> Comparison:
    before, after = ({finding.norm: finding for finding in side.record.findings} for side in (old, new))
    changes = []
    # A pseudonym follows the order of the rows, so it means the same in two audits only if their data is the same.
    hashes = {side.record.data.sha256 if side.record.data else None for side in (old, new)}
    unmatched = {*old.record.redacted, *new.record.redacted} if len(hashes) > 1 else set()
    for name in {**after, **before}:
        a, b = before.get(name), after.get(name)
        if b is None:
            changes.append(NormChange(norm=name, before=a.verdict if a else None, after=None))
            continue
        # Under a tolerance or across groups, a norm can fail in a new group with no new breach.
        by_group = _by_group(a, b, unmatched)
        tally = by_group if b.legend.failure == "group" else _by_input(name, old, new, b, bool(unmatched))
        worse = _regression(a, b, tally, by_group)
        changes.append(
            NormChange(norm=name, before=a.verdict if a else None, after=b.verdict, regression=worse, **tally)
        )
    notes = (
        ["The data differs, so a breach that only a redacted column tells apart counts as new."] if unmatched else []
    )
    for role in ("policy", "data"):
        sources = [getattr(side.record, role) for side in (old, new)]
        if None not in sources and sources[0].sha256 != sources[1].sha256:
            notes.append(f"The {role} differs between the two audits.")
    untested = [name for name, finding in after.items() if finding.verdict == "undecided" and not finding.complete]
    regressed = any(change.regression for change in changes)
    return Comparison(regressed=regressed, norms=changes, notes=notes, untested=untested)


def _regression(a: Finding | None, b: Finding, tally: dict[str, Any], by_group: dict[str, Any]) -> str | None:
    if not b.blocks:
        return None
    if a is None or a.accepted:
        return f"it is {b.verdict}, and {'is new' if a is None else 'passed before'}"
    if tally.get("new"):
        return f"it has {count(tally['new'], 'new breach', 'new breaches')}"
    if by_group["new"]:
        return f"it fails in {count(by_group['new'], 'new group')}"
    if WORST_FIRST.index(b.verdict) < WORST_FIRST.index(a.verdict):
        return f"it went from {a.verdict} to {b.verdict}"
    if b.statement != a.statement and b.legend.failure == "property":
        return "it is another property than before, and does not hold"
    # A model that stops answering has fixed nothing.
    if not b.complete and (a.complete or int(b.counts.get("unknown", 0)) > int(a.counts.get("unknown", 0))):
        return "more of it is untested than before"
    if tally.get("untested") and int(b.counts.get("inputs", 0)) < int(a.counts.get("inputs", 0)):
        return "inputs that were in breach are missing from the data"
    earlier, groups = {_key(measure): measure.value for measure in a.measures}, _groups(b)
    for measure in b.measures:
        name, was, now = _key(measure)[1], earlier.get(_key(measure)), measure.value
        failing = groups[name].verdict == "violated" if name in groups else not groups
        if (
            b.legend.failure == "group"
            and failing
            and measure.bound is not None
            and was is not None
            and now is not None
        ):
            falls = measure.better == "higher"
            if (was - now if falls else now - was) > 1e-9:
                what = measure.name.replace("_", " ") + (name and f" for {name}")
                return f"the {what} {'fell' if falls else 'rose'} from {was:.3f} to {now:.3f}"
    return None


def _key(measure: Measure) -> tuple[str, str]:
    return measure.name, in_words(measure.group | measure.stratum)


def _groups(finding: Finding | None) -> dict[str, Group]:
    return {in_words(group.group | group.stratum): group for group in finding.groups} if finding else {}


def _by_group(a: Finding | None, b: Finding, unmatched: set[str]) -> dict[str, Any]:
    later = _groups(b)
    was, now = (
        [name for name, group in groups.items() if group.verdict == "violated"] for groups in (_groups(a), later)
    )
    known = {name for name, group in later.items() if unmatched.isdisjoint(group.group | group.stratum)}
    new, gone = sorted(set(now) - (set(was) & known)), set(was) - (set(now) & known)
    fixed = sum(b.accepted or (name in known and later[name].verdict == "upheld") for name in gone)
    return {
        "new": len(new),
        "unchanged": len(now) - len(new),
        "fixed": fixed,
        "untested": len(gone) - fixed,
        "examples": new[:_EXAMPLES],
    }


def _by_input(norm: str, old: Side, new: Side, finding: Finding, unique_only: bool) -> dict[str, Any]:
    a, b = old.minutes(norm), new.minutes(norm)
    if b is None or new.transcript is None:
        return {}
    hidden = {*old.record.redacted, *new.record.redacted}
    names = [
        name
        for name in b.facts.inputs.table.names
        if name not in hidden and (a is None or name in a.facts.inputs.table.names)
    ]
    keys = _identities(b.facts.inputs, names, 2**40 * unique_only)
    was = keys[:0] if a is None else _identities(a.facts.inputs, names)[a.breaches]
    fresh = b.breaches[~np.isin(keys[b.breaches], was)]
    gone = was[~np.isin(was, keys[b.breaches])]
    fixed = int(np.isin(gone, keys[~b.facts.unanswered]).sum()) if finding.complete or finding.accepted else 0
    examples = Examples(b.facts, new.transcript.method.label)
    names = [examples.name(index) for index in fresh[:_EXAMPLES].tolist()]
    return {
        "new": len(fresh),
        "unchanged": len(b.breaches) - len(fresh),
        "fixed": fixed,
        "untested": len(gone) - fixed,
        "examples": names,
    }


def _identities(inputs: Inputs, names: Sequence[str], offset: int = 0) -> Any:
    """Identify each input by its cells, so that rows may be reordered, and equal ones by their order.

    An `offset` moves the inputs that look alike, so that they match none of another audit's.
    """
    total = np.zeros(inputs.size, dtype=np.uint64)
    for name in sorted(names):
        codes, values = v.value_codes(inputs.column(name))
        texts = np.array([*(repr((name, cell_text(value))) for value in values.to_pylist()), ""], dtype=object)
        total += pd.util.hash_array(texts, categorize=False)[codes]
    total += np.uint64(offset) * (
        pd.Series(total).duplicated(keep=False).to_numpy() & (inputs.origin == Origin.SUPPLIED)
    )
    return total + pd.Series(total).groupby(total).cumcount().to_numpy().astype(np.uint64)
