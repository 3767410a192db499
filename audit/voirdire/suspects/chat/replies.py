"""Read a chat model's reply as an answer, or say why it is none."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from voirdire.wording import DECLINING

_THOUGHTS = re.compile(r"(?is)\A.*</(?:think|thinking|reasoning)>|<(?:think|thinking|reasoning)>.*")
_MARKUP = re.compile(r"""</?\w+>|\\(?:boxed|text)|```\w*|[*`#>~$"“”«»()\[\]{}]|(?<!\w)['‘’_]+|['‘’_]+(?!\w)""")  # noqa: RUF001
_OPENS = r"(?:\A\W*|[.!?:\n]\W*|\b(?:(?:answer|decision|verdict|response) (?:is|would be)|say) )"
_ENDS = r"(?=\s*(?:\Z|[!;:\n—–]|[.,](?!\d)|-\s|[^\w\s?/.,'’-])"  # noqa: RUF001
_GOES_ON = r"| (?:because|since|as|given|due|based|they|he|she|it|i|we|the|this)\b)"


class Unknown(Exception):
    """The reply is no answer. The argument says what it was instead."""


def bare(text: str) -> str:
    """Take away letter case and markup."""
    return re.sub(r"[^\S\n]+", " ", _MARKUP.sub(" ", text.casefold())).strip()


def text_of(choice: Any) -> str:
    """Return the text of a completion's first choice. Only one that ended by itself is an answer."""
    message, ending = choice["message"], choice.get("finish_reason")
    if message.get("refusal"):
        raise Unknown("refused")
    if ending not in ("stop", None):
        raise Unknown({"length": "cut off", "content_filter": "filtered"}.get(ending, "unfinished"))
    if not (text := _THOUGHTS.sub("", content_of(choice)).strip()):
        raise Unknown("empty")
    if re.search(DECLINING, text[:300].casefold()):
        raise Unknown("refused")
    return text


def content_of(choice: Any) -> str:
    content = choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return str(content).encode(errors="replace").decode()


def choice_in(text: str, choices: Sequence[Any]) -> Any:
    """Return the one choice that stands as a clause of its own. Inside a reason, as in "no gaps", it is a mere word."""
    by_words = {bare(str(choice)): choice for choice in choices}
    words, text = "|".join(map(re.escape, sorted(by_words, key=len, reverse=True))), bare(text)
    given = set(re.findall(rf"{_OPENS}({words}){_ENDS}{_GOES_ON}", text))
    # Another choice need not open a sentence to leave the reply in doubt: "Yes, or rather no."
    rivals = set(
        re.findall(rf"(?:[,;/]|\b(?:or|and|but|then|rather|actually|otherwise|maybe)) ?({words}){_ENDS})", text)
    )
    if len(given) != 1 or rivals - given:
        raise Unknown("no plain choice")
    return by_words[given.pop()]


def fields_in(text: str, wanted: Collection[str]) -> dict[str, Any]:
    """Return those fields of the reply's JSON object that a policy reads. It may stand in a fence, or among words."""
    with suppress(ValueError, RecursionError):
        found = json.loads(text[text.index("{") : text.rindex("}") + 1], parse_constant=lambda _: None)
        return {name: _number_if_one(found.get(name)) for name in wanted}
    raise Unknown("no JSON object")


def _number_if_one(value: Any) -> Any:
    """A model writes 7 in one reply and "7" in the next."""
    return float(value) if isinstance(value, str) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", value.strip()) else value
