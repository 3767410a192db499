"""Read AORTA's organisational metamodel (`.mm`) and reasoning rules (`.aorta`)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from voirdire.errors import Diagnostic, InputError, Place, suggest
from voirdire.formal.explicit import Language, Source
from voirdire.formal.organisation.reading import TERMS, read_term
from voirdire.formal.organisation.terms import (
    LIST,
    NOT,
    Signature,
    Term,
    Variable,
    signature,
    stored,
    subterms,
    written,
)

_LANGUAGE = Language(
    r"""
    metamodel: _ROLES_HEADING role* _OBJECTIVES_HEADING objective* (_DEPENDENCIES_HEADING dependency*)? norms? clauses?
    role: NAME _objectives? "."
    objective: literal _objectives? "."
    _objectives: ":" (literal (";" literal)*)?
    dependency: NAME ">" NAME ":" literal "."
    norms: (OBLIGATIONS_HEADING | NORMS_HEADING) norm*
    norm: NAME ["=" VARIABLE] ["[" NAME "]"] ":" aim "<" any "|" any "."
    ?aim: state | state ("," state)+ -> all
    ?state: sum | sum relation sum -> infix | _NEGATION state -> negated
    clauses: _RULES_HEADING clause*
    clause: literal [":-" any] "."

    rules: (rule | block)*
    block: "if" any "{" rules "}"
    rule: option ":" any "=>" literal "."
    ?option: literal | _NEGATION literal -> negated

    ?any: all (";" all)*
    ?all: argument ("," argument)*
    ?argument: sum | sum relation sum -> infix | sum less sum -> infix | _NEGATION argument -> negated
    ?sum: product | sum adding product -> infix
    ?product: factor | product times factor -> infix
    ?factor: term | "(" any ")"
    !relation: "=" | "\\=" | "==" | "\\==" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "is"
    !less: "<"
    !adding: "+" | "-"
    !times: "*" | "/" | "mod"
    _NEGATION: /~|\\\+/
    _ROLES_HEADING.2: /ROLES\s*:/
    _OBJECTIVES_HEADING.2: /OBJECTIVES\s*:/
    _DEPENDENCIES_HEADING.2: /DEPENDENCIES\s*:/
    OBLIGATIONS_HEADING.2: /OBLIGATIONS\s*:/
    NORMS_HEADING.2: /NORMS\s*:/
    _RULES_HEADING.2: /RULES\s*:/
    %ignore /%[^\n]*/
    """
    # Here `//` would be Prolog's integer division, so it is a comment only at the start of a line.
    + TERMS.replace(r"/\/\/[^\n]*/", r"/(?<![^\n])\/\/[^\n]*/"),
    starts=("metamodel", "rules"),
    hints={
        "metamodel": "the sections are ROLES:, OBJECTIVES:, DEPENDENCIES:, OBLIGATIONS: or NORMS:, and RULES:, in "
        "that order; an obligation is `role: objective < deadline | condition.`",
        "rules": "a rule is `option : context => action.`",
    },
    unsupported={r"!": "the cut is", r"\|\s*\w+\s*\]": "a list's tail is", r"(?<=-)>|->": "if-then-else is"},
)
ACTIONS = (("enact", 1), ("deact", 1), ("commit", 1), ("drop", 1), ("send", 2))
_OPTIONS = (("role", 1), ("obj", 1), ("send", 3), ("norm", 4), ("viol", 4), ("true", 0))
_MISSING = {
    *((name, 1) for name in ("assert", "asserta", "assertz", "retract", "var", "nonvar", "ground", "atom", "once")),
    *((name, 3) for name in ("bagof", "setof", "append", "between", "functor")),
    ("forall", 2),
}


@dataclass(frozen=True, slots=True, eq=False)
class Norm:
    role: str
    bearer: Variable
    forbidden: bool
    objective: Term
    deadline: Term
    condition: Term
    place: Place
    text: str


@dataclass(frozen=True, slots=True)
class Dependency:
    dependant: str
    provider: str
    objective: Term
    place: Place


@dataclass(frozen=True, slots=True)
class Clause:
    head: Term
    body: Term
    place: Place


@dataclass(frozen=True, slots=True)
class Rule:
    option: Term
    context: Term
    action: Term
    place: Place


@dataclass(slots=True)
class Metamodel:
    roles: dict[str, list[Term]] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    """Where each role is declared."""
    objectives: list[tuple[Term, list[Term]]] = field(default_factory=list)
    dependencies: list[Dependency] = field(default_factory=list)
    norms: list[Norm] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    modal: bool = False
    """Whether it is of AORTA's 2015 version, whose `NORMS:` oblige or forbid."""

    def declared(self) -> set[Signature]:
        """Return the predicates that are listed as objectives."""
        lists = (*self.roles.values(), *([objective, *parts] for objective, parts in self.objectives))
        return {signature(stored(objective)) for objectives in lists for objective in objectives}

    def facts(self) -> Iterator[Term]:
        """Yield what every agent knows of the organisation (the paper's Definition 1)."""
        for norm in self.norms:
            modality = ["forbidden" if norm.forbidden else "obliged"] if self.modal else []
            yield ("cond", norm.role, *modality, norm.objective, norm.deadline, norm.condition)
        yield from (("role", role, (LIST, *objectives)) for role, objectives in self.roles.items())
        yield from (("obj", objective, (LIST, *parts)) for objective, parts in self.objectives)
        yield from (("dep", each.dependant, each.provider, each.objective) for each in self.dependencies)


