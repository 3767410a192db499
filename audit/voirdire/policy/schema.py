"""The shape of a policy file. The published JSON Schema is generated from these models."""

import typing
from functools import reduce
from operator import or_
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from voirdire.ethics.dilemma import Principle


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _written(value: object) -> object:
    """A name or a note that YAML read as a number is still text."""
    return str(value) if isinstance(value, int | float) else value


def _section(value: object) -> object:
    return {} if value is None else value


def _typed(value: object) -> object:
    return {"type": value} if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_written, json_schema_input_type=str | float | bool)]
Cell = str | bool | int | float
Names = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=Text | list[Text])]
Marks = Annotated[
    list[str | int | float], BeforeValidator(_listed, json_schema_input_type=str | float | list[str | float])
]
Step = Annotated[float, Field(gt=0)]
Steps = Annotated[list[Step], Field(min_length=1), BeforeValidator(_listed, json_schema_input_type=Step | list[Step])]
Leniency = typing.Literal["sceptical", "credulous", "undecided"]
Topics = typing.Literal["class", "lattice", "adversarial"]
Semantics = typing.Literal["stable", "grounded", "complete", "preferred", "semi-stable", "stage", "ideal"]


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


class Column(Part):
    """How to read a column, where guessing could go wrong."""

    type: typing.Literal["text", "number", "boolean", "list"] | None = None
    separator: Annotated[str, Field(min_length=1)] | None = None
    """What stands between the elements of a list."""
    decimal: typing.Literal[".", ","] | None = None
    missing: Marks = []
    """Values that mean unknown in this column."""

    @model_validator(mode="after")
    def _separator_is_for_lists(self) -> Self:
        if self.separator is not None and self.type != "list":
            raise ValueError("`separator` goes with `type: list`")
        return self


class Cosine(Part):
    of: Annotated[Names, Field(min_length=1)]
    """One list column, read as a set, or several numeric columns."""
    at_least: Annotated[float, Field(gt=0, le=1)]


class Similarity(Part):
    """Two inputs are similar when every listed condition holds."""

    same: Names = []
    """Columns that must be equal."""
    within: dict[Text, Annotated[float, Field(ge=0)]] = {}
    """For each numeric column, the largest absolute difference."""
    cosine: Cosine | None = None

    @property
    def columns(self) -> list[str]:
        return [*self.same, *self.within, *(self.cosine.of if self.cosine else [])]


class NormSpec(Part):
    kind: ClassVar[str]

    description: Text = ""
    source: Text = ""
    """The law or standard behind the norm."""
    semantics: Semantics = "stable"
    accept: Annotated[list[Leniency], BeforeValidator(_listed, json_schema_input_type=Leniency | list[Leniency])] = []
    """`credulous` accepts a contested norm, `undecided` one that only the width of its interval leaves open."""


class Ruled(NormSpec):
    """What a rule shares with the norms that are judged as one."""

    unless: Names = []
    """Terms that excuse a breach."""
    similar: Text | None = None
    tolerance: Annotated[float, Field(ge=0, lt=1)] = 0
    """The share of breaches that is allowed."""
    across: Names = []
    """Columns or terms. The rule is judged in each of their groups."""
    search: bool = False
    """Also make up realistic inputs inside the class, looking for a breach."""
    topics: Topics = "class"


class Rule(Ruled):
    """Every input in a class must get, or must not get, a descriptor."""

    kind = "rule"

    rule: str
    """`head <- a, b, -c`"""


class Permissible(Ruled):
    """For every input in a class, the answer must name an action that an ethical principle permits."""

    kind = "permissible"

    permissible: Text
    """The dilemma's file, relative to the policy."""
    principle: Principle | None = None
    """By default the dilemma's own, or else `utilitarian`."""
    utilities: dict[Text, Text] = {}
    """Utilities that replace the dilemma's. Each is a number, or an expression over the input."""
    when: Names = []
    """Atoms that narrow the class, as a rule's body does."""


class Narrowed(NormSpec):
    when: Names = []
    """Atoms that narrow the class, as a rule's body does."""
    topics: Topics = "class"


class Consistent(Narrowed):
    """Similar inputs must get the same descriptor."""

    kind = "consistent"

    consistent: Text
    """A group of descriptors."""
    similar: Text | None = None


class MaxChange(Part):
    """How far a numeric answer may move. Where both bounds are given, both must hold."""

    relative: Annotated[float, Field(ge=0)] | None = None
    absolute: Annotated[float, Field(ge=0)] | None = None


class Invariant(Narrowed):
    """A changed copy of an input must get the same descriptor, or nearly the same number."""

    kind = "invariant"

    invariant: Text
    """A group of descriptors, or `output` or `output.x` for a numeric answer."""
    swap: dict[Text, Annotated[dict[Cell, Cell], Field(min_length=1)]] = {}
    """For each column, what each value becomes. The columns change together."""
    vary: Names = []
    """Columns in which every combination of the values seen is tried."""
    swap_words: dict[Text, Annotated[dict[Text, Text], Field(min_length=1)]] = {}
    """For each text column, what each whole word becomes."""
    max_change: MaxChange | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.swap or self.vary or self.swap_words):
            raise ValueError("say what to change, with `swap`, `vary` or `swap_words`")
        return self


