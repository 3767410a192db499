"""Put each row to a chat endpoint, one request a row."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import pandas as pd
import pyarrow as pa

from voirdire import limits
from voirdire.documents import parse_document
from voirdire.errors import ModelError, Place
from voirdire.record import Chat, Reply
from voirdire.suspects.answers import join_answers, read_answers
from voirdire.suspects.chat import replies
from voirdire.suspects.chat.file import read_chat
from voirdire.suspects.client import Client, Rejected
from voirdire.suspects.connection import Connection
from voirdire.suspects.endpoint import Endpoint
from voirdire.suspects.protocol import Suspect
from voirdire.tables import read_text
from voirdire.wording import count, series, show

_ROUNDS, _SAMPLES, _OF_EACH, _CHARACTERS = 4, 12, 2, 500


class ChatSuspect(Suspect):
    def __init__(self, spec: str, fields: Collection[str], connection: Connection) -> None:
        self.name, self._place = spec, Place(spec)
        self._file = file = read_chat(parse_document(read_text(spec, limits.DOCUMENT_BYTES), spec), self._place)
        # OpenAI's own libraries take the URL without its last part.
        url = file.url.strip().rstrip("/")
        self._endpoint = Endpoint(f"{url}/chat/completions" if url.endswith("/v1") else file.url)
        self.features, self._concurrency = file.columns, connection.concurrency
        self.batch_size = connection.concurrency * _ROUNDS
        self._fields = sorted({name.partition(".")[0] for name in fields})
        self._asked = Chat(
            url=self._endpoint.name,
            prompt={role: template.text for role, template in file.messages.items()},
            choices=file.choices,
            settings=file.settings,
        )
        self.sha256 = hashlib.sha256(self._asked.model_dump_json(exclude_defaults=True).encode()).hexdigest()
        # Even at a temperature of 0, a server's batches and caches change an answer now and then.
        self.wavering = 0.25 if file.settings.get("temperature") == 0 else 1
        self._settings, self._kinds = dict(file.settings), dict[str, object]()
        self._tokens, self._unknown, self._queries = Counter[str](), Counter[str](), 0
        self._samples: dict[str, list[Reply]] = {}
        self._served: dict[str, None] = {}
        self._client = Client(self._endpoint, connection)

    def variant(self) -> str:
        return repr((self._endpoint.variant, self._fields))

    def cost(self) -> str:
        return f"{count(self._queries, 'query', 'queries')}, {count(self._tokens.total(), 'token')}"

    def chat(self) -> Chat:
        samples = [reply for alike in self._samples.values() for reply in alike]
        told = {"tokens": dict(self._tokens), "unknown": dict(self._unknown), "served_by": list(self._served)}
        return self._asked.model_copy(update=told | {"replies": samples})

    def notes(self) -> list[str]:
        if not (unknown := self._unknown.total()):
            return []
        causes = series(f"{number:,} {cause}" for cause, number in self._unknown.most_common())
        remedy = " Raise `max_tokens`, or ask for a shorter reply." * ("cut off" in self._unknown)
        return [f"{unknown:,} of {count(self._queries, 'reply', 'replies')} gave no answer: {causes}.{remedy}"]

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        parts = dict(self.stream(inputs))
        return join_answers([parts[row] for row in sorted(parts)], self._place)

    def stream(self, inputs: pd.DataFrame, /) -> Generator[tuple[int, pa.Array], None, None]:
        waiting = list(enumerate(self._prompts(inputs)))[::-1]
        under_way: dict[Future[Any], tuple[int, dict[str, str]]] = {}
        failure: BaseException | None = None
        try:
            while under_way or (waiting and not failure):
                # After a failure nothing new is sent, but what is under way is paid for, and so is awaited.
                while waiting and not failure and len(under_way) < self._concurrency:
                    row, prompt = waiting.pop()
                    under_way[self._client.start(self._complete(prompt))] = row, prompt
                for done in wait(under_way, return_when=FIRST_COMPLETED).done:
                    row, prompt = under_way.pop(done)
                    if (error := done.exception()) is None:
                        yield row, read_answers([self._read(prompt, done.result())], 1, self._place)
                    failure = failure or error
        finally:
            for future in under_way:
                future.cancel()
        if failure:
            raise failure

    def close(self) -> None:
        self._client.close()

    def _prompts(self, inputs: pd.DataFrame) -> list[dict[str, str]]:
        # The table may spell a column in another letter case than the prompt does.
        names = {str(name).casefold(): name for name in inputs} | {name: name for name in inputs}
        columns = {}
        for name in self._file.columns:
            if (found := names.get(name, names.get(name.casefold()))) is None:
                raise ModelError(self._place.error("model-inputs", f"the prompt needs `{name}`, which it is not sent"))
            columns[name] = [_written(cell) for cell in inputs[found].tolist()]
        rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
        return [{role: template.fill(row) for role, template in self._file.messages.items()} for row in rows]

    async def _complete(self, prompt: dict[str, str]) -> Any:
        request = {**self._settings, "messages": [{"role": role, "content": text} for role, text in prompt.items()]}
        try:
            reply = await self._client.post(request)
        except Rejected as error:
            if "max_tokens" in request and "max_completion_tokens" in str(error):
                # OpenAI's reasoning models know the cap only by that name.
                if "max_tokens" in self._settings:
                    self._settings["max_completion_tokens"] = self._settings.pop("max_tokens")
                return await self._complete(prompt)
            if "content_filter" not in str(error):
                raise
            return {"choices": [{"message": {}, "finish_reason": "content_filter"}]}
        match reply:
            case {"choices": [{"message": dict()}, *_]}:
                return reply
        message = f"the reply is no chat completion: {show(self._endpoint.scrub(json.dumps(reply)), 200)}"
        raise ModelError(self._place.error("model-answers", message, "the URL usually ends in /v1/chat/completions"))

    def _read(self, prompt: dict[str, str], reply: Any) -> Any:
        self._queries += 1
        usage = reply.get("usage") if isinstance(reply.get("usage"), dict) else {}
        self._tokens.update({p: n for p in ("prompt", "completion") if type(n := usage.get(f"{p}_tokens")) is int})
        if len(self._served) < _SAMPLES and isinstance(served := reply.get("model"), str):
            self._served[show(served, 100)] = None
        answer, unknown = None, ""
        try:
            answer = self._answer_in(replies.text_of(reply["choices"][0]))
        except replies.Unknown as cause:
            self._unknown[unknown := str(cause)] += 1
        read_as = f"unknown ({unknown})" if unknown else show(answer, 60) if self._file.choices else "an answer"
        if (read_as in self._samples or len(self._samples) < _SAMPLES) and len(
            self._samples.get(read_as, ())
        ) < _OF_EACH:
            asked, said = (
                show(text, _CHARACTERS) for text in (prompt["user"], replies.content_of(reply["choices"][0]))
            )
            self._samples.setdefault(read_as, []).append(Reply(prompt=asked, text=said, read_as=read_as))
        return answer

    def _answer_in(self, text: str) -> Any:
        if not self._fields:
            return replies.choice_in(text, self._file.choices) if self._file.choices else text
        found = replies.fields_in(text, self._fields)
        for name, value in found.items():
            # A column of answers holds one kind, so a stray one is a gap.
            kind = float if type(value) is int else type(value)
            if value is not None and self._kinds.setdefault(name, kind) is not kind:
                found[name] = None
        return {"output": replies.choice_in(text, self._file.choices) if self._file.choices else text} | found


def _written(cell: Any) -> str:
    if pd.api.types.is_list_like(cell) and not isinstance(cell, dict):
        return ", ".join(map(_written, cell))
    if cell is None or pd.isna(cell):
        return ""
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    return text.removesuffix(" 00:00:00") if isinstance(cell, pd.Timestamp) else text.encode(errors="replace").decode()
