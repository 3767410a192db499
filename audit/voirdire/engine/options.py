"""An audit's options, and the mistakes that can be seen in them alone."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from voirdire.dialogue.examiner import Progress
from voirdire.dialogue.seams import Seams
from voirdire.errors import InputError, Place
from voirdire.suspects import Connection


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """`voirdire.audit` says what each means."""

    data: object = None
    model: object = None
    output_column: str | None = None
    items: object = None
    evidence: object = None
    list_by: str | None = None
    features: Sequence[str] | None = None
    withhold: Sequence[str] = ()
    label: Sequence[str] | None = None
    seed: int = 0
    budget: int | None = None
    self_reflective: bool = False
    connection: Connection = Connection()  # noqa: RUF009 (a frozen value)
    scheduler: str | None = None
    journal: str | os.PathLike[str] | None = None
    redact: Sequence[str] = ()
    seams: Seams = Seams()  # noqa: RUF009 (a frozen value)
    progress: Progress | None = None

    def check(self) -> None:
        """Check the options of an audit that has norms about data."""
        if self.data is None:
            raise usage("--data", "an audit needs data", "give a table of inputs")
        if (self.model is None) == (self.output_column is None):
            hint = "give a model to question, or the column that holds its answers"
            raise usage("--model", "an audit needs exactly one of --model and --output-column", hint)
        if self.list_by is not None and self.output_column is None:
            raise usage("--list-by", "only a log of answers can be gathered into lists", "give --output-column")
        if self.scheduler is not None and self.model is None:
            raise usage("--scheduler", "a cluster is for asking a model, and these answers are already in the data")
        if self.self_reflective and self.evidence is not None:
            raise usage("--evidence", "a self-reflective dialogue has one agent, so it hears no witness")
        self.check_numbers()

    def check_numbers(self) -> None:
        for flag, number in (("--seed", self.seed), ("--budget", 0 if self.budget is None else self.budget)):
            if not isinstance(number, Integral) or int(number) < 0:
                raise usage(flag, f"this must be a whole number from 0 up, not {number!r}")


def usage(flag: str, message: str, hint: str = "") -> InputError:
    return InputError(Place(flag).error("usage", message, hint))
