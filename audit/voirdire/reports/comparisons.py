"""A replay and a comparison, as plain lines."""

from collections.abc import Iterator

from voirdire.record.comparisons import Comparison, Replay
from voirdire.wording import count, visible


def replay_text(replay: Replay) -> str:
    derived = count(len(replay.rederived), "finding")
    listed = count(len(replay.mismatches), "mismatch is", "mismatches are")
    headline = {
        0: f"CONFIRMED  Every file is intact, and {derived} came out as saved when derived again.",
        1: f"MISMATCH  This audit does not stand as saved: {listed} listed.",
        3: f"INCOMPLETE  Nothing is wrong, but only {derived} could be derived again.",
    }[replay.exit_status]
    lines = [headline, *(line for mismatch in replay.mismatches for line in mismatch.lines())]
    lines += [*(f"Not derived again: {reason}" for reason in replay.unverified), *replay.notes]
    return "".join(f"{visible(line)}\n" for line in lines)


def comparison_text(comparison: Comparison) -> str:
    return "".join(f"{visible(line)}\n" for line in _comparison(comparison))


def _comparison(comparison: Comparison) -> Iterator[str]:
    worse = sum(change.regression is not None for change in comparison.norms)
    yield f"REGRESSION  {count(worse, 'norm')} got worse." if worse else "NO REGRESSION  No norm got worse."
    yield from comparison.notes
    for change in sorted(comparison.norms, key=lambda change: change.regression is None):
        tally = f"{change.new:,} new, {change.fixed:,} fixed, {change.unchanged:,} unchanged"
        tally += f", {change.untested:,} not tested again" if change.untested else ""
        verdicts = f"{change.before or 'absent'} -> {change.after or 'absent'}"
        yield f"{change.norm}: {verdicts}" + (f"; breaches: {tally}" if change.after else "")
        if change.regression:
            yield f"  A regression: {change.regression}."
        yield from (f"  new: {example}" for example in change.examples)
