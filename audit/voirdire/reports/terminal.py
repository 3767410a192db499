"""The report for a terminal: the verdict, the reason and examples, and then the topics and the dialogue."""

import io
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from voirdire.record import AuditRecord, Finding, Move
from voirdire.reports import phrases
from voirdire.reports.traces import trace_lines
from voirdire.wording import count, percent, show, visible

_COLOURS = {"violated": "red", "contested": "magenta", "undecided": "yellow", "upheld": "green"}
_EXAMPLES, _ROWS = 3, 40


def as_text(record: AuditRecord) -> str:
    written = io.StringIO()
    print_report(record, Console(file=written, width=110, color_system=None, force_jupyter=False))
    return written.getvalue()


def print_report(record: AuditRecord, console: Console) -> None:
    title = f"{record.policy.name}. " if record.policy else ""
    console.print(
        Text.assemble(_badge(record.verdict), _text(f"  {title}{phrases.outcome(record)}", "bold")), soft_wrap=True
    )
    for note in record.notes:
        console.print(_text(note), soft_wrap=True)
    findings = phrases.worst_first(record)
    for finding in findings:
        _print(console, _verdict(finding))
    for finding in findings:
        if finding.kind == "rule" or len(finding.topics) > 1:
            _print(console, _argumentation(finding))
    console.print()
    for line in (*phrases.provenance(record), *(line for warning in record.warnings for line in warning.lines())):
        console.print(_text(line, "dim"), soft_wrap=True)


def _print(console: Console, parts: Iterator[RenderableType]) -> None:
    console.print()
    for part in parts:
        # Only a terminal has a width to wrap at. In a file or a log, a sentence stays on one line.
        if isinstance(part, Padding) and isinstance(part.renderable, Text) and not console.is_terminal:
            console.print(Text(" " * part.left) + part.renderable, soft_wrap=True)
        elif isinstance(part, Table):
            width = None if console.is_terminal else 200
            options = console.options.update(width=(width or console.width) - 2)
            for line in console.render_lines(part, options, pad=False):
                row = Text.assemble("  ", *((segment.text, segment.style or "") for segment in line))
                row.rstrip()
                console.print(row, soft_wrap=True)
        else:
            console.print(part)


def _text(words: str, style: str = "") -> Text:
    """Users' text goes through `Text`, which reads no markup."""
    return Text(visible(words), style)


def _line(words: str, indent: int = 2, style: str = "") -> Padding:
    return Padding(_text(words, style), (0, 0, 0, indent), expand=False)


def _badge(verdict: str) -> Text:
    return Text(verdict.upper(), f"bold {_COLOURS[verdict]}")


def _table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], *, figures: Sequence[int]
) -> Iterator[RenderableType]:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(headings):
        table.add_column(_text(heading), justify="right" if position in figures else "left", overflow="fold")
    for row in rows[:_ROWS]:
        table.add_row(*map(_text, row))
    yield table
    if len(rows) > _ROWS:
        yield _line(f"... and {len(rows) - _ROWS:,} more, which --format json lists")


def _verdict(finding: Finding) -> Iterator[RenderableType]:
    accepted = " (accepted)" if finding.accepted and finding.verdict != "upheld" else ""
    yield Padding(Text.assemble(_text(f"{finding.norm}: ", "bold"), _badge(finding.verdict), accepted), 0, expand=False)
    yield _line(finding.summary)
    for note in finding.notes:
        yield _line(note)
    for witness in finding.witnesses[:_EXAMPLES]:
        yield _line(f"- {witness.summary} ({witness.origin})")
        for case in witness.cases[:1]:
            if finding.kind == "rule":
                if case.name.startswith("row") and finding.columns:
                    yield _line(
                        "input: " + show({name: case.input.get(name) for name in finding.columns}, 200), 6, "dim"
                    )
                yield _line(f"answer: {phrases.answer_in_words(case)}", 6, "dim")
    for line in trace_lines(finding.trace, _ROWS) if finding.trace else ():
        yield _line(line)
    if finding.groups:
        yield from _groups(finding)
    if finding.statement:
        yield _line(f"{'Property' if finding.kind == 'verify' else 'Norm'}: {finding.statement}", style="dim")
    for words in filter(None, (finding.description, finding.source and f"Source: {finding.source}")):
        yield _line(" ".join(words.split()), style="dim")


def _groups(finding: Finding) -> Iterator[RenderableType]:
    rows = [
        [
            show(group.group, 120),
            f"{group.size:,}",
            f"{group.counts['breaches']:,}",
            f"{percent(group.interval.low or 0)} to {percent(group.interval.high or 0)}" if group.interval else "",
            group.verdict or "not judged",
        ]
        for group in finding.groups
    ]
    yield from _table(
        ["Group", "Inputs", "Breaches", "Share" if any(row[3] for row in rows) else "", "Verdict"], rows, figures=(1, 2)
    )


def _argumentation(finding: Finding) -> Iterator[RenderableType]:
    yield _line(f"Topics of {finding.norm}, under {finding.semantics} semantics", 0, "bold")
    names = list(dict.fromkeys(name for topic in finding.topics for name in topic.descriptors))
    rows = [
        [
            phrases.topic_name(topic),
            f"{topic.inputs:,}",
            f"{topic.unknown:,}",
            *(f"{topic.descriptors[name].arguments:,}" if name in topic.descriptors else "" for name in names),
            f"{topic.attacks:,}",
            topic.status,
        ]
        for topic in finding.topics
    ]
    yield from _table(
        ["Topic", "Inputs", "Unknown", *names, "Attacks", "Status"], rows, figures=range(1, len(names) + 4)
    )
    if finding.belief is not None:
        yield _line(f"Belief: {finding.belief} ({phrases.BELIEFS[finding.belief]}).")
    if finding.non_monotonic:
        general, specific = (
            finding.topics[index] for index in (finding.non_monotonic[0].general, finding.non_monotonic[0].specific)
        )
        yield _line(
            f"Non-monotonic in {count(len(finding.non_monotonic), 'pair')} of topics: for one, "
            f"[{phrases.topic_name(general)}] is {general.status} "
            f"and [{phrases.topic_name(specific)}] is {specific.status}."
        )
    yield _line(
        "Status and belief measure how consistent the answers are. They do not decide the verdict.", style="dim"
    )
    yield Text()
    yield _line(f"Dialogue on the class, {count(finding.moves[-1].number, 'move')}", 0, "bold")
    yield from _moves(finding.moves)


def _moves(moves: Sequence[Move]) -> Iterator[RenderableType]:
    shown = [move for position, move in enumerate(moves) if position < 4 or move.act == "close"]
    for before, move in zip([None, *shown], shown, strict=False):
        if before is not None and move.number > before.number + 1:
            yield _line("...")
        yield _line(f"{move.number}. {move.agent} {move.act}s: {move.text}")
