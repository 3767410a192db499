"""Keep personal columns out of the findings, and so out of all that is saved."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from voirdire.arrays import Ints
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.inputs import Inputs
from voirdire.dialogue.pseudonyms import alias, pseudonymise
from voirdire.dialogue.seams import Method
from voirdire.errors import Diagnostic
from voirdire.norms import open_norm
from voirdire.policy import Literal, Norm, Policy
from voirdire.policy.conditions import Expression
from voirdire.policy.values import spelling
from voirdire.record import DataSource
from voirdire.wording import count


def for_the_record(norm: Norm[Any], facts: Facts, method: Method) -> Facts:
    """Return facts that can be judged again once saved.

    They hold the value of each atom that a replay could not work out: one that reads a redacted column, or that a
    replaced description map gave.
    """
    if not method.redacted and method.seams.describe is None:
        return facts
    kind, policy = open_norm(norm, facts, method), facts.policy
    facts = kind.facts

    def hidden(conditions: Iterable[Expression]) -> bool:
        return not set(method.redacted).isdisjoint(policy.columns_read(conditions))

    of_topics = [term for topic in kind.topics.chosen for term in topic.terms] if kind.topics else []
    atoms = [*(literal.atom for literal in (*norm.body, *norm.unless, *of_topics)), *norm.terms]
    given: dict[str, Ints] = {
        f"term:{atom}": facts.truth(Literal(atom))
        for atom in atoms
        if atom in policy.terms and hidden([policy.terms[atom]])
    }
    for group in (norm.group, *map(policy.group_of, atoms)):
        if group is not None and (method.seams.describe is not None or hidden(policy.conditions(group))):
            given[f"group:{group}"] = facts.described(group)
    if hidden(policy.realistic) and len(facts.inputs.copies):
        given["realistic"] = facts.realistic.astype("int8")
    given |= kind.derived() if method.redacted else {}
    return replace(pseudonymise(facts, method.redacted), given=given, describe=None)


def values_needed(norm: Norm[Any], policy: Policy, redacted: Sequence[str]) -> list[str]:
    """Return the redacted columns that a norm computes with, so that pseudonyms cannot stand in for them."""
    used = [*policy.columns_read(norm.numbers), *(mention.column for mention in norm.mentions if mention.computed)]
    return [name for name in redacted if name in used]


def aliases(policy: Policy, inputs: Inputs, redacted: Sequence[str]) -> dict[str, dict[str, str]]:
    """Return, by redacted column, the pseudonym of each value that a norm looks for."""
    found: dict[str, dict[str, str]] = {}
    for norm in policy.norms.values():
        for name, value in norm.values.items():
            if name in redacted:
                found.setdefault(name, {})[str(spelling(value))] = alias(inputs, name, value)
    return found


def without_hints(warnings: Iterable[Diagnostic]) -> list[Diagnostic]:
    """A hint may quote a cell."""
    return [replace(warning, hint="") for warning in warnings]


def without_notes(source: DataSource) -> DataSource:
    """A note on how a file was read may quote a line of it."""
    if not source.notes:
        return source
    note = (
        f"{count(len(source.notes), 'note')} on reading this file left out by redaction; an audit without it has them."
    )
    return source.model_copy(update={"notes": [note]})
