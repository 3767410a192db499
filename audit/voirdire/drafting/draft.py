"""Draft a first policy from a table's columns. Every guess is marked for the auditor to check."""

import os
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from voirdire.content import content_folder
from voirdire.documents import parse_document
from voirdire.drafting import answers, writing
from voirdire.drafting.answers import Good
from voirdire.drafting.profile import Column, literal, profile, protected_sets
from voirdire.drafting.ready_policy import FittedPolicy, Roles, change_of, truth_terms
from voirdire.drafting.writing import Guess
from voirdire.engine.options import usage
from voirdire.engine.reading import require_columns
from voirdire.errors import InputError, Place, suggest
from voirdire.policy import vocabulary as said
from voirdire.policy.columns import Columns, Reading
from voirdire.tables import TICKS, ColumnFormat, Table, read_table
from voirdire.wording import count, series, visible

_MARKERS = ("?", "NA", "N/A", "n/a", "null", "NULL")
_BASIC = {
    "descriptors": {"decision": {"favourable": "", "unfavourable": "otherwise"}},
    "norms": {
        "four-fifths": {
            "description": "No group gets this answer less than 0.8 times as often as another.",
            "parity": "favourable",
            "across": [],
            "ratio": 0.8,
        }
    },
}


def draft_policy(
    data: str | os.PathLike[str],
    output_column: str | None = None,
    *,
    pack: str | None = None,
    favourable: str | None = None,
    across: Sequence[str] | None = None,
    sheet: str | None = None,
    query: str | None = None,
) -> str:
    ready: dict[str, Any] = _BASIC if pack is None else _ready_policy(pack)
    read = partial(read_table, data, sheet=sheet, query=query)
    wanted = [*filter(None, [output_column]), *(across or ())]
    table = read(wanted=wanted)
    if table.index:
        table = read(wanted=(wanted := [*wanted, *table.index]))
    if table.frame.empty:
        raise InputError(Place(table.name).error("empty", "the table has no rows to draft a policy from"))
    require_columns([] if output_column is None else [output_column], table.frame.columns, "--outcome", table.name)
    require_columns(across or [], table.frame.columns, "--across", table.name)
    columns = profile(Columns(table.frame, Reading([], {}), table.name))
    # The ready policy's `Declined` may be a decision here.
    decisions = [c.values for c in columns if c.name == output_column or c is answers.find_outcome([c])]
    own = [mark for mark in ready.get("missing", []) if not any(mark in values for values in decisions)]
    markers = [mark for mark in (*_MARKERS, *own) if any(mark in column.values for column in columns)]
    ticked = [c.name for c in columns if c.blanks and c.kind == "text" and set(c.values) <= set(TICKS)]
    if markers or ticked:
        frame = read(wanted=wanted, missing=markers, columns=dict.fromkeys(ticked, ColumnFormat("boolean"))).frame
        columns = profile(Columns(frame, Reading(markers, {}), table.name))
    roles = _roles(table, columns, output_column, favourable, across, needs_truth=bool(truth_terms(ready)))
    fitted = FittedPolicy(ready, roles)
    sections = fitted.sections()
    if pack is not None and not sections["norms"]:
        raise usage("--from", f"no norm of {pack} fits this table", "; ".join(fitted.left_out))
    ideas = list(_ideas(roles, sections)) if pack is None else []
    head = {"version": 1, "name": f"{ready.get('name', 'Audit')} {'for' if pack else 'of'} {Path(table.name).stem}"}
    reading = {"missing": Guess(markers, "texts that mean unknown")} if markers else {}
    reading |= {"columns": Guess(dict.fromkeys(ticked, "boolean"), "a blank means no")} if ticked else {}
    flags = {"--data": table.name, "--sheet": sheet, "--query": query}
    source = shlex.join(word for flag, value in flags.items() if value for word in (flag, value))
    lines = [
        *_preface(table, source, columns, roles, asks=any("across" not in keys for keys in ready["norms"].values())),
        *(f"# Left out: {line}." for line in fitted.left_out),
        *writing.lines(head | reading | sections),
        *ideas,
    ]
    return "".join(f"{visible(line)}\n" for line in lines)


def _ready_policy(name: str) -> dict[str, Any]:
    packs = {table.parent.name: table.parent for table in sorted(content_folder("policies").glob("*/example.csv"))}
    if name not in packs:
        raise usage("--from", f"no ready policy about a table is called `{name}`", suggest(name, packs))
    return dict(parse_document((packs[name] / "policy.yaml").read_text(encoding="utf-8"), name).value)


