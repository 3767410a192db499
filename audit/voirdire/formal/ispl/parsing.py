"""Read an ISPL file as MCMAS 1.3.0 does.

A syntax error ends the reading. Mistakes of names and types are gathered, one for each line that has any.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from voirdire.errors import Diagnostic, InputError, suggest
from voirdire.formal.ispl.condition_parsing import Term, read_term
from voirdire.formal.ispl.formula_parsing import Vocabulary, read_claim, read_fairness
from voirdire.formal.ispl.formulae import Claim
from voirdire.formal.ispl.model import ENVIRONMENT, Agent, EvolutionLine, Expression, Model, ProtocolLine, Variable
from voirdire.formal.ispl.scopes import Scope
from voirdire.formal.ispl.tokens import END, Tokens
from voirdire.limits import ISPL_BITS

_NAMELESS = "(nameless)"
"""MCMAS lets an empty protocol choose any pattern of bits, even one that stands for no action."""
_LAYOUT = (
    "an agent has Lobsvars (the Environment: Obsvars), Vars, RedStates, Actions, Protocol and Evolution, in this "
    "order; other dialects of ISPL than that of MCMAS 1.3.0 are not read"
)


def parse_model(text: str, path: str) -> Model:
    reader = _Reader(Tokens(text, path))
    try:
        model = reader.model()
    except InputError as error:
        raise InputError(*reader.errors, *error.diagnostics) from None
    if reader.errors:
        raise InputError(*reader.errors)
    return model


def parse_claim(text: str, model: Model, name: str, path: str = "--property") -> Claim:
    """Read one formula about a model. The closing semicolon may be left out."""
    tokens = Tokens(text, path)
    claim = read_claim(tokens, Vocabulary(model.propositions, model.agents, model.groups), name)
    if tokens.accept(";") and tokens.next != END:
        raise tokens.unexpected("one formula only")
    if tokens.next != END:
        raise tokens.unexpected("a connective or the end of the formula")
    return claim


def parse_condition(text: str, model: Model, path: str) -> Expression:
    """Read a condition on the state, as Evaluation would hold it."""
    tokens = Tokens(text, path)
    term = read_term(tokens)
    if tokens.next != END:
        raise tokens.unexpected("an operator or the end of the condition")
    declared = {name: {v.name: v for v in agent.variables} for name, agent in model.agents.items()}
    return Scope(tokens, "Evaluation", declared).condition(term)


@dataclass(slots=True)
class _Draft:
    """An agent whose conditions must wait, because they may test the actions of later agents."""

    name: str
    at: int
    variables: dict[str, Variable] = field(default_factory=dict)
    observed: list[Variable] = field(default_factory=list)
    red: Term | None = None
    protocol: list[tuple[Term | None, tuple[str, ...]]] = field(default_factory=list)
    evolution: list[tuple[int, Term, Term]] = field(default_factory=list)


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self.declared: dict[str, dict[str, Variable]] = {}
        self.public: list[Variable] = []
        self.bits = 0

    def model(self) -> Model:
        tokens, single = self.tokens, False
        if tokens.accept("Semantics"):
            tokens.expect("=")
            single = tokens.one_of("MultiAssignment", "SingleAssignment", "MA", "SA").startswith("S")
            tokens.expect(";")
        drafts = [self._draft()]
        while tokens.next == "Agent" or drafts[-1].name == ENVIRONMENT:
            drafts.append(self._draft())
        agents = {draft.name: self._agent(draft, single) for draft in drafts}
        propositions = self._propositions()
        initial_place = tokens.place(tokens.at)
        tokens.expect("InitStates")
        initial = self._condition(Scope(tokens, "InitStates", self.declared), self._term(";"))
        tokens.expect("end", "InitStates")
        groups = self._groups()
        vocabulary = Vocabulary(propositions, agents, groups)
        fairness_place, fairness = tokens.place(tokens.at), []
        for _ in self._lines("Fairness", optional=True):
            with self._formula_line():
                fairness.append(read_fairness(tokens, vocabulary))
        claims = []
        for number in self._lines("Formulae"):
            with self._formula_line():
                claims.append(read_claim(tokens, vocabulary, f"formula {number}"))
        if tokens.next != END:
            raise tokens.unexpected("the end of the file")
        return Model(
            single, agents, propositions, initial, groups, tuple(fairness), tuple(claims),
            initial_place, fairness_place, tuple(self.warnings),
        )  # fmt: skip

    def _lines(self, section: str, *, optional: bool = False, needs: str = "", colon: bool = False) -> Iterator[int]:
        """Open a section, yield the number of each line for the caller to read it, and close the section."""
        tokens, number = self.tokens, 0
        if not tokens.accept(section):
            if optional:
                return
            raise tokens.unexpected(f"`{section}`", _LAYOUT if colon else "")
        tokens.expect(*[":"] * colon)
        while tokens.next != "end":
            number += 1
            yield number
        if needs and not number:
            raise tokens.unexpected(needs, f"this {section} section may not be empty")
        tokens.expect("end", section)

    def _term(self, closing: str) -> Term:
        term = read_term(self.tokens)
        if not self.tokens.accept(closing):
            hint = "a condition has no `->`: write `!a or b`" if self.tokens.next == "->" else ""
            raise self.tokens.unexpected(f"`{closing}` or an operator", hint)
        return term

    def _draft(self) -> _Draft:
        tokens = self.tokens
        tokens.expect("Agent")
        at = tokens.at
        draft = _Draft(tokens.name("the name of an agent") if self.declared else tokens.agent(), at)
        if draft.name in self.declared:
            raise tokens.error(at, "duplicate", f"there is already an agent `{draft.name}`")
        self.declared[draft.name] = draft.variables
        ordinary = draft.name != ENVIRONMENT
        if ordinary:
            draft.observed = self.public + self._lobsvars()
        else:
            for _ in self._lines("Obsvars", optional=True, colon=True):
                self._variable(draft)
            self.public = list(draft.variables.values())
        for _ in self._lines("Vars", optional=not ordinary, needs="a variable" * ordinary, colon=True):
            self._variable(draft)
        for number in self._lines("RedStates", optional=True, colon=True):
            if number > 1:
                raise tokens.unexpected("`end`", "RedStates holds one condition: join several with `or`")
            draft.red = self._term(";")
        if not tokens.accept("Actions"):
            raise tokens.unexpected("`Actions`", _LAYOUT)
        tokens.expect("=")
        actions = tuple(dict.fromkeys(tokens.braced(tokens.name, may_be_empty=not ordinary)))
        tokens.expect(";")
        at = tokens.at
        self._protocol(draft, actions, ordinary)
        if not draft.protocol and len(actions).bit_count() > 1:
            actions += (_NAMELESS,)
            message = "as in MCMAS, this empty protocol also allows a nameless action, which no line can test"
            self.warnings.append(tokens.place(at).warning("nameless-action", message, "list the actions under `Other`"))
        self._declare(draft, Variable(draft.name, "Action", "enumeration", actions), at)
        for _ in self._lines("Evolution", needs="an evolution line" * ordinary, colon=True):
            draft.evolution.append((tokens.at, self._term("if"), self._term(";")))
        tokens.expect("end", "Agent")
        return draft

    def _lobsvars(self) -> list[Variable]:
        if not self.tokens.accept("Lobsvars"):
            return []
        self.tokens.expect("=")
        private = {name: v for name, v in self.declared.get(ENVIRONMENT, {}).items() if v not in self.public}
        private.pop("Action", None)
        message = "the Vars of the Environment have no"
        names = self._members(self.tokens.name, list(private), "unknown-variable", message, may_be_empty=True)
        return [private[name] for name in names]

    def _members(
        self, read: Callable[[], str], known: list[str], code: str, message: str, *, may_be_empty: bool = False
    ) -> tuple[str, ...]:
        """Read `{a, b};`, where each member must be known."""
        members = self.tokens.braced(lambda: (self.tokens.at, read()), may_be_empty=may_be_empty)
        self.tokens.expect(";")
        for at, name in members:
            if name not in known:
                self._fault(at, code, f"{message} `{name}`", suggest(name, known))
        return tuple(dict.fromkeys(name for _, name in members if name in known))

    def _variable(self, draft: _Draft) -> None:
        tokens, at = self.tokens, self.tokens.at
        name = tokens.name("a variable")
        tokens.expect(":")
        if tokens.accept("boolean"):
            variable = Variable(draft.name, name, "boolean", (False, True))
        elif tokens.next == "{":
            variable = Variable(draft.name, name, "enumeration", tuple(dict.fromkeys(tokens.braced(tokens.name))))
        elif tokens.next == "-" or tokens.next.isdigit():
            low = tokens.integer()
            tokens.expect("..")
            variable = Variable(draft.name, name, "integer", range(low, tokens.integer() + 1))
            if not variable.values:
                raise tokens.error(at, "type", f"the range of `{name}` is empty")
        else:
            raise tokens.unexpected("a type", "write `boolean`, a range such as `0..3`, or values in braces")
        tokens.expect(";")
        if name in draft.variables:
            message = f"`{name}` is declared again, and the first declaration counts"
            self.warnings.append(tokens.place(at).warning("redefined", message))
            return
        self._declare(draft, variable, at)
        values = variable.values if variable.kind == "enumeration" else ()
        clashes = [str(value) for value in values if value in draft.variables]
        clashes += [name for other in draft.variables.values() if other.kind == "enumeration" and name in other.values]
        for clash in clashes[:1]:
            self._fault(at, "duplicate", f"`{clash}` names both a variable of {draft.name} and one of its values")

    def _declare(self, draft: _Draft, variable: Variable, at: int) -> None:
        draft.variables[variable.name] = variable
        self.bits += max(variable.width, 1)
        ISPL_BITS.check(self.bits, self.tokens.place(at))

    def _protocol(self, draft: _Draft, actions: tuple[str, ...], ordinary: bool) -> None:
        tokens = self.tokens
        for _ in self._lines("Protocol", needs="a protocol line" * ordinary, colon=True):
            if draft.protocol and draft.protocol[-1][0] is None:
                raise tokens.unexpected("`end`", "`Other` is the last line of a protocol")
            condition = None if tokens.accept("Other") else self._term(":")
            tokens.expect(*[":"] * (condition is None))
            allowed = self._members(tokens.name, list(actions), "unknown-action", f"{draft.name} has no action")
            draft.protocol.append((condition, allowed))

    def _agent(self, draft: _Draft, single: bool) -> Agent:
        local = Scope(self.tokens, "local", self.declared, draft.name, frozenset(draft.observed))
        evolving, evolution = replace(local, section="Evolution"), []
        for at, result, guard in draft.evolution:
            if single and result.operator == "and":
                self._fault(result.at, "syntax", "under SingleAssignment a line assigns one variable")
            try:
                assignments = local.assignments(result)
                evolution.append(EvolutionLine(assignments, evolving.condition(guard), self.tokens.place(at)))
            except InputError as error:
                self.errors += error.diagnostics
        *variables, action = draft.variables.values()
        return Agent(
            draft.name,
            tuple(variables),
            tuple(draft.observed),
            action,
            False if draft.red is None else self._condition(local, draft.red),
            tuple(
                ProtocolLine(None if term is None else self._condition(local, term), allowed)
                for term, allowed in draft.protocol
            ),
            tuple(evolution),
            self.tokens.place(draft.at),
        )

    def _propositions(self) -> dict[str, Expression]:
        tokens, propositions = self.tokens, dict[str, Expression]()
        scope = Scope(tokens, "Evaluation", self.declared)
        for _ in self._lines("Evaluation", needs="a proposition"):
            name = tokens.name("a proposition")
            self._warn_if_repeated(name, name in propositions)
            tokens.expect("if")
            propositions[name] = self._condition(scope, self._term(";"))
        return propositions

    def _groups(self) -> dict[str, tuple[str, ...]]:
        tokens, groups = self.tokens, dict[str, tuple[str, ...]]()
        for _ in self._lines("Groups", optional=True):
            name = tokens.name("a group")
            self._warn_if_repeated(name, name in groups)
            tokens.expect("=")
            groups[name] = self._members(tokens.agent, list(self.declared), "unknown-agent", "there is no agent")
        return groups

    def _warn_if_repeated(self, name: str, repeated: bool) -> None:
        if repeated:
            place = self.tokens.place(self.tokens.at - 1)
            self.warnings.append(place.warning("redefined", f"`{name}` is defined again, and this definition counts"))

    def _condition(self, scope: Scope, term: Term) -> Expression:
        try:
            return scope.condition(term)
        except InputError as error:
            self.errors += error.diagnostics
            return False

    @contextmanager
    def _formula_line(self) -> Iterator[None]:
        """After an unknown name, go on with the next formula."""
        try:
            yield
        except InputError as error:
            if not error.diagnostics[0].code.startswith("unknown-"):
                raise
            self.errors += error.diagnostics
            while self.tokens.next not in (";", END):
                self.tokens.take()
        self.tokens.expect(";")

    def _fault(self, at: int, code: str, message: str, hint: str = "") -> None:
        self.errors.append(self.tokens.place(at).error(code, message, hint))
