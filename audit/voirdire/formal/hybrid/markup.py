"""Read XML into elements that know their places. A document type, and so any entity, is refused."""

from dataclasses import dataclass, field
from xml.parsers import expat

from voirdire import limits
from voirdire.errors import InputError, Place


@dataclass(frozen=True, slots=True)
class Text:
    value: str
    start: Place

    def locate(self, offset: int) -> Place:
        """Return the place of a character. Its column is short by the escapes that precede it on its line."""
        *above, before = self.value[:offset].split("\n")
        column = len(before) + (1 if above else self.start.column)
        return Place(self.start.path, self.start.line + len(above), column)


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    place: Place
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    text_place: Place | None = None

    @property
    def text(self) -> Text:
        return Text("".join(self.pieces), self.text_place or self.place)

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def get(self, attribute: str) -> str:
        if attribute not in self.attributes:
            raise InputError(self.place.error("missing-key", f"this {self.tag} has no `{attribute}`"))
        return self.attributes[attribute]

    def child_text(self, tag: str) -> Text:
        found = self.all(tag)
        if len(found) > 1:
            raise InputError(found[1].place.error("duplicate-key", f"this {self.tag} has a second {tag}"))
        if found and found[0].children:
            raise InputError(found[0].children[0].place.error("syntax", f"a {tag} holds only text"))
        return found[0].text if found else Text("", self.place)


def parse_markup(text: str, path: str) -> Element:
    if not text.strip():
        raise InputError(Place(path).error("empty", "the file holds nothing"))
    # The text is decoded already, whatever encoding it declares.
    parser = expat.ParserCreate("utf-8", " ")
    stack = [Element("", {}, Place(path))]

    def here() -> Place:
        return Place(path, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        limits.DOCUMENT_DEPTH.check(len(stack), here())
        stack[-1].children.append(element := Element(tag.rpartition(" ")[2], attributes, here()))
        stack.append(element)

    def characters(piece: str) -> None:
        stack[-1].text_place = stack[-1].text_place or here()
        stack[-1].pieces.append(piece)

    def doctype(*_: object) -> None:
        message = "XML with a document type or entities is not read"
        raise InputError(here().error("xml-entities", message, "remove the DOCTYPE, and write each entity out"))

    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler = lambda _: stack.pop()
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(text.encode(errors="replace"), True)
    except expat.ExpatError as error:
        place, message = Place(path, error.lineno, error.offset + 1), expat.ErrorString(error.code)
        hint = "write < as &lt; and & as &amp;, and use no other entity"
        raise InputError(place.error("syntax", f"this is not valid XML: {message}", hint)) from None
    return stack[0].children[0]
