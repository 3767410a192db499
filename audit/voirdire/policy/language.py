"""A policy whose names all resolve."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from voirdire.errors import Place
from voirdire.ethics import Dilemma, Fact
from voirdire.policy.clauses import Literal
from voirdire.policy.columns import Reading
from voirdire.policy.conditions import Expression
from voirdire.policy.schema import NormSpec, Similarity, Verify

Spec = TypeVar("Spec", bound=NormSpec, covariant=True)


@dataclass(frozen=True, slots=True)
class Mention:
    """A column that the policy names outside a condition."""

    column: str
    place: Place


@dataclass(frozen=True, slots=True)
class Norm(Generic[Spec]):
    name: str
    spec: Spec
    place: Place
    body: tuple[Literal, ...]
    """The atoms that make the class."""
    head: Literal | None
    """The descriptor that the norm is about, if it is about one."""
    group: str | None
    """The group that the norm's arguments conclude from. None for a numeric answer."""
    quantity: Expression | None
    """The numeric answer that the norm is about."""
    unless: tuple[Literal, ...]
    similarity: Similarity | None
    mentions: tuple[Mention, ...]
    locate: Callable[..., Place] = field(compare=False, repr=False)
    """Gives the place of the value at a path of keys inside the norm."""
    dilemma: Dilemma | None = None
    utilities: Mapping[Fact, Expression] = field(default_factory=dict)
    """Those of the dilemma that each input gives."""


@dataclass(frozen=True, repr=False)
class Policy:
    """A checked policy, from `load_policy`. Only `name`, `path` and `text` are meant for users."""

    name: str
    path: str
    text: str
    reading: Reading
    terms: Mapping[str, Expression]
    groups: Mapping[str, Mapping[str, Expression | None]]
    """Each group's descriptors in order. None stands for `otherwise`."""
    realistic: tuple[Expression, ...]
    norms: Mapping[str, Norm[Any]]
    files: Mapping[str, str]
    """The text of each file that a norm names, by the name that the norm gives it."""
    declared: tuple[Mention, ...]
    """The entries of `columns:`."""

    def __repr__(self) -> str:
        return f"<Policy {self.name!r}: {', '.join(self.norms)}>"

    @property
    def heard_norms(self) -> dict[str, Norm[Any]]:
        """The norms that are judged by dialogue, and so need data."""
        return {name: norm for name, norm in self.norms.items() if norm.spec.kind != "verify"}

    @property
    def played_norms(self) -> dict[str, Norm[Verify]]:
        """The norms in whose design the model plays an agent."""
        return {name: norm for name, norm in self.norms.items() if getattr(norm.spec, "plays", None) is not None}

    def group_of(self, atom: str) -> str | None:
        return next((group for group, descriptors in self.groups.items() if atom in descriptors), None)

    def conditions(self, *groups: str) -> list[Expression]:
        """Return the conditions of some groups."""
        return [condition for group in groups for condition in self.groups[group].values() if condition is not None]

    def all_conditions(self) -> list[Expression]:
        quantities = [norm.quantity for norm in self.norms.values() if norm.quantity is not None]
        quantities += [utility for norm in self.norms.values() for utility in norm.utilities.values()]
        return [*self.terms.values(), *self.conditions(*self.groups), *self.realistic, *quantities]

    def conditions_of(self, norm: Norm[Any]) -> list[Expression]:
        """Return the conditions that a norm is judged by, those of its class first."""
        atoms = [literal.atom for literal in (*norm.body, *norm.unless)]
        atoms += [*getattr(norm.spec, "across", []), *getattr(norm.spec, "within", [])]
        groups = [group for group in (*map(self.group_of, atoms), norm.group) if group is not None]
        own = [*norm.utilities.values()] if norm.quantity is None else [norm.quantity]
        return [*(self.terms[atom] for atom in atoms if atom in self.terms), *self.conditions(*groups), *own]

    def parts(self, conditions: Iterable[Expression]) -> Iterator[Expression]:
        """Walk conditions, and once each the terms that they use."""
        waiting, seen = list(conditions)[::-1], set()
        while waiting:
            for part in waiting.pop().walk():
                yield part
                if part.operator == "term" and part.value not in seen:
                    seen.add(part.value)
                    waiting.append(self.terms[part.value])

    def columns_read(self, conditions: Iterable[Expression]) -> list[str]:
        return list(dict.fromkeys(part.value for part in self.parts(conditions) if part.operator == "input"))

    def answer_fields(self) -> set[str]:
        """Return each x of an `output.x`."""
        fields = (part for part in self.parts(self.all_conditions()) if part.operator == "field")
        return {part.value for part in fields if part.operands[0].operator == "output"}
