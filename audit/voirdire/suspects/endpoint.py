"""Where a model server is, and the secrets that open it. Only `name` may be shown."""

import base64
import os
import re
from contextlib import suppress
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from voirdire.errors import InputError, Place

TOKEN = "VOIRDIRE_MODEL_TOKEN"


class Endpoint:
    def __init__(self, url: str) -> None:
        parts = None
        with suppress(ValueError):
            split = urlsplit(url.strip())
            parts = split if split.port != 0 and split.hostname else None
        # An @ further on is the end of a password with a bare / ? or #, whose start would be taken for the host.
        if parts is None or "@" in parts.path + parts.fragment or ("@" in parts.query and not parts.path):
            hint = "write http://HOST:PORT/PATH, and percent-encode a password"
            raise InputError(Place("--model").error("no-model", "this URL cannot be read", hint))
        if parts.scheme not in ("http", "https"):
            raise InputError(Place("--model").error("no-model", "a model's URL starts with http:// or https://"))
        self.host = parts.hostname or ""
        self.path = parts.path.rstrip("/")
        self._origin, self._query = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", parts.query
        self.name = self._origin + self.path
        self.variant = repr((parts.username, parts.query))
        """What else may choose the model. It is only ever hashed."""

        token = os.environ.get(TOKEN, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise InputError(Place(TOKEN).error("usage", "the token holds a character that HTTP cannot carry"))
        login = [unquote(part or "") for part in (parts.username, parts.password)]
        basic = base64.b64encode(":".join(login).encode()).decode() if any(login) else ""
        self.authorization = f"Bearer {token}" if token else f"Basic {basic}" if basic else ""
        self._keys = [key.encode() for key in (token, basic) if len(key) >= 8]

        values = [pair.split("=", 1)[-1] for pair in parts.query.split("&")]
        secrets = {token, basic, *login, *values, *map(unquote, values), *map(unquote_plus, values)} - {""}
        secrets |= {spelt for s in secrets for spelt in (quote(s, safe=""), quote(s, safe="%"), s.replace("/", "\\/"))}
        # A short value is hidden only as a whole word, or `?v=1` would garble every number.
        patterns = [re.escape(s) if len(s) > 3 else rf"(?<!\w){re.escape(s)}(?!\w)" for s in secrets]
        self._secrets = re.compile("|".join(sorted(patterns, key=len, reverse=True)) or "(?!)")

    def url(self, path: str) -> str:
        return self._origin + path + (f"?{self._query}" if self._query else "")

    def scrub(self, text: str) -> str:
        """Hide the secrets in what a server or a library said."""
        return self._secrets.sub("***", text)

    def is_echoed_in(self, reply: bytes) -> bool:
        return any(key in reply or key.replace(b"/", b"\\/") in reply for key in self._keys)