def _roles(
    table: Table,
    columns: list[Column],
    output_column: str | None,
    favourable: str | None,
    across: Sequence[str] | None,
    *,
    needs_truth: bool,
) -> Roles:
    named = {column.name: column for column in columns}
    if output_column in (across or ()):
        raise usage("--across", f"`{output_column}` holds the answers, so it cannot make the groups too")
    free = [column for column in columns if column.name not in (output_column, *(across or ()))]
    truth = answers.find_truth(free) if needs_truth else None
    if needs_truth and truth is None:
        hint = "it needs two values, and a name such as `actual` or `defaulted`"
        raise usage("--from", f"no column of {table.name} looks like what came true", hint)
    outcome = named[output_column] if output_column else answers.find_outcome([c for c in free if c is not truth])
    inputs = [column for column in columns if column is not outcome]
    high_is_good = answers.leaning(outcome, inputs) if outcome else None
    if truth is not None and high_is_good is None:
        high_is_good = bool(answers.leaning(truth))
    if favourable is not None:
        good: Good | None = answers.stated_good(favourable, outcome, high_is_good)
    elif outcome is None or not outcome.single:
        foretold = truth is not None and not high_is_good
        good = Good(f"== {int(not foretold)}", f"{int(not foretold)} is the model's good answer")
    else:
        good = answers.guess_good(outcome, high_is_good)
    if good is None and truth is not None and outcome is not None:
        hint = f"it holds {outcome.summary()}"
        raise usage(
            "--favourable", f"say which `{outcome.name}` is good, so that it can be held against the truth", hint
        )
    weight = _weight(table, inputs)
    others = [column for column in inputs if column not in (truth, weight)]
    return Roles(
        inputs=inputs,
        outcome=outcome,
        outcome_guess=f"the answers are in {outcome.name}" if outcome and not output_column else "",
        good=good,
        high_is_good=high_is_good,
        protected=[[named[name] for name in dict.fromkeys(across)]] if across else protected_sets(others),
        protected_guess="" if across else "what is protected",
        weight=weight,
        truth=(truth, _good_truth(truth, outcome, good)) if truth else None,
    )


def _good_truth(truth: Column, outcome: Column | None, good: Good | None) -> Good:
    """An answer that foretells the truth in the truth's own values agrees with it on which is good."""
    if good and outcome and set(outcome.values) <= set(truth.values) and answers.leaning(truth) is not False:
        return good
    return answers.guess_good(truth, bool(answers.leaning(truth))) or Good(f"== {literal(truth.values[0])}")


def _weight(table: Table, inputs: Sequence[Column]) -> Column | None:
    """Return the column of a table of counts, in which no two rows are otherwise alike."""
    for column in inputs:
        if column.kind == "number" and column.words and said.COUNT.cover(column.words[-1:]) and not column.blanks:
            rest = table.frame.drop(columns=column.name).astype(str)
            counts = all(value >= 0 and value % 1 == 0 for value in column.values)
            tallied = all(other.categorical or other.kind == "text" for other in inputs if other is not column)
            if counts and tallied and len(rest.columns) and not rest.duplicated().any():
                return column
    return None


def _preface(table: Table, source: str, columns: Sequence[Column], roles: Roles, *, asks: bool) -> Iterator[str]:
    command = f"#   voirdire audit POLICY {source}"
    withheld = [column.name for column in (roles.outcome, roles.truth and roles.truth[0]) if column]
    yield f"# A first policy for {table.name} ({count(len(table.frame), 'row')}). Confirm each marked guess."
    yield "# Then run:" if asks else "# Then run one of:"
    if not asks:
        yield f"{command} --output-column {shlex.quote(roles.outcome.name) if roles.outcome else 'COLUMN'}"
    yield f"{command} --model model.joblib" + f" --withhold {shlex.quote(','.join(withheld))}" * bool(withheld)
    yield from (f"# {note}" for note in table.notes)
    yield from ("#", "# Columns:", *(f"#   {column.name}: {column.summary()}" for column in columns[:100]))
    weights = [c.name for c in roles.inputs if c.kind == "number" and said.SURVEY_WEIGHT.among(c.words)]
    if weights:
        yield f"# If {series(weights, 'or')} holds sampling weights, name it under each norm's `survey_weight`."


def _ideas(roles: Roles, sections: dict[str, Any]) -> Iterator[str]:
    """Return further norms as comments, having added to `sections` what they need, and a norm if it has none."""
    group = sections["descriptors"]["decision"].value
    good = next(iter(group))
    norms: dict[str, tuple[str, dict[str, Any]]] = {}
    figure = next(
        (column for column in roles.inputs if column.measured and not said.SURVEY_WEIGHT.among(column.words)), None
    )
    if not sections["norms"]:
        sections["norms"]["a-rule"] = {"rule": Guess(f"{good} <-", "every input must get this answer")}
    elif figure is not None and roles.good:
        sections["terms"]["example"] = f"{figure.reference} >= {literal(figure.quantile(0.75))}"
        norms["Every input in a class gets the good answer."] = "a-rule", {"rule": f"{good} <- example"}
    if roles.protected:
        column = roles.protected[0][0]
        told = f"Changing {column.name} must not change the decision. This needs --model."
        norms[told] = "blind", dict([("invariant", "decision"), change_of(column)])
    if figure is not None and roles.good:
        told = f"More {figure.name} must never cost the good answer. This needs --model."
        norms[told] = "more-never-hurts", {"monotone": good, "increase": {figure.name: [1]}}
    for told, (name, keys) in norms.items():
        yield from ("", f"  # {told}", *(f"  # {line}" for line in writing.entry(name, keys, 1)))