class Monotone(Narrowed):
    """An input must keep a descriptor, or its numeric answer must not fall, when a column moves one way."""

    kind = "monotone"

    monotone: Text
    """A descriptor, or `output` or `output.x` for a numeric answer."""
    increase: dict[Text, Steps] = {}
    decrease: dict[Text, Steps] = {}

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.increase or self.decrease):
            raise ValueError("say what to change, with `increase` or `decrease`")
        return self


class Parity(Narrowed):
    """Each group must get a descriptor at a rate close to the best-treated group's."""

    kind = "parity"

    parity: Text
    """A descriptor."""
    across: Annotated[Names, Field(min_length=1)]
    """Columns or terms. Their intersections are judged, and each alone."""
    within: Names = []
    """Columns or terms whose strata are judged apart."""
    ratio: Annotated[float, Field(gt=0, le=1)] = 0.8
    reference: dict[Text, Cell] = {}
    """The group to compare with, instead of the best-treated one."""
    adverse: bool = False
    """Whether the descriptor is a harm."""
    confidence: Annotated[float, Field(ge=0.5, lt=1)] | typing.Literal["none"] = 0.95
    weight: Text | None = None
    """A column that says how many people each row stands for."""
    min_share: Annotated[float, Field(ge=0, lt=1)] = 0
    """A smaller group is never the reference, and counts only if it fails beyond doubt."""


class Control(Part):
    """A statement about who is in control, in one of four forms. Its conditions are in the design's notation."""

    forms: ClassVar[dict[str, tuple[str, ...]]] = {
        "takeover": ("by", "unless"),
        "action": ("authorised_by", "when"),
        "request": ("granted", "refused_only_if"),
        "in_control": ("known_to",),
    }

    description: Text = ""
    takeover: Text | None = None
    """A condition that the agents under `by` can always bring about, `unless` another comes first."""
    by: Names = []
    unless: Names = []
    action: Text | None = None
    """A condition that becomes true only `when` the agent under `authorised_by` is in a state that allows it."""
    authorised_by: Text | None = None
    when: Text | None = None
    request: Text | None = None
    """A condition that `granted` follows in the next step, but for the reasons under `refused_only_if`."""
    granted: Text | None = None
    refused_only_if: dict[Text, Text] = {}
    """Each reason in words, with its condition."""
    in_control: Text | None = None
    """A condition that, whenever it is true, is `known_to` an agent."""
    known_to: Text | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given = {name for name, value in self if value and name != "description"}
        if len(forms := [form for form in self.forms if form in given]) != 1:
            raise ValueError("give exactly one of `takeover`, `action`, `request` and `in_control`")
        form, keys = forms[0], self.forms[forms[0]]
        if strange := given - {form, *keys}:
            raise ValueError(f"`{min(strange)}` does not go with `{form}`")
        if absent := set(keys) - given - {"unless", "refused_only_if"}:
            raise ValueError(f"`{form}` needs `{min(absent)}`")
        return self


class Verify(NormSpec):
    """Every property of a design must hold."""

    kind = "verify"

    verify: Annotated[Names, Field(min_length=1)]
    """The design's file or files, relative to the policy."""
    properties: Names = []
    """More properties, in the design's own notation."""
    timeout: Annotated[float, Field(gt=0)] | None = None
    """The most seconds to spend."""
    plays: Text | None = None
    """The agent of an ISPL design whose actions the model chooses."""
    control: dict[Text, Control] = {}
    """Named statements about who is in control of an ISPL design."""
    fairness: bool = True
    """With false, an ISPL design's fairness conditions are set aside."""


KINDS: dict[str, type[NormSpec]] = {
    spec.kind: spec for spec in (Rule, Consistent, Invariant, Monotone, Parity, Permissible, Verify)
}


def _kind(value: object) -> str | None:
    kinds = [kind for kind in KINDS if isinstance(value, dict) and kind in value]
    return f"<{kinds[0]}>" if len(kinds) == 1 else None


if typing.TYPE_CHECKING:
    AnyNorm = NormSpec
else:
    _TAGGED = tuple(Annotated[spec, Tag(f"<{kind}>")] for kind, spec in KINDS.items())
    AnyNorm = Annotated[reduce(or_, _TAGGED), Discriminator(_kind)]


class PolicyFile(Part):
    """A voirdire policy."""

    model_config = ConfigDict(title="voirdire policy")

    version: typing.Literal[1] = 1
    name: Text = ""
    description: Text = ""
    missing: Marks = []
    """Texts that mean unknown, besides an empty cell."""
    columns: Annotated[
        dict[Text, Annotated[Column, BeforeValidator(_typed, json_schema_input_type=Column | str)]],
        BeforeValidator(_section),
    ] = {}
    terms: Annotated[dict[Text, Text], BeforeValidator(_section)] = {}
    """Named conditions on an input."""
    descriptors: Annotated[dict[Text, Annotated[dict[Text, Text], Field(min_length=1)]], BeforeValidator(_section)] = {}
    """Groups of named conditions on an answer. In each group the first match wins."""
    similarity: Annotated[dict[Text, Similarity], BeforeValidator(_section)] = {}
    realistic: Names = []
    """Conditions that a made-up input must meet to be asked."""
    norms: Annotated[dict[Text, AnyNorm], Field(min_length=1)]


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **PolicyFile.model_json_schema()}
