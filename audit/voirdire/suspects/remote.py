"""A model behind a URL."""

import re
from collections import deque
from collections.abc import Collection, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait

import pandas as pd
import pyarrow as pa

from voirdire.errors import Place
from voirdire.suspects.answers import join_answers
from voirdire.suspects.client import Client, Rejected
from voirdire.suspects.connection import REMOTE_BATCH, Connection
from voirdire.suspects.endpoint import Endpoint
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.tensors import declared_features, fixed_rows, padded
from voirdire.suspects.wires import choose_wire

_ROUNDS = 8
"""Requests for each connection in one call: enough to keep them busy, and few enough to show progress."""
_TOO_MANY = re.compile(r"batch-size must be <= ([1-9]\d{0,8})")
"""How Triton refuses a request, which tells its limit where a gateway hides its configuration."""


class RemoteSuspect(Suspect):
    def __init__(self, url: str, fields: Collection[str], connection: Connection) -> None:
        endpoint = Endpoint(url)
        self.name, self._variant = endpoint.name, repr((endpoint.variant, sorted(fields)))
        self._wire = choose_wire(endpoint.path, fields, Place(self.name))
        self._client = Client(endpoint, connection)
        try:
            self._tensors = self._client.start(self._wire.declared(self._client)).result()
        except BaseException:
            self._client.close()
            raise
        self.features = declared_features(self._tensors)
        self._fixed, wanted = fixed_rows(self._tensors), connection.batch_size or REMOTE_BATCH
        self._rows = self._fixed or min(wanted, self._wire.most_rows or wanted)
        self._concurrency = connection.concurrency
        self.batch_size = self._rows * self._concurrency * _ROUNDS

    def variant(self) -> str:
        return self._variant

    def notes(self) -> list[str]:
        return self._wire.notes

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        parts = dict(self.stream(inputs))
        return join_answers([parts[start] for start in sorted(parts)], Place(self.name))

    def stream(self, inputs: pd.DataFrame, /) -> Generator[tuple[int, pa.Array], None, None]:
        waiting = deque([range(len(inputs))] if len(inputs) else [])
        under_way: dict[Future[pa.Array], range] = {}
        failure: BaseException | None = None
        try:
            while True:
                # After a failure nothing new is sent, but what is under way is paid for, and so is awaited.
                while waiting and not failure and len(under_way) < self._concurrency:
                    rows = waiting.popleft()
                    if len(rows) > self._rows:
                        waiting.appendleft(rows[self._rows :])
                        rows = rows[: self._rows]
                    batch = padded(inputs.iloc[rows.start : rows.stop], self._tensors, Place(self.name))
                    request = self._wire.request(batch, self._tensors)
                    under_way[self._client.start(self._wire.ask(self._client, request, len(batch)))] = rows
                if not under_way:
                    break
                for done in wait(under_way, return_when=FIRST_COMPLETED).done:
                    rows = under_way.pop(done)
                    if (error := done.exception()) is None:
                        yield rows.start, done.result()[: len(rows)]
                    elif not self._fixed and 0 < (most := _limit_in(error)) < len(rows):
                        self._rows = min(self._rows, most)
                        waiting.append(rows)
                    else:
                        failure = failure or error
        finally:
            for future in under_way:
                future.cancel()
        if failure:
            raise failure

    def close(self) -> None:
        self._client.close()


def _limit_in(error: BaseException) -> int:
    told = _TOO_MANY.search(str(error)) if isinstance(error, Rejected) else None
    return int(told[1]) if told else 0
