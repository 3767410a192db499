"""What is asked of a library's adapter. By itself it serves any function, and any object with `predict`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import pandas as pd

from voirdire.errors import InputError, Place
from voirdire.suspects.categories import Vocabulary, conform
from voirdire.suspects.names import match_names

Reaching = Sequence[pd.Series | None]
"""For each of a model's inputs, the column that arrives there with its values unchanged, if one does."""

Method = Callable[[Any], Any]


class Adapter:
    extra: ClassVar[str | None] = None
    """The extra that installs the library, unless every install has it."""
    names: tuple[str, ...] | None = None
    """The columns that the model takes, in its order and its spelling."""

    def __init__(self, native: Any, place: Place, adapt: "Callable[[Any, Place], Adapter]") -> None:
        self.native, self.place, self._adapt = native, place, adapt
        """The library's own object."""
        self.notes: list[str] = []
        """What had to be assumed, for the record."""
        self.inspect()

    @classmethod
    def read(cls, content: bytes, place: Place) -> Any:
        """Load a file in the library's own format, or return None if this is no such file."""
        return None

    def inspect(self) -> None:
        """Ask the model what it takes."""
        self.names = as_names(getattr(self.native, "feature_names_in_", None))

    def select(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Return the model's columns in its order, under the table's names."""
        found = match_names(self.names or (), inputs.columns)
        return inputs[list(found.values())] if self.names and len(found) == len(self.names) else inputs

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        return iter(())

    def prepare(self, inputs: pd.DataFrame) -> Any:
        """Turn what `select` returned into what `predict` takes."""
        inputs = conform(inputs, self.vocabularies(columns_of(inputs)))
        found = match_names(self.names or (), inputs.columns)
        return inputs.rename(columns={column: name for name, column in found.items()}) if found else inputs

    def predict(self, prepared: Any) -> Any:
        return getattr(self.native, "predict", self.native)(prepared)

    def classes(self) -> Sequence[object] | None:
        """Return the classes in the order of the model's scores, or None if it is no classifier."""
        return getattr(self.native, "classes_", None)

    def probabilities(self) -> Method | None:
        return getattr(self.native, "predict_proba", None)

    def margins(self) -> Method | None:
        return getattr(self.native, "decision_function", None)

    def inner(self, parts: Iterable[object]) -> "list[Adapter]":
        """Adapt the models inside this one, leaving out the unfitted templates that wrappers keep."""
        adapters = []
        for part in parts:
            with suppress(InputError):
                adapters += [] if part is None else [self._adapt(part, self.place)]
        return adapters

    def note(self, *notes: str) -> None:
        self.notes += [note for note in notes if note not in self.notes]

    def refuse(self, message: str, hint: str = "", code: str = "model-inputs") -> InputError:
        return InputError(self.place.error(code, message, hint))

    def unfitted(self) -> InputError:
        return self.refuse("the model has not been fitted", "save it after `fit`", "no-model")


def library_of(model: object) -> str:
    """Name the package whose code answers. A subclass with a `predict` of its own may take anything."""
    owner = next((kind for kind in type(model).__mro__ if "predict" in vars(kind)), type(model))
    return str(owner.__module__).partition(".")[0]


def as_names(names: Iterable[object] | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(map(str, names))


def columns_of(inputs: pd.DataFrame) -> list[pd.Series]:
    return [cells for _, cells in inputs.items()]
