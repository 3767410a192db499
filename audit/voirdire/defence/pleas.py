"""Pleas whose names all resolve, over all the rounds of a defence."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from voirdire import limits
from voirdire.defence.file import PleaSpec, parse
from voirdire.dialogue.facts import Facts
from voirdire.errors import Diagnostic, InputError, Place, suggest
from voirdire.policy import Policy
from voirdire.policy import vectors as v
from voirdire.policy.conditions import Expression
from voirdire.policy.resolving import Definitions
from voirdire.record import DefenceSource
from voirdire.record.pleadings import Scheme
from voirdire.wording import count, series

CODES = (
    *("inadmissible", "untested", "gap-remains", "proxy", "unrelated", "alternative"),
    *("not-covered", "pretext", "expired", "exceeded"),
)


@dataclass(frozen=True, slots=True)
class Plea:
    name: str
    by: str
    spec: PleaSpec
    grounds: tuple[Expression, ...]
    """The factors of an explanation, each a column, a term or the answer; or the condition of an exception."""
    place: Place
    """That of `against`."""
    replies_to: str | None
    """The plea whose rebuttal it is against, if it is a reply."""

    @property
    def scheme(self) -> Scheme:
        return self.spec.schemes[0]

    def in_words(self) -> str:
        if (waiver := self.spec.waiver) is not None:
            most = "" if waiver.at_most is None else f", for at most {count(waiver.at_most, 'breach', 'breaches')}"
            told = f"{waiver.by} accepts this until {waiver.until}{most}."
        elif self.scheme == "exception":
            told = f"The norm should not apply where {self.grounds[0].text}."
        else:
            told = f"The gap is explained by {series(factor.text for factor in self.grounds)}."
        return " ".join([told, *self.spec.reason.split()])


def read_pleas(rounds: Sequence[DefenceSource], policy: Policy) -> list[Plea]:
    """Return every plea that was ever made, in order. Raises `InputError` with every mistake of a round."""
    pleas: list[Plea] = []
    for source in rounds:
        document, file = parse(source.text, source.path)
        limits.PLEAS.check(len(pleas) + len(file.pleas), document.place("pleas"))
        names = Definitions(document, policy.terms, policy.groups)
        targets = {plea.name: plea.spec.against for plea in pleas} | {n: s.against for n, s in file.pleas.items()}
        for name, spec in file.pleas.items():
            if name in policy.norms or "." in name or ": " in name:
                message = f"`{name}` cannot name a plea"
                hint = "choose a name that no norm has, with no full stop or colon"
                names.refuse(document.key_place("pleas", name), "invalid-name", message, hint)
            place = document.place("pleas", name, "against")
            replies_to = _answered(spec.against, place, policy, targets, names)
            pleas.append(Plea(name, file.by, spec, _grounds(name, spec, policy, names), place, replies_to))
        if names.problems:
            raise InputError(*names.problems)
    return pleas


def _is_claim(target: str, policy: Policy) -> bool:
    return target in policy.norms or any(target.startswith(f"{name}: ") for name in policy.design_norms)


def _answered(target: str, place: Place, policy: Policy, targets: dict[str, str], names: Definitions) -> str | None:
    if _is_claim(target, policy):
        return None
    plea, _, code = target.rpartition(".")
    if plea not in targets or not _is_claim(targets[plea], policy):
        known = [*policy.norms, *(f"{name}.alternative" for name, own in targets.items() if _is_claim(own, policy))]
        message = f"`{target}` is neither a norm nor a rebuttal of a plea against one"
        names.refuse(place, "unknown-target", message, suggest(target, known))
    elif code not in CODES:
        names.refuse(place, "unknown-target", f"there is no rebuttal `{code}`", suggest(code, CODES))
    return plea


def _grounds(name: str, spec: PleaSpec, policy: Policy, names: Definitions) -> tuple[Expression, ...]:
    if spec.exception is not None:
        return (names.condition(spec.exception.strip(), "pleas", name, "exception"),)
    factors = names.mentions(spec.explanation or [], "pleas", name, "explanation")
    limits.PLEA_FACTORS.check(len(factors), names.document.place("pleas", name, "explanation"))

    def operator(factor: str) -> str:
        if factor in policy.terms:
            return "term"
        return "output" if factor.partition(".")[0] == "output" else "input"

    return tuple(
        dict.fromkeys(Expression(operator(f.column), value=f.column, text=f.column, place=f.place) for f in factors)
    )


def not_admitted(pleas: Iterable[Plea], policy: Policy) -> Iterator[Diagnostic]:
    for plea in pleas:
        if (norm := policy.norms.get(plea.spec.against)) is not None and plea.scheme not in norm.spec.admits:
            message, hint = f"`{norm.name}` admits no {plea.scheme}", "the auditor lists what it does under `admits:`"
            yield plea.place.warning("inadmissible", message, hint)


def answer_names(facts: Facts, output_column: str | None) -> Collection[str]:
    """Return the names that stand for the answer, and for no column of the input."""
    groups = facts.policy.groups
    names = {output_column or "output", *groups, *(name for group in groups.values() for name in group)}
    return names - set(facts.inputs.table.names)


def check_columns(pleas: Iterable[Plea], facts: Facts, output_column: str | None, redacted: Collection[str]) -> None:
    """Raise the mistakes that the table shows."""
    table, answers, errors = facts.inputs.table, answer_names(facts, output_column), []
    for plea in pleas:
        for ground in plea.grounds:
            columns = [part for part in facts.policy.parts([ground]) if part.operator == "input"]
            for part in (part for part in columns if part.value not in table.names and part.value not in answers):
                hint = suggest(part.value, [*table.names, *facts.policy.terms])
                errors.append(part.place.error("unknown-column", f"{table.name} has no column `{part.value}`", hint))
            if ground.find("output") or any(p.value not in table.names or p.value in redacted for p in columns):
                continue
            if plea.scheme == "exception":
                facts.evaluator.truth(ground)
            elif v.kind(facts.evaluator.value(ground)) in ("list", "record"):
                message = f"`{ground.text}` holds no single values to compare by"
                errors.append(ground.place.error("type", message, "explain by a term"))
    if errors:
        raise InputError(*errors)
