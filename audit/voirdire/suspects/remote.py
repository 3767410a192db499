"""A model behind a URL."""

from collections.abc import Collection, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

import pandas as pd
import pyarrow as pa

from voirdire.errors import Place
from voirdire.suspects.answers import join_answers
from voirdire.suspects.client import Client
from voirdire.suspects.connection import REMOTE_BATCH, Connection
from voirdire.suspects.endpoint import Endpoint
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.tensors import declared_features
from voirdire.suspects.wires import choose_wire

_ROUNDS = 8
"""Requests for each connection in one call: enough to keep them busy, and few enough to show progress."""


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
        one_at_a_time = any(tensor.rows == 1 for tensor in self._tensors)
        self._rows = 1 if one_at_a_time else connection.batch_size or REMOTE_BATCH
        self._concurrency = connection.concurrency
        self.batch_size = self._rows * self._concurrency * _ROUNDS

    def variant(self) -> str:
        return self._variant

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        parts = dict(self.stream(inputs))
        return join_answers([parts[start] for start in sorted(parts)], Place(self.name))

    def stream(self, inputs: pd.DataFrame, /) -> Generator[tuple[int, pa.Array], None, None]:
        starts = iter(range(0, len(inputs), self._rows))
        under_way: dict[Future[pa.Array], int] = {}
        failure: BaseException | None = None
        try:
            while True:
                # After a failure nothing new is sent, but what is under way is paid for, and so is awaited.
                for start in islice(starts, 0 if failure else self._concurrency - len(under_way)):
                    batch = inputs.iloc[start : start + self._rows]
                    request = self._wire.request(batch, self._tensors)
                    under_way[self._client.start(self._wire.ask(self._client, request, len(batch)))] = start
                if not under_way:
                    break
                for done in wait(under_way, return_when=FIRST_COMPLETED).done:
                    start = under_way.pop(done)
                    if (error := done.exception()) is None:
                        yield start, done.result()
                    failure = failure or error
        finally:
            for future in under_way:
                future.cancel()
        if failure:
            raise failure

    def close(self) -> None:
        self._client.close()
