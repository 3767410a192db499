"""How hard to press a model."""

import math
from dataclasses import dataclass

from voirdire.errors import InputError, Place

LOCAL_BATCH = 50_000
REMOTE_BATCH = 256


@dataclass(frozen=True, slots=True)
class Connection:
    batch_size: int | None = None
    """The most rows in one request or call. None is 256 for a server, and 50,000 for a local model."""
    concurrency: int = 4
    """The most requests under way at once."""
    timeout: float = 60.0
    """The seconds that one request may take, with its whole reply."""
    retries: int = 4
    """How often to repeat a request after a passing failure."""

    def __post_init__(self) -> None:
        wanted = {
            "--batch-size": (self.batch_size is None or _whole(self.batch_size, 1), "a whole number from 1 up"),
            "--concurrency": (_whole(self.concurrency, 1), "a whole number from 1 up"),
            "--retries": (_whole(self.retries, 0), "a whole number from 0 up"),
            "--timeout": (isinstance(self.timeout, int | float) and 0 < self.timeout < math.inf, "seconds above 0"),
        }
        if wrong := [Place(name).error("usage", f"give {what}") for name, (ok, what) in wanted.items() if not ok]:
            raise InputError(*wrong)


def _whole(number: object, least: int) -> bool:
    return isinstance(number, int) and number >= least
