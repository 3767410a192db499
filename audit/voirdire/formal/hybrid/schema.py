"""The shape of a design in YAML. The texts inside it are read by `notation.py`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.functional_validators import PlainValidator


def _text(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError("text is needed here")
    if isinstance(value, list):
        raise ValueError("text is needed here, not a list: join the parts with `and`, and quote any that holds a comma")
    return value


Text = Annotated[Any, PlainValidator(_text)]
Point = Annotated[list[Annotated[float, Field(allow_inf_nan=False)]], Field(min_length=2, max_length=2)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, given: object) -> object:
        if isinstance(given, dict):
            known = {field.alias or name for name, field in cls.model_fields.items()}
            return {key: value for key, value in given.items() if value is not None or key not in known}
        return {} if given is None else given


class EdgeForm(_Part):
    source: str = Field(alias="from")
    target: str = Field(alias="to")
    label: str = ""
    guard: Text = None
    reset: Text = None


class _Container(_Part):
    initial: str = ""
    locations: dict[str, "LocationForm"] = Field(default_factory=dict)
    edges: list[EdgeForm] = Field(default_factory=list)


class AutomatonForm(_Container):
    labels: list[str] = Field(default_factory=list)


class LocationForm(_Container):
    """Simple; composite, with `locations`; or concurrent, with `automata`."""

    invariant: Text = None
    flow: Text = None
    automata: dict[str, AutomatonForm] = Field(default_factory=dict)
    at: Point | None = None
    """Where the editor draws it, inside its parent."""


class PropertyForm(_Part):
    check: str

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: object) -> object:
        return {"check": given} if isinstance(given, str) else given


class DesignForm(_Part):
    version: Literal[1] = 1
    name: str = ""
    constants: dict[str, Text] = Field(default_factory=dict)
    variables: dict[str, Any] = Field(default_factory=dict)
    initially: Text = None
    automata: dict[str, AutomatonForm] = Field(default_factory=dict)
    properties: dict[str, PropertyForm] = Field(default_factory=dict)


KEYS: dict[str, type[BaseModel]] = {
    "": DesignForm,
    "automata": AutomatonForm,
    "locations": LocationForm,
    "edges": EdgeForm,
    "properties": PropertyForm,
}
"""The form of the entries under each key."""
