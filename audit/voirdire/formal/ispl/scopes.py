"""Look up the names in a condition, and check its types."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from voirdire.errors import InputError, suggest
from voirdire.formal.ispl.condition_parsing import COMPARISONS, Term
from voirdire.formal.ispl.model import ENVIRONMENT, Expression, Operation, Variable, spell
from voirdire.formal.ispl.tokens import Tokens

_BIT_OPERATORS = ("~", "&", "|", "^")
_ARITHMETIC = ("+", "-", "*", "/")
_KINDS = {"boolean": "a Boolean", "integer": "an integer", "enumeration": "an enumeration"}


@dataclass(frozen=True, slots=True)
class Scope:
    """What a section of the file may read."""

    tokens: Tokens
    section: Literal["local", "Evolution", "Evaluation", "InitStates"]
    declared: Mapping[str, Mapping[str, Variable]]
    """Each agent's variables by name, with its `Action`."""
    agent: str = ""
    observed: frozenset[Variable] = frozenset()

    def condition(self, term: Term) -> Expression:
        if term.operator in ("and", "or", "!"):
            return Operation(term.operator, tuple([self.condition(operand) for operand in term.operands]))
        if term.operator not in COMPARISONS:
            raise self._error(term, "syntax", "a condition is made of comparisons", "write one such as `ready = true`")
        first, second = term.operands
        if first.value == "Action":
            return self._action_test(term)
        if self.section == "InitStates" and (term.operator != "=" or not first.owner or second.operands):
            hint = "join tests such as `Robot.x = 1` with `and`, `or` and `!`"
            raise self._error(term, "syntax", "InitStates only tests that a variable equals a value or another", hint)
        left, right = self._value(first), self._value(second)
        if not any(isinstance(side, Variable | Operation) for side in (left, right)):
            for side in (first, second):
                self._no_stray_name(side, self._value(side))
            raise self._error(term, "type", "a comparison needs a variable on one side")
        self._match(first, left, second, right)
        self._match(second, right, first, left)
        if term.operator not in ("=", "<>") and _kind(left) == "enumeration":
            raise self._error(term, "type", "an enumeration has no order", "use `=` or `<>`")
        return Operation(term.operator, (left, right))

    def assignments(self, term: Term) -> dict[Variable, Expression]:
        assigned: dict[Variable, Expression] = {}
        for part in term.operands if term.operator == "and" else [term]:
            if part.operator != "=" or part.operands[0].operator != "name" or part.operands[0].owner:
                raise self._error(part, "syntax", "expected an assignment to one of the agent's own variables")
            name, source = part.operands
            target, value = self._value(name), self._value(source)
            self._no_stray_name(name, target)
            assert isinstance(target, Variable)
            if target in assigned:
                raise self._error(name, "duplicate", f"this line assigns `{target.name}` twice")
            self._match(name, target, source, value)
            if isinstance(value, Variable) and value.kind == "enumeration" and {*value.values} != {*target.values}:
                raise self._error(source, "type", f"{value} and {target} do not have the same values")
            assigned[target] = value
        return assigned

    def _action_test(self, term: Term) -> Expression:
        subject, action = term.operands
        if self.section != "Evolution":
            raise self._error(subject, "syntax", "only the condition of an evolution line can test an action")
        if term.operator != "=" or action.operator != "name" or action.owner:
            raise self._error(term, "syntax", "an action is tested by `Action = name`", "negate with `!Action = name`")
        variable = self._variables(subject, subject.owner or self.agent)["Action"]
        if action.value not in variable.values:
            hint = suggest(str(action.value), map(str, variable.values))
            raise self._error(action, "unknown-action", f"{variable.owner} has no action `{action.value}`", hint)
        return Operation("=", (variable, action.value))

    def _value(self, term: Term) -> Expression:
        """A bare name that is no variable comes back as text, for it may be a value of an enumeration."""
        if term.operator == "literal":
            return term.value
        if term.operator == "name":
            return self._name(term)
        if term.operator not in (*_BIT_OPERATORS, *_ARITHMETIC):
            raise self._error(term, "syntax", f"expected a value here, but `{term.operator}` makes a condition")
        operation = Operation(term.operator, tuple([self._value(operand) for operand in term.operands]))
        for operand, value in zip(term.operands, operation.operands, strict=True):
            if _kind(value) != _kind(operation):
                self._no_stray_name(operand, value)
                message = f"`{term.operator}` takes {_KINDS[_kind(operation)]}, and this is {_KINDS[_kind(value)]}"
                raise self._error(operand, "type", message)
        return operation

    def _name(self, term: Term) -> Expression:
        name = str(term.value)
        if name == "Action":
            raise self._error(term, "syntax", "an action is tested by `Action = name`")
        if not term.owner:
            return self.declared[self.agent].get(name, name) if self.agent else name
        variables = self._variables(term, term.owner)
        if name not in variables:
            hint = suggest(name, (other for other in variables if other != "Action"))
            raise self._error(term, "unknown-variable", f"{term.owner} has no variable `{name}`", hint)
        if term.owner == self.agent:
            raise self._error(term, "syntax", "an agent names its own variables without a prefix", f"write `{name}`")
        if self.agent and variables[name] not in self.observed:
            hint = "list it in Lobsvars" if term.owner == ENVIRONMENT else "agents see only each other's actions"
            raise self._error(term, "hidden-variable", f"{self.agent} cannot see {variables[name]}", hint)
        return variables[name]

    def _variables(self, term: Term, owner: str) -> Mapping[str, Variable]:
        if owner not in self.declared:
            raise self._error(term, "unknown-agent", f"there is no agent `{owner}`", suggest(owner, self.declared))
        return self.declared[owner]

    def _match(self, term: Term, value: Expression, other_term: Term, other: Expression) -> None:
        """Check that `other` is something that `value` can be compared with, or given."""
        if _kind(value) != _kind(other):
            self._no_stray_name(term, value)
            self._no_stray_name(other_term, other)
            message = f"this is {_KINDS[_kind(other)]}, and the other side is {_KINDS[_kind(value)]}"
            raise self._error(other_term, "type", message)
        if not isinstance(value, Variable) or isinstance(other, Operation):
            return
        if isinstance(other, Variable):
            if value.kind == "enumeration":
                ours, theirs = set(value.values), set(other.values)
                if not (ours <= theirs or theirs <= ours):
                    raise self._error(other_term, "type", f"neither {value} nor {other} has all the other's values")
        elif other not in value.values:
            if value.kind == "integer":
                hint = f"it runs from {value.values[0]} to {value.values[-1]}"
            else:
                hint = suggest(str(other), map(str, value.values))
            raise self._error(other_term, "unknown-value", f"`{spell(other)}` is not a value of {value}", hint)

    def _no_stray_name(self, term: Term, value: Expression) -> None:
        if isinstance(value, str):
            owners = [owner for owner, variables in self.declared.items() if value in variables]
            if owners and (not self.agent or owners[0] == ENVIRONMENT):
                hint = f"write {owners[0]}.{value}"
            else:
                hint = suggest(value, (name for name in self.declared.get(self.agent, ()) if name != "Action"))
            raise self._error(term, "unknown-variable", f"there is no variable `{value}` here", hint)

    def _error(self, term: Term, code: str, message: str, hint: str = "") -> InputError:
        return self.tokens.error(term.at, code, message, hint)


def _kind(value: Expression) -> str:
    if isinstance(value, Variable):
        return value.kind
    if isinstance(value, Operation):
        return "boolean" if value.operator in _BIT_OPERATORS else "integer"
    return "boolean" if isinstance(value, bool) else "integer" if isinstance(value, int) else "enumeration"
