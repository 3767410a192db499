"""The keys of a parity norm."""

import typing
from types import MappingProxyType
from typing import Annotated

from pydantic import Field

from voirdire.errors import suggest
from voirdire.norms.shared.topics import TopicKeys
from voirdire.policy import Resolver, Uses
from voirdire.policy.schema import Cell, Names, Narrowed, Text, Truthful


class Parity(Narrowed, Truthful, TopicKeys):
    """Each group must get a descriptor at a rate close to the best-treated group's."""

    kind = "parity"
    in_version_1 = MappingProxyType({"interval": "exact"})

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
    test: typing.Literal["interval", "significance"] = "interval"
    """With `significance`, the plain ratio decides, and a group fails only if its gap is significant too."""
    interval: typing.Literal["score", "exact"] = "score"
    """`exact` divides one rate's exact bound by the other's, and is far more often undecided."""
    weight: Text | None = None
    """A column that says how many people each row stands for, all of whom were observed."""
    survey_weight: Text | None = None
    """A column of sampling weights. They give the rates, and their effective size gives the certainty."""
    min_share: Annotated[float, Field(ge=0, lt=1)] = 0
    """A smaller group is never the reference, and counts only if it fails beyond doubt."""

    @property
    def risk(self) -> float:
        """The chance of a wrong verdict that is allowed. With no confidence, it is that of the figures shown."""
        return 1 - (0.95 if self.confidence == "none" else self.confidence)

    def uses(self, resolve: Resolver) -> Uses:
        for name in (name for name in self.reference if name not in self.across):
            message, hint = f"`{name}` is not listed under `across`", suggest(name, self.across)
            resolve.refuse(resolve.key_place("reference", name), "invalid-value", message, hint)
        names = [*self.across, *self.within]
        if twice := [name for name in names if names.count(name) > 1]:
            message = f"`{twice[0]}` stands twice in `across` and `within`"
            resolve.refuse(resolve.place("across"), "invalid-value", message)
        if self.weight is not None and self.survey_weight is not None:
            message, hint = "a row has only one weight", "keep `weight` for counts, or `survey_weight` for a sample"
            resolve.refuse(resolve.place("survey_weight"), "invalid-value", message, hint)
        if self.test == "significance" and self.confidence == "none":
            message = "`test: significance` tests chance, which `confidence: none` ignores"
            resolve.refuse(resolve.place("test"), "invalid-value", message, "keep one of the two")
        key, weight = ("weight", self.weight) if self.survey_weight is None else ("survey_weight", self.survey_weight)
        return Uses(
            body=self.limited(resolve.atoms(self.when, "when"), resolve),
            head=resolve.descriptor(self.parity, "parity"),
            terms=resolve.terms(names),
            truth=None if self.truth is None else resolve.term(self.truth, "truth"),
            protected=resolve.terms(self.across),
            mentions=resolve.columns(self.across, "across", or_terms=True, contrasted=True)
            + resolve.columns(self.within, "within", or_terms=True)
            + resolve.columns([] if weight is None else [weight], key, computed=True),
            values=self.reference,
        )
