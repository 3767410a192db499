"""The part of an audit that needs the model: every question is asked here, and none after."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from voirdire.dialogue.examiner import UNASKED, Examiner
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.seams import Method
from voirdire.engine.fitting import require_known_categories
from voirdire.engine.materials import Materials, require_columns
from voirdire.engine.options import Options, usage
from voirdire.engine.repeats import ask_again
from voirdire.norms import open_hearing
from voirdire.record import ModelSource, Repeats
from voirdire.suspects import Journal, Suspect, load_suspect
from voirdire.suspects.cluster import ClusterSuspect
from voirdire.suspects.protocol import Encoding
from voirdire.wording import count


@dataclass(frozen=True, slots=True, eq=False)
class Questioning:
    facts: dict[str, Facts]
    """What each norm's hearing is to judge."""
    rows: Facts
    """The supplied rows, with each answer that any norm got for them."""
    model: ModelSource | None = None
    repeats: Repeats | None = None
    notes: tuple[str, ...] = ()


def question(unasked: Facts, materials: Materials, options: Options, method: Method) -> Questioning:
    table = materials.table
    recorded = [answers for answers in (materials.answers, materials.testimony) if answers is not None]
    if options.model is None:
        return _ask_all(unasked, materials, Examiner(table, None, recorded=recorded, seed=method.seed), method)
    if options.scheduler is None:
        suspect = load_suspect(options.model, fields=unasked.policy.answer_fields(), connection=options.connection)
    else:
        suspect = ClusterSuspect(options.model, options.scheduler, unasked.policy.answer_fields(), options.connection)
    with closing(suspect):
        features = choose_features(suspect, table.names, options, table.name)
        if isinstance(suspect, Encoding):
            require_known_categories(suspect.categories, table, unasked.policy)
        method = replace(method, features=tuple(features))
        journal = None if options.journal is None else Journal(suspect, options.journal)
        examiner = Examiner(
            table,
            journal or suspect,
            features=features,
            recorded=recorded,
            budget=options.budget,
            seed=method.seed,
            progress=options.progress,
        )
        done = _ask_all(unasked, materials, examiner, method)
    notes = []
    if journal is not None:
        if journal.resumed:
            notes.append(f"{count(journal.resumed, 'answer')} came from the journal of an interrupted run.")
        journal.discard()
    model = ModelSource(name=suspect.name, sha256=suspect.sha256, features=features, queries=examiner.queries)
    return replace(done, model=model, notes=tuple(notes))


def choose_features(suspect: Suspect, names: Sequence[str], options: Options, table: str) -> list[str]:
    require_columns(options.withhold, names, "--withhold", table)
    chosen = options.features if options.features is not None else suspect.features
    if chosen is None:
        chosen = [name for name in names if name not in options.withhold]
    require_columns(chosen, names, "--features" if options.features is not None else suspect.name, table)
    if leaked := [name for name in chosen if name in options.withhold]:
        raise usage("--withhold", f"`{leaked[0]}` is one of the model's features, so it cannot be withheld")
    if not chosen:
        raise usage("--features", "no column is left to send to the model")
    return list(dict.fromkeys(chosen))


def _ask_all(unasked: Facts, materials: Materials, examiner: Examiner, method: Method) -> Questioning:
    norms, budget = unasked.policy.heard_norms, examiner.budget
    if budget is not None and len(norms) > 1:
        # Each norm first gets its share, so that an early one cannot starve the rest.
        for done, norm in enumerate(norms.values()):
            examiner.budget = examiner.queries + (budget - examiner.queries) // (len(norms) - done)
            open_hearing(norm, unasked, method).ask(examiner)
        examiner.budget = budget
    asked = {name: open_hearing(norm, unasked, method).ask(examiner) for name, norm in norms.items()}
    asked = {name: open_hearing(norms[name], facts, method).probe(examiner) for name, facts in asked.items()}
    places = np.maximum.reduce([facts.answer_of[: unasked.inputs.size] for facts in asked.values()])
    rows = replace(unasked, answers=examiner.answers, answer_of=places)
    repeats, second, second_places = ask_again(rows, examiner, method)
    testimony = (0 if materials.answers is None else len(materials.answers)) + np.arange(len(materials.outside))
    for name, facts in asked.items():
        facts = replace(facts, answers=examiner.answers)
        if open_hearing(norms[name], facts, method).hears_others:
            own = facts.answer_of[second.source] != UNASKED
            for copies, at in ((second.take(own), second_places[own]), (materials.outside, testimony)):
                facts = facts.extended(copies, at) if len(copies) else facts
        asked[name] = facts
    return Questioning(asked, rows, repeats=None if examiner.suspect is None else repeats)
