"""Ask other models about the supplied rows, so that any round of the defence can weigh them."""

from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from voirdire.dialogue.examiner import Examiner
from voirdire.dialogue.facts import Facts
from voirdire.engine.options import Asking, usage
from voirdire.engine.questioning import choose_features
from voirdire.errors import InputError
from voirdire.policy import vectors as v
from voirdire.record import ModelSource
from voirdire.suspects import load_suspect


def ask_alternatives(unasked: Facts, asking: Asking) -> tuple[list[ModelSource], dict[str, v.Vector]]:
    policy, table = unasked.policy, unasked.inputs.table
    groups = [norm.group for norm in policy.norms.values() if norm.truth and norm.group]
    if asking.alternatives and not groups:
        raise usage("--alternative", "no norm can weigh an alternative", "give a norm about a descriptor a `truth`")
    sources, found = [], {}
    for number, model in enumerate(asking.alternatives, 1):
        with closing(load_suspect(model, fields=policy.answer_fields(), connection=asking.connection)) as suspect:
            # An alternative that knows its own columns may well do with fewer.
            own = replace(asking, features=None) if suspect.features else asking
            features = choose_features(suspect, table.names, own, table.name, policy.withheld())
            examiner = Examiner(table, suspect, features=features, progress=asking.progress)
            rows = np.arange(unasked.inputs.supplied)
            facts = unasked.answered(rows, examiner.ask_rows(rows), examiner.answers)
        name = f"{suspect.name} ({number})" if suspect.name in found else suspect.name
        for group in groups:
            # One that the policy cannot read would seem no alternative, and so would let a plea stand.
            codes = np.full(1, -1)
            with suppress(InputError):
                codes = facts.described(group)
            if (codes < 0).mean() > 0.5 or len(np.unique(codes[codes >= 0])) < 2:
                message = f"`{group}` does not tell the answers of {name} apart"
                raise usage("--alternative", message, "it must answer with the audited model's labels and scale")
        found[name] = v.plain(facts.output)
        sources.append(ModelSource(name=name, sha256=suspect.sha256, features=features, queries=examiner.queries))
    return sources, found