def read_metamodel(source: Source) -> Metamodel:
    model = Metamodel()

    def role(name: Any) -> str:
        if name not in model.roles:
            raise InputError(
                source.place(name).error("unknown-role", f"`{name}` is no role", suggest(name, model.roles))
            )
        return str(name)

    entries: Any = _LANGUAGE.parse(source, "metamodel").children
    for entry in entries:
        if entry.data == "norms":
            model.modal = entry.children[0].type == "NORMS_HEADING"
            model.norms = [_norm(node, role(node.children[0]), model.modal, source) for node in entry.children[1:]]
        elif entry.data == "clauses":
            model.clauses = [read_clause(node, source) for node in entry.children]
        elif entry.data == "dependency":
            dependant, provider, objective = entry.children
            served = read_term(objective, source)
            model.dependencies.append(Dependency(role(dependant), role(provider), served, source.place(entry)))
        else:
            first, *others = (read_term(child, source) for child in entry.children)
            if entry.data == "objective":
                model.objectives.append((first, others))
            elif first in model.roles:
                raise InputError(source.place(entry).error("duplicate", f"the role `{first}` is declared twice"))
            else:
                model.roles[first], model.places[first] = others, source.place(entry)
    return model


def _norm(node: Any, role: str, modal: bool, source: Source) -> Norm:
    _, bearer, modality, *parts = node.children
    if modality not in ((None, "obliged", "forbidden") if modal else (None, "obliged")):
        hint = "a norm is [obliged], or else [forbidden] in a section headed NORMS:"
        raise InputError(source.place(modality).error("syntax", f"did not expect `{modality}`", hint))
    objective, deadline, condition = (read_term(part, source) for part in parts)
    variable, place = Variable(bearer or "_bearer#"), source.place(node)
    return Norm(role, variable, modality == "forbidden", objective, deadline, condition, place, source.written(node))


def read_clause(node: Any, source: Source) -> Clause:
    head, body = node.children
    return Clause(read_term(head, source), "true" if body is None else read_term(body, source), source.place(node))


def read_rules(source: Source, warnings: list[Diagnostic]) -> list[Rule]:
    def within(group: Any, guards: tuple[Term, ...]) -> Iterator[Rule]:
        for node in group.children:
            if node.data == "block":
                yield from within(node.children[1], (*guards, read_term(node.children[0], source)))
                continue
            option, context, action = (read_term(child, source) for child in node.children)
            negated = signature(option)[0] == NOT
            _expect(
                option[1] if negated else option, _OPTIONS[:2] if negated else _OPTIONS, "option", source.place(node)
            )
            _expect(action, ACTIONS, "action", source.place(node.children[2]))
            if negated and option[1][0] == "obj":
                warnings.append(source.place(node).warning("idle-rule", "only a message can bring the option ~obj"))
            if signature(option) == ("send", 3) and signature(option[3]) == ("rea", 2):
                # Programs of 2015 leave it to AORTA to see that an enactment is organisational.
                option = (*option[:3], ("org", option[3]))
            yield Rule(option, (",", *guards, context), action, source.place(node))

    return list(within(_LANGUAGE.parse(source, "rules"), ()))


def refuse_missing_built_ins(model: Metamodel, rules: Iterable[Rule]) -> None:
    """Read as a belief, one of Prolog's own predicates would be false without a word."""
    queries = [((",", norm.objective, norm.deadline, norm.condition), norm.place) for norm in model.norms]
    queries += [(clause.body, clause.place) for clause in model.clauses] + [
        (rule.context, rule.place) for rule in rules
    ]
    missing = _MISSING - {signature(clause.head) for clause in model.clauses}
    for query, place in queries:
        for name, arity in map(signature, subterms(query)):
            if (name, arity) in missing:
                raise InputError(place.error("unsupported", f"Prolog's {name}/{arity} is not supported"))


def _expect(term: Term, known: tuple[tuple[str, int], ...], what: str, place: Place) -> None:
    if signature(term) not in known:
        hint = "choose from " + ", ".join(f"{name}/{arity}" for name, arity in known)
        raise InputError(place.error("unsupported", f"`{written(term)}` is no {what} of AORTA", hint))
