"""An ISPL file as a design."""

import math
from collections.abc import Mapping, Sequence

from voirdire.errors import Diagnostic, InputError, Place
from voirdire.formal.deadlines import Deadline
from voirdire.formal.ispl.formulae import Claim
from voirdire.formal.ispl.model import Model
from voirdire.formal.ispl.parsing import parse_claim, parse_model
from voirdire.formal.ispl.simulation import IsplSimulator
from voirdire.formal.ispl.system import System
from voirdire.formal.ispl.verification import verify_claims
from voirdire.formal.outcomes import Checked


class IsplDesign:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.warnings: list[Diagnostic] = list(model.warnings)

    def claims(self, properties: Sequence[str] = ()) -> list[Claim]:
        """Return the file's formulae, and then these."""
        extra = (parse_claim(text, self.model, f"property {number}") for number, text in enumerate(properties, 1))
        return [*self.model.claims, *extra]

    def verify(self, properties: Sequence[str] = (), *, seconds: float | None = None) -> list[Checked]:
        deadline = Deadline(seconds)
        verification = verify_claims(lambda: System(self.model, deadline), self.claims(properties), deadline)
        self.warnings = [*self.model.warnings, *verification.warnings]
        return verification.findings

    def simulator(self) -> IsplSimulator:
        return IsplSimulator(System(self.model, Deadline(math.inf)))


def load(sources: Mapping[str, str]) -> IsplDesign:
    (name, text), *others = sources.items()
    if others:
        message = f"an ISPL file is a whole design, and {name} is one already"
        raise InputError(Place(others[0][0]).error("mixed-designs", message, "verify one design at a time"))
    return IsplDesign(parse_model(text, name))
