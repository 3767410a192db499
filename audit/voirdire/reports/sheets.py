"""A finding's tables as plain cells, which each format escapes and lays out in its own way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from voirdire.record import WORST_FIRST, Finding, Group, Interval
from voirdire.reports.phrases import topic_name
from voirdire.wording import percent, series, show

_MOST_DESCRIPTORS = 8


@dataclass(frozen=True, slots=True)
class Sheet:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: range
    """The columns that hold numbers."""
    caption: str = ""
    optional: range = range(0)
    """The columns to drop where there is no room for them."""
    footnotes: Sequence[str] = ()

    def narrowed(self) -> "Sheet":
        headings, *rows = (
            [cell for column, cell in enumerate(row) if column not in self.optional]
            for row in (self.headings, *self.rows)
        )
        figures = range(self.figures.start, self.figures.stop - len(self.optional))
        return replace(self, headings=headings, rows=rows, figures=figures, optional=range(0))


def group_tables(finding: Finding, most: int) -> tuple[list[list[Group]], int]:
    """Return the groups that are compared with each other, table by table, and how many were left out.

    Past `most` groups the worst are kept, each with the reference that its ratio is to.
    """
    groups = finding.groups
    keys = [(tuple(group.group), repr(group.stratum)) for group in groups]
    references = {keys[position]: position for position, group in enumerate(groups) if group.reference}
    kept: set[int] = set()
    for position in sorted(range(len(groups)), key=lambda position: _gravity(groups[position])):
        if len(kept) >= most:
            break
        kept |= {position, references.get(keys[position], position)}
    tables: dict[object, list[Group]] = {}
    for position in sorted(kept):
        tables.setdefault(keys[position], []).append(groups[position])
    return list(tables.values()), len(groups) - len(kept)


def _gravity(group: Group) -> tuple[int, float, float]:
    rank = len(WORST_FIRST) if group.verdict is None else WORST_FIRST.index(group.verdict)
    return rank, float("inf") if group.ratio is None else group.ratio, -group.size


def group_name(group: Group) -> str:
    return ", ".join(show(value, 60) for value in group.group.values())


def group_sheet(finding: Finding, groups: Sequence[Group]) -> Sheet:
    columns = ", ".join(groups[0].group)
    caption = f"Where {_label(groups[0].stratum)}" if groups[0].stratum else ""
    if finding.kind == "parity":
        notes = list(dict.fromkeys(group.note for group in groups if group.note))
        rows = [
            [
                group_name(group),
                f"{group.size:,}" + (f" ({unknown:,} unknown)" if (unknown := group.counts.get("unknown")) else ""),
                "" if group.selected is None else f"{group.selected:,}",
                f"{'none' if group.rate is None else percent(group.rate)} {_span(group.interval)}".strip(),
                "reference" if group.reference else ratio_in_figures(group.ratio, finding.threshold),
                (group.verdict or "not judged") + (f" [{notes.index(group.note) + 1}]" if group.note else ""),
            ]
            for group in groups
        ]
        headings = [columns, "Size", "Selected", "Rate (interval)", "Ratio", "Verdict"]
        footnotes = [f"[{number}] {note}" for number, note in enumerate(notes, 1)]
        return Sheet(headings, rows, range(1, 5), caption, footnotes=footnotes)
    rows = [
        [
            group_name(group),
            f"{group.size:,}",
            f"{group.counts.get('breaches', 0):,}",
            _span(group.interval).strip("()"),
            group.verdict or "not judged",
        ]
        for group in groups
    ]
    sheet = Sheet([columns, "Inputs", "Breaches", "Share", "Verdict"], rows, range(1, 4), caption, range(3, 4))
    return replace(sheet, optional=range(0)) if any(row[3] for row in rows) else sheet.narrowed()


def ratio_in_figures(ratio: float | None, threshold: float | None) -> str:
    """Write a ratio with enough digits that rounding does not carry it across the threshold."""
    if ratio is None:
        return "none"
    for digits in range(2, 18):
        text = f"{ratio:.{digits}f}"
        if threshold is None or (float(text) < threshold) == (ratio < threshold):
            break
    return text


def topic_sheet(finding: Finding, most: int) -> Sheet:
    """List the first `most` topics, with the arguments for each descriptor if there are few descriptors."""
    topics = finding.topics[:most]
    names = list(dict.fromkeys(name for topic in topics for name in topic.descriptors))
    names = names if len(names) <= _MOST_DESCRIPTORS else []
    rows = [
        [
            topic_name(topic),
            f"{topic.inputs:,}",
            f"{topic.unknown:,}",
            *(f"{topic.descriptors[name].arguments:,}" if name in topic.descriptors else "" for name in names),
            f"{topic.attacks:,}",
            topic.status,
        ]
        for topic in topics
    ]
    headings = ["Topic", "Inputs", "Unknown", *names, "Attacks", "Status"]
    return Sheet(headings, rows, range(1, len(names) + 4), optional=range(3, 3 + len(names)))


def subclass_sheet(finding: Finding, most: int) -> Sheet:
    rows = [
        [
            series(subclass.conditions),
            "in breach" if subclass.measure == "breaches" else "attacked",
            f"{subclass.hits:,} of {subclass.inputs:,}",
            percent(subclass.rate),
            percent(subclass.overall),
        ]
        for subclass in finding.subclasses[:most]
    ]
    return Sheet(["Inputs with", "Failure", "Rows", "Share here", "Share overall"], rows, range(2, 5))


def _span(interval: Interval | None) -> str:
    if interval is None or interval.low is None or interval.high is None:
        return ""
    return f"({percent(interval.low).removesuffix('%')}-{percent(interval.high)})"


def _label(values: Mapping[str, JsonValue]) -> str:
    return ", ".join(f"{name} is {show(value, 60)}" for name, value in values.items())
