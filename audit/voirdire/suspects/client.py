"""Exchange JSON with a model server, with a deadline, retries and a bound on the reply."""

import asyncio
import json
import logging
import random
import re
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx

from voirdire import limits
from voirdire.errors import InputError, ModelError, Place
from voirdire.suspects.connection import Connection
from voirdire.suspects.endpoint import TOKEN, Endpoint
from voirdire.wording import count, show

T = TypeVar("T")

_BUSY = {408, 429, 502, 503, 504}
_REJECTING = {400, 422, 500}
# A 429 that says the account's money is spent, and not that the server is busy.
_SPENT = re.compile(rb"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded")
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30.0
_HINTS = {
    401: f"set {TOKEN} to a token that the server accepts",
    403: f"set {TOKEN} to a token that may use this model",
    404: "check the model's name in the URL",
    413: "lower --batch-size",
    429: "lower --concurrency, or raise --retries",
}


class Rejected(ModelError):
    """The server could not use a request, and might take the same rows in another form."""


class Client:
    """Requests run on an event loop in a thread of their own.

    A blocking socket could be neither given one deadline for a whole reply nor dropped at Ctrl-C.
    """

    def __init__(self, endpoint: Endpoint, connection: Connection) -> None:
        self._endpoint, self._connection = endpoint, connection
        self._not_before = 0.0
        headers = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "voirdire"}
        if endpoint.authorization:
            headers["Authorization"] = endpoint.authorization
        try:
            host = httpx.URL(endpoint.url(endpoint.path)).netloc.decode()
            self._http = httpx.AsyncClient(
                headers=headers,
                timeout=None,
                follow_redirects=False,
                limits=httpx.Limits(max_connections=connection.concurrency),
                # A proxy named in the environment cannot reach this machine's loopback.
                mounts={f"all://{host}": None} if endpoint.host in ("localhost", "127.0.0.1", "::1") else None,
            )
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            message = f"the URL, or a proxy or certificate setting, cannot be used: {self._quote(str(error))}"
            raise InputError(Place(endpoint.name).error("usage", message)) from None
        logging.getLogger("httpx").addFilter(self._scrub_log)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="voirdire-http", daemon=True)
        self._thread.start()

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def describe(self, path: str) -> Any:
        """Return a server's metadata, or None where it offers none."""
        status, reply = await self._insist(path, None, _BUSY)
        with suppress(ValueError, RecursionError):
            return json.loads(reply) if status == 200 else None
        return None

    async def post(self, body: object, *, patient: bool = True) -> Any:
        """Return the reply. Unless `patient`, status 500 is taken for a fault of the request, and not tried again."""
        content = json.dumps(body, separators=(",", ":")).encode()
        status, reply = await self._insist(self._endpoint.path, content, {500, *_BUSY} if patient else _BUSY)
        if status != 200:
            error = self._error(*self._refusal(status, reply))
            raise Rejected(*error.diagnostics) if status in _REJECTING else error
        if self._endpoint.is_echoed_in(reply):
            raise self._error("model-answers", "the reply repeats the credentials, so it cannot be recorded")
        try:
            parsed = json.loads(reply)
        except (ValueError, RecursionError):
            raise self._error("model-answers", f"the reply is not JSON: {self._said(reply)}") from None
        if isinstance(parsed, dict) and (parsed.get("error") or parsed.get("error_code")):
            raise self._error("model-failed", f"the server reports an error: {self._said(reply)}")
        return parsed

    def close(self) -> None:
        if self._loop.is_closed():
            return
        self.start(self._shut()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        logging.getLogger("httpx").removeFilter(self._scrub_log)

    async def _shut(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._http.aclose()
        await self._loop.shutdown_asyncgens()

    async def _insist(self, path: str, content: bytes | None, passing: set[int]) -> tuple[int, bytes]:
        """Repeat a request while it fails in a way that may pass."""
        tries, pause = 0, _FIRST_PAUSE
        while True:
            while (wait := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            tries += 1
            try:
                async with asyncio.timeout(self._connection.timeout):
                    response, reply = await self._exchange(path, content)
            except TimeoutError:
                message = f"the server gave no whole reply in {self._connection.timeout:g} seconds"
                code, hint = "model-timeout", "raise --timeout, or lower --batch-size"
            except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
                message = f"the request failed: {self._quote(str(error)) or type(error).__name__}"
                code, hint = "model-unreachable", "check the URL, and that the server is running"
            else:
                if response.status_code not in passing or _is_spent(response.status_code, reply):
                    return response.status_code, reply
                code, message, hint = self._refusal(response.status_code, reply)
                # The server speaks to the whole client, so every other request waits too.
                asked = retry_after(_wait_asked(response.headers), time.time())
                self._not_before = max(self._not_before, time.monotonic() + asked)
            if tries > self._connection.retries:
                raise self._error(code, f"{message} (after {count(tries, 'try', 'tries')})", hint)
            await asyncio.sleep(pause * random.SystemRandom().uniform(0.5, 1))
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _exchange(self, path: str, content: bytes | None) -> tuple[httpx.Response, bytes]:
        method, headers = ("GET", {}) if content is None else ("POST", {"Content-Type": "application/json"})
        reply = bytearray()
        async with self._http.stream(method, self._endpoint.url(path), content=content, headers=headers) as response:
            # One layer of gzip grows a chunk at most a thousandfold before the limit is checked; others have no bound.
            if response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
                raise self._error("model-answers", "the reply is compressed in a way that was not asked for")
            async for chunk in response.aiter_bytes():
                reply += chunk
                if len(reply) > limits.REPLY_BYTES.most:
                    raise self._error("limit", f"the reply is past {limits.REPLY_BYTES}", limits.REPLY_BYTES.hint)
        return response, bytes(reply)

    def _refusal(self, status: int, reply: bytes) -> tuple[str, str, str]:
        message = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if 300 <= status < 400:
            return "model-failed", message, "redirects are not followed: give the model's final URL"
        hint = "the account's quota is spent: waiting will not help" if _is_spent(status, reply) else _HINTS.get(status)
        return "model-failed", f"{message}: {self._said(reply)}" if reply else message, hint or ""

    def _said(self, reply: bytes) -> str:
        text = reply.decode(errors="replace")
        with suppress(ValueError, RecursionError, AttributeError):
            parsed = json.loads(text)
            text = str(parsed.get("error") or parsed.get("message") or parsed.get("detail") or parsed)
        return self._quote(text)

    def _quote(self, text: str) -> str:
        # Hidden before it is cut short, so that no start of a secret is left.
        return show(" ".join(self._endpoint.scrub(text).split()), 600)

    def _error(self, code: str, message: str, hint: str = "") -> ModelError:
        return ModelError(Place(self._endpoint.name).error(code, message, hint))

    def _scrub_log(self, record: logging.LogRecord) -> bool:
        """httpx logs each URL whole."""
        record.msg, record.args = self._endpoint.scrub(record.getMessage()), None
        return True


def _is_spent(status: int, reply: bytes) -> bool:
    return status == 429 and _SPENT.search(reply) is not None


def _wait_asked(headers: httpx.Headers) -> str:
    with suppress(KeyError, ValueError):
        return str(float(headers["retry-after-ms"]) / 1000)
    return str(headers.get("Retry-After", ""))


def retry_after(header: str, now: float) -> float:
    """Return the seconds to wait, from a number or a date (RFC 9110, 10.2.3), up to the limit."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            date = parsedate_to_datetime(header)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
        except (ValueError, OverflowError):
            return 0
    return min(seconds, limits.RETRY_SECONDS.most) if seconds > 0 else 0
