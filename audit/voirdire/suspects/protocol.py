"""What the investigator needs of a model."""

from collections.abc import Generator
from typing import Protocol, runtime_checkable

import pandas as pd
import pyarrow as pa

from voirdire.suspects.categories import Categories


class Suspect(Protocol):
    """The model under audit: it can be questioned, never opened."""

    name: str
    """How the record names the model. It holds no secret."""
    sha256: str | None
    """A hash of the model, or None where there is nothing to hash."""
    features: tuple[str, ...] | None
    """The columns that the model says it takes."""
    batch_size: int
    """The most rows to put to `answer` at once."""

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        """Return one answer a row, in order, with null for none. Raises `ModelError`.

        An answer may be a record. Its field `output`, if it has one, is what a policy's bare `output` reads.
        """

    def close(self) -> None:
        """Release any connections."""


@runtime_checkable
class Encoding(Protocol):
    """A suspect that says which categories it was fitted on."""

    categories: Categories


@runtime_checkable
class Streaming(Protocol):
    """A suspect that has some answers of a batch before the rest, so that a journal can keep them at once."""

    def stream(self, inputs: pd.DataFrame, /) -> Generator[tuple[int, pa.Array], None, None]:
        """Yield the position of a row and the answers from there on, in any order, until every row has one."""
