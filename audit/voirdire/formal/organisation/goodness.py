"""The properties of a good organisation: every role is played, every obligation met and every dependency served.

Objectives may have variables, so each property speaks of the instances that came up while the space was built.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from voirdire.formal.explicit import Claim
from voirdire.formal.organisation.duties import Duty, duty_of
from voirdire.formal.organisation.metamodel import Dependency, Metamodel, Norm
from voirdire.formal.organisation.minds import Mind
from voirdire.formal.organisation.possible_facts import PossibleFacts
from voirdire.formal.organisation.terms import NOT, Term, signature, subterms, unify, written
from voirdire.formal.outcomes import Property
from voirdire.temporal import Formula, all_runs, atom, whenever


def norm_names(model: Metamodel) -> dict[Norm, str]:
    names = _distinct([f"{n.role} {'avoids' if n.forbidden else 'meets'} {written(n.objective)}" for n in model.norms])
    return dict(zip(model.norms, names, strict=True))


def _distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return distinct


def _says(modality: str, agent: str, term: Term) -> Formula:
    return atom((modality, agent, term), f"{modality}({agent}, {written(term)})")


class Survey:
    """All that each agent ever held, in any state."""

    def __init__(self, model: Metamodel, possible: PossibleFacts, minds: Sequence[Mind]) -> None:
        self._model, self._possible = model, possible
        organisation: dict[str, set[Term]] = {}
        options: dict[str, set[Term]] = {}
        for mind in minds:
            organisation.setdefault(mind.member.host.name, set()).update(mind.organisation)
            options.setdefault(mind.member.host.name, set()).update(mind.options)
        self._organisation = {name: sorted(facts, key=written) for name, facts in organisation.items()}
        self._options = {name: sorted(facts, key=written) for name, facts in options.items()}

    def claims(self) -> Iterator[Claim]:
        for role, place in self._model.places.items():
            played = Formula("or", tuple(_says("Org", name, ("rea", name, role)) for name in self._organisation))
            statement = f"<>Org(a, rea(a, {role})), for some agent a"
            yield Claim(Property(f"{role} is played", statement, place), all_runs("F", played))
        for norm, name in norm_names(self._model).items():
            yield self._kept(norm, name)
        dependencies = self._model.dependencies
        names = _distinct([f"{d.provider} serves {d.dependant} with {written(d.objective)}" for d in dependencies])
        yield from map(self._served, dependencies, names)

    def _duties(self, norm: Norm) -> Iterator[tuple[str, Duty]]:
        for observer, facts in self._organisation.items():
            yield from ((observer, duty) for duty in map(duty_of, facts) if duty and duty.follows_from(norm))

    def _kept(self, norm: Norm, name: str) -> Claim:
        parts, notes = [], []
        for observer, duty in self._duties(norm):
            parts += self._kept_in_view(observer, duty)
            if duty.violation(self._model.modal) in self._organisation[observer]:
                whose = "own view" if observer == duty.agent else "view"
                notes.append(f"On some run, in {observer}'s {whose}, {duty.breach()}.")
        kept = "must never be violated" if norm.forbidden else "must always be met, and not after its deadline"
        words = f"The norm {kept}. A bystander who has only not heard is quoted, and decides nothing."
        gap = next((warning.message for warning in self._possible.gaps(norm)), "")
        vacuous = gap if parts else "the norm is never activated"
        property = Property(name, norm.text, norm.place, words)
        notes = list(dict.fromkeys(notes))
        return Claim(property, Formula("and", tuple(parts)), vacuous, sweeping=True, notes=notes, has_antecedents=False)

    def _anyone_believes(self, query: Term) -> Formula:
        return Formula("or", tuple(_says("B", name, query) for name in self._organisation))

    def _kept_in_view(self, observer: str, duty: Duty) -> list[Formula]:
        """The bearer may never hear of the condition or the deadline, so its own view is not enough."""
        active = _says("Org", observer, duty.fact(self._model.modal))
        clean = Formula("not", (_says("Org", observer, duty.violation(self._model.modal)),))
        threat, end = (duty.objective, duty.deadline) if duty.forbidden else (duty.deadline, duty.objective)
        ended = self._anyone_believes(end)
        if observer != duty.agent:
            # Once anybody believes what ends the duty, a bystander who thinks otherwise has only not heard.
            neglected = Formula("and", (active, Formula("E", (Formula("G", (Formula("not", (ended,)),)),))))
            kept = clean if duty.forbidden else Formula("and", (Formula("not", (neglected,)), clean))
            return [Formula("A", (Formula("R", (ended, Formula("or", (ended, kept)))),))]
        parts = [] if duty.forbidden else [whenever(active, all_runs("F", Formula("not", (active,))))]
        parts.append(all_runs("G", clean))
        # A negation is true for anybody who has not heard, so only the bearer's view can judge one.
        if not any(signature(part)[0] == NOT for part in subterms(threat)):
            overdue = Formula("and", (active, self._anyone_believes(threat), Formula("not", (ended,))))
            parts.append(Formula("not", (Formula("E", (Formula("F", (overdue,)),)),)))
        return parts

    def _served(self, dependency: Dependency, name: str) -> Claim:
        def players(role: str) -> list[str]:
            return [agent for agent, facts in self._organisation.items() if ("rea", agent, role) in facts]

        parts, wanted = [], ("send", dependency.dependant, "tell", dependency.objective)
        for provider, dependant in product(players(dependency.provider), players(dependency.dependant)):
            for option in self._options[provider]:
                if signature(option) == ("send", 3) and unify(wanted, option, {}) is not None:
                    facts = (
                        _says("Org", provider, ("rea", provider, dependency.provider)),
                        _says("B", provider, option[3]),
                        _says("Org", dependant, ("rea", dependant, dependency.dependant)),
                    )
                    premise = Formula("and", facts, text=" & ".join(fact.text for fact in facts))
                    parts.append(whenever(premise, all_runs("F", _says("B", dependant, option[3]))))
        objective = written(dependency.objective)
        statement = (
            f"[](Org(p, rea(p, {dependency.provider})) & B(p, {objective}) & Org(d, rea(d, {dependency.dependant})) "
            f"-> <>B(d, {objective})), for all agents p and d"
        )
        vacuous = "" if parts else f"no {dependency.provider} ever achieves {objective} for any {dependency.dependant}"
        return Claim(Property(name, statement, dependency.place), Formula("and", tuple(parts)), vacuous, sweeping=True)
