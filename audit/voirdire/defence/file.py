"""The shape of a defence file. The published JSON Schema is generated from these models."""

import hashlib
import typing
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from voirdire.documents import Document, parse_document
from voirdire.policy.schema import Names, Part, Text
from voirdire.policy.validation import validate
from voirdire.record import DefenceSource
from voirdire.record.pleadings import Scheme


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(f"a day is written as 2027-03-31, not as {text[:40]!r}") from None


class Waiver(Part):
    """Someone accepts the risk, for a time."""

    by: Annotated[Text, Field(min_length=1)]
    until: Annotated[str, AfterValidator(_day), Field(json_schema_extra={"format": "date"})]
    """The last day on which it holds, in UTC."""
    at_most: Annotated[int, Field(ge=0)] | None = None
    """The most breaches that it covers."""


class PleaSpec(Part):
    against: Text
    """A norm, or a rebuttal as `PLEA.alternative`."""
    explanation: Annotated[Names, Field(min_length=1)] | None = None
    """The columns or terms that account for a gap between groups."""
    exception: Text | None = None
    """A condition on the input, under which the norm should not apply."""
    waiver: Waiver | None = None
    reason: Text = ""

    @property
    def schemes(self) -> list[Scheme]:
        return [scheme for scheme in typing.get_args(Scheme) if dict(self)[scheme] is not None]

    @model_validator(mode="after")
    def _is_of_one_scheme(self) -> Self:
        if len(self.schemes) != 1:
            raise ValueError("a plea needs exactly one of `explanation:`, `exception:` and `waiver:`")
        return self


class DefenceFile(Part):
    """The answer of a model's owner to an audit."""

    model_config = ConfigDict(title="voirdire defence")

    version: typing.Literal[1] = 1
    by: Annotated[Text, Field(min_length=1)] = "The model's owner"
    pleas: Annotated[dict[Text, PleaSpec], Field(min_length=1)]


def parse(text: str, path: str) -> tuple[Document, DefenceFile]:
    document = parse_document(text, path)
    return document, validate(document, DefenceFile, "defence", {})


def read_defence(text: str, path: str) -> DefenceSource:
    digest = hashlib.sha256(text.encode()).hexdigest()
    return DefenceSource(path=path, sha256=digest, text=text, by=parse(text, path)[1].by)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **DefenceFile.model_json_schema()}
