"""A finding's tables as plain cells, which each format escapes and lays out in its own way."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from voirdire.record import WORST_FIRST, Driver, Finding, Group, Measure
from voirdire.reports.phrases import topic_name
from voirdire.wording import p_in_figures, percent, series, show

_MOST_DESCRIPTORS, _DRIVERS, _PROXIES = 8, 8, 3
COMPARISONS = ("ratio", "difference", "standardised_difference")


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
    failing: Collection[int] = ()
    """The rows to mark."""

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


def measures_by_name(finding: Finding, groups: Sequence[Group]) -> dict[str, list[Measure | None]]:
    """Return, for each measure that some of the groups have, that of each group."""
    places = {repr((group.group, group.stratum)): place for place, group in enumerate(groups)}
    found: dict[str, list[Measure | None]] = {}
    for measure in finding.measures:
        if (place := places.get(repr((measure.group, measure.stratum)))) is not None:
            found.setdefault(measure.name, [None] * len(groups))[place] = measure
    return found


def title(name: str) -> str:
    return name.upper() if name in ("auc", "ndcg") else name.replace("_", " ").capitalize()


def group_sheet(finding: Finding, groups: Sequence[Group]) -> Sheet:
    # Where inputs fail, a group's note is only the reason of its verdict, which the row's figures give too.
    notes = list(dict.fromkeys(group.note for group in groups if group.note and finding.legend.failure == "group"))
    figures = {
        "Size": [f"{g.size:,}" + (f" ({n:,} unknown)" if (n := g.counts.get("unknown")) else "") for g in groups],
        "Effective": ["" if group.effective_size is None else f"{group.effective_size:,.0f}" for group in groups],
        "Selected": ["" if group.selected is None else f"{group.selected:,}" for group in groups],
        "Breaches": [f"{group.counts['breaches']:,}" if "breaches" in group.counts else "" for group in groups],
    }
    for name, measures in measures_by_name(finding, groups).items():
        spans = any(measure and name not in COMPARISONS and _span(measure) for measure in measures)
        figures[title(name) + " (interval)" * spans] = list(map(_cell, groups, measures))
    figures["p"] = ["" if group.p is None else p_in_figures(group.p) for group in groups]
    figures["Shortfall"] = ["" if group.shortfall is None else f"{group.shortfall:,.0f}" for group in groups]
    figures = {heading: cells for heading, cells in figures.items() if any(cells)}
    # The size and the rate all but give these.
    spare = [column for column, heading in enumerate(figures, 1) if heading in ("Effective", "Selected")]
    verdicts = [
        (group.verdict or "not judged") + (f" [{notes.index(group.note) + 1}]" if group.note in notes else "")
        for group in groups
    ]
    return Sheet(
        [", ".join(groups[0].group), *figures, "Verdict"],
        list(zip(map(group_name, groups), *figures.values(), verdicts, strict=True)),
        range(1, len(figures) + 1),
        f"Where {_label(groups[0].stratum)}" if groups[0].stratum else "",
        optional=range(spare[0], spare[-1] + 1) if spare else range(0),
        footnotes=[f"[{number}] {note}" for number, note in enumerate(notes, 1)],
        failing={row for row, group in enumerate(groups) if group.verdict == "violated"},
    )


def _cell(group: Group, measure: Measure | None) -> str:
    if measure is None:
        return ""
    if group.reference and measure.name in COMPARISONS:
        return "reference"
    return f"{in_figures(measure)} {'' if measure.name in COMPARISONS else _span(measure)}".strip()


def ungrouped_measures(finding: Finding) -> list[Measure]:
    """Return the measures that no table of groups shows. A bare share of breaches would only repeat the summary."""
    listed = {repr((group.group, group.stratum)) for group in finding.groups}
    return [
        measure
        for measure in finding.measures
        if repr((measure.group, measure.stratum)) not in listed
        and (measure.name != "breach_share" or measure.bound is not None)
    ]


def measure_sheet(finding: Finding, most: int) -> Sheet | None:
    rows = [
        [
            ", ".join(filter(None, [title(measure.name), whose(measure)])),
            f"{measure.size:,}",
            f"{in_figures(measure)} {_span(measure)}".strip(),
            allowed(measure),
        ]
        for measure in ungrouped_measures(finding)[:most]
    ]
    return Sheet(["Measure", "Size", "Value (interval)", "Allowed"], rows, range(1, 3)) if rows else None


def whose(measure: Measure) -> str:
    return _label(measure.group | measure.stratum)


def allowed(measure: Measure) -> str:
    if measure.bound is None:
        return ""
    ends = sorted(end for end in (measure.bound, measure.other_bound) if end is not None)
    bounds = " to ".join(percent(end) if measure.share else f"{end:g}" for end in ends)
    return bounds if len(ends) > 1 else f"at {'least' if measure.better == 'higher' else 'most'} {bounds}"


def in_figures(measure: Measure) -> str:
    share = measure.share and measure.value is not None
    return percent(measure.value or 0) if share else _number(measure.value, measure)


def _number(value: float | None, measure: Measure) -> str:
    """A ratio has two decimals. Any other figure may be of any size, and has three digits or more."""
    if value is None or measure.name == "ratio":
        return ratio_in_figures(value, measure.bound)
    size = max(abs(each or 0) for each in (measure.value, measure.low, measure.high))
    digits = min(max(2 - math.floor(math.log10(size)), 0), 12) if size else 0
    return ratio_in_figures(value, measure.bound, max(digits, 3) if size < 2 and digits < 4 else digits)


def ratio_in_figures(ratio: float | None, threshold: float | None, least_digits: int = 2) -> str:
    """Write a ratio with enough digits that rounding does not carry it across the threshold."""
    if ratio is None:
        return "none"
    for digits in range(least_digits, 18):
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


def main_drivers(finding: Finding) -> list[Driver]:
    """Return the columns that carry most, either way, and the best proxies among the others."""
    carrying = sorted((each for each in finding.drivers if each.share), key=lambda each: -abs(each.share))[:_DRIVERS]
    idle = sorted((each for each in finding.drivers if each not in carrying), key=lambda each: -each.proxy)
    return [each for each in finding.drivers if each in carrying or each in idle[:_PROXIES]]


def driver_sheet(finding: Finding) -> Sheet:
    def whole(share: float) -> str:
        return f"{round(100 * share)}%"

    rows = [
        [show(each.column, 60), whole(each.share), f"{whole(each.low)} to {whole(each.high)}", f"{each.proxy:.2f}"]
        for each in main_drivers(finding)
    ]
    return Sheet(["Driver", "Share of the gap", "Interval", "Gives the group away"], rows, range(1, 4))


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


def _span(measure: Measure) -> str:
    if measure.low is None or measure.high is None:
        return ""
    if measure.share:
        return f"({percent(measure.low).removesuffix('%')}-{percent(measure.high)})"
    return f"({_number(measure.low, measure)} to {_number(measure.high, measure)})"


def _label(values: Mapping[str, JsonValue]) -> str:
    return ", ".join(f"{name} is {show(value, 60)}" for name, value in values.items())
