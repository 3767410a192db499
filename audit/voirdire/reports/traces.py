"""A trace as plain lines. The caller escapes them for its own medium."""

from voirdire.record import Step, Trace


def trace_lines(trace: Trace, most: int | None = None) -> list[str]:
    """Tell a trace, with steps numbered from 0. Past `most` steps, the middle is left out."""
    lines = [f"{trace.kind.capitalize()}: {trace.summary}"]
    steps = len(trace.steps)
    skipped = range(0) if most is None or steps <= most else range(most // 2, steps - (most - most // 2))
    for number, step in enumerate(trace.steps):
        if number not in skipped:
            lines += [f"  {line}" for line in step_lines(number, step)]
        elif number == skipped.start:
            lines.append(f"  ... steps {skipped.start} to {skipped.stop - 1}, which --format json lists")
    if trace.loop is not None:
        first, last = trace.loop + 1, steps - 1
        repeated = f"step {last} repeats" if first == last else f"steps {first} to {last} repeat"
        lines.append(f"  This is the state of step {trace.loop} again, and {repeated} for ever.")
    return lines


def step_lines(number: int, step: Step) -> list[str]:
    label = f"{number}. "
    time = "" if step.time is None else f"At time {step.time}: "
    return [label + time + step.text, *([" " * len(label) + step.note] if step.note else [])]
