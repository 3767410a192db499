"""The part of an audit that needs the model: every question is asked here, and none after."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from voirdire.dialogue.examiner import UNASKED, Examiner, Progress
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.seams import Method
from voirdire.engine.alignment import require_aligned
from voirdire.engine.categories import require_known_categories
from voirdire.engine.options import Asking, usage
from voirdire.engine.reading import Tables, require_columns
from voirdire.engine.repeats import ask_again
from voirdire.engine.trials import Trials
from voirdire.norms import open_norm
from voirdire.policy import Policy
from voirdire.record import ModelSource, Repeats
from voirdire.suspects import Journal, Suspect, load_suspect
from voirdire.suspects.cluster import ClusterSuspect
from voirdire.suspects.names import match_names
from voirdire.wording import count


@dataclass(frozen=True, slots=True, eq=False)
class Questioning:
    facts: dict[str, Facts]
    """What each norm is to judge."""
    rows: Facts
    """The supplied rows, with each answer that any norm got for them."""
    method: Method
    model: ModelSource | None = None
    repeats: Repeats | None = None
    notes: tuple[str, ...] = ()


def question(unasked: Facts, tables: Tables, asking: Asking, method: Method) -> Questioning:
    table, fields = tables.table, unasked.policy.answer_fields()
    recorded = [answers for answers in (tables.answers, tables.testimony) if answers is not None]
    if asking.model is None:
        return _ask_all(unasked, tables, Examiner(table, None, recorded=recorded, seed=method.seed), method, None)
    if asking.scheduler is None:
        suspect = load_suspect(asking.model, fields=fields, connection=asking.connection)
    else:
        suspect = ClusterSuspect(asking.model, asking.scheduler, fields, asking.connection)
    with closing(suspect):
        features = choose_features(suspect, table.names, asking, table.name, unasked.policy.withheld())
        if suspect.features is None and asking.features is None:
            _require_one_spelling(features, tables)
        trials = Trials(suspect, _with_values(table.load(features)[features], unasked.policy), asking.budget)
        notes = require_known_categories(trials, table, unasked.policy)
        journal = None if asking.journal is None else Journal(suspect, asking.journal)
        examiner = Examiner(
            table,
            journal or suspect,
            features=features,
            recorded=recorded,
            budget=asking.budget,
            seed=method.seed,
            progress=_with_cost(asking.progress, suspect),
        )
        examiner.queries += trials.queries
        done = _ask_all(unasked, tables, examiner, replace(method, features=tuple(features)), suspect)
        if done.repeats and done.repeats.differed and not (suspect.free or suspect.wavering):
            trials = Trials(suspect, trials.inputs, asking.budget and asking.budget - examiner.queries)
            require_aligned(trials)
            examiner.queries += trials.queries
    notes += suspect.notes()
    if journal is not None:
        if journal.resumed:
            notes.append(f"{count(journal.resumed, 'answer')} came from the journal of an interrupted run.")
        journal.discard()
    model = ModelSource(name=suspect.name, sha256=suspect.sha256, features=features, queries=examiner.queries)
    if (chat := suspect.chat()) is not None:
        # A prompt holds a row's cells, and a reply may repeat them.
        model = model.model_copy(update={"chat": chat.model_copy(update={"replies": []} if method.redacted else {})})
    return replace(done, model=model, notes=tuple(notes))


def _with_values(inputs: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    """Fill each blank column with the values that a norm will put there, to see that the model knows them."""
    for name, values in (each for norm in policy.norms.values() for each in norm.assigned.items()):
        if name in inputs and inputs[name].isna().all():
            inputs = inputs.assign(**{name: [values[row % len(values)] for row in range(len(inputs))]})
    return inputs


def _with_cost(progress: Progress | None, suspect: Suspect) -> Progress | None:
    if progress is None or not suspect.cost():
        return progress
    return lambda task, done, total: progress(f"{task} ({suspect.cost()})", done, total)


def choose_features(
    suspect: Suspect, names: Sequence[str], asking: Asking, table: str, truths: Sequence[str] = ()
) -> list[str]:
    """`truths` are the columns that the policy keeps from every model."""
    require_columns(asking.withhold, names, "--withhold", table)
    chosen = asking.features if asking.features is not None else suspect.features
    if chosen is None:
        chosen = [name for name in names if name not in (*asking.withhold, *truths)]
    found = match_names(chosen, names)
    chosen = [found.get(name, name) for name in chosen]
    require_columns(chosen, names, "--features" if asking.features is not None else suspect.name, table)
    if leaked := [name for name in chosen if name in asking.withhold]:
        raise usage("--withhold", f"`{leaked[0]}` is one of the model's features, so it cannot be withheld")
    if leaked := [name for name in chosen if name in truths]:
        message = f"`{leaked[0]}` is one of the model's features, yet the policy takes the right answer from it"
        raise usage(suspect.name, message, "a model must not be sent what it is to foretell")
    if not chosen:
        raise usage("--features", "no column is left to send to the model")
    return list(dict.fromkeys(chosen))


def _require_one_spelling(features: Sequence[str], tables: Tables) -> None:
    """A function that looks for `Sex` may take `sex` for no column at all, and so seem blind."""
    if name := next((name for name in features if name in tables.respelt), None):
        message = (
            f"the data has `{tables.respelt[name]}`, the policy `{name}`, and the model does not say which it reads"
        )
        hint = f"write `{tables.respelt[name]}` in the policy; or, if the model reads `{name}`, list its --features"
        raise usage("--model", message, hint)


def _ask_all(
    unasked: Facts, tables: Tables, examiner: Examiner, method: Method, suspect: Suspect | None
) -> Questioning:
    norms, budget = unasked.policy.table_norms, examiner.budget
    if budget is not None and len(norms) > 1:
        # Each norm first gets its share, so that an early one cannot starve the rest.
        for done, norm in enumerate(norms.values()):
            examiner.budget = examiner.queries + (budget - examiner.queries) // (len(norms) - done)
            open_norm(norm, unasked, method).ask(examiner)
        examiner.budget = budget
    asked = {name: open_norm(norm, unasked, method).ask(examiner) for name, norm in norms.items()}
    asked = {name: open_norm(norms[name], facts, method).follow_up(examiner) for name, facts in asked.items()}
    asked = {name: open_norm(norms[name], facts, method).seek_contrast(examiner) for name, facts in asked.items()}
    places = reduce(np.maximum, (facts.answer_of[: unasked.inputs.size] for facts in asked.values()))
    alike = (facts for facts in asked.values() if np.array_equal(facts.answer_of, places) and facts.strata is None)
    rows = next(alike, replace(unasked, answer_of=places)).with_answers(examiner.answers)
    repeats, second, second_places = ask_again(rows, examiner, method)
    # Last, so that explaining takes nothing from what a verdict rests on.
    kinds = {name: open_norm(norms[name], facts, method) for name, facts in asked.items() if method.explain}
    for done, name in enumerate(waiting := [name for name, kind in kinds.items() if kind.has_drivers]):
        asked[name] = kinds[name].seek_drivers(examiner, len(waiting) - done)
    testimony = (0 if tables.answers is None else len(tables.answers)) + np.arange(len(tables.outside))
    for name, facts in asked.items():
        facts = facts.with_answers(examiner.answers)
        if open_norm(norms[name], facts, method).hears_others:
            own = facts.answer_of[second.source] != UNASKED
            for copies, at in ((second.take(own), second_places[own]), (tables.outside, testimony)):
                facts = facts.extended(copies, at) if len(copies) else facts
        asked[name] = facts
    if provable := {name: open_norm(norm, asked[name], method) for name, norm in norms.items() if norm.proves}:
        from voirdire.norms.proving.asking import seek_proofs

        searched, method = seek_proofs(provable, suspect, examiner, method)
        asked = {name: replace(facts, answers=examiner.answers) for name, facts in (asked | searched).items()}
    return Questioning(
        asked, rows.with_answers(examiner.answers), method, repeats=None if examiner.suspect is None else repeats
    )
