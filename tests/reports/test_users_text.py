"""Whatever a user wrote is shown, and never obeyed."""

import io
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from tests.reports.samples import awkward
from voirdire.reports import FORMATS, print_report

TEXTS = {
    "<script>alert(1)</script>": None,
    "\"'><img src=x onerror=y>": None,
    "</title></style></svg>": None,
    "=cmd()": None,
    "a | b \\| c\\": None,
    "[red]x[/red] :smile:": None,
    "[a](b) ![c](d) `e` ```": None,
    "*a* _b_ ~~c~~ &amp; $d$": None,
    "{{ 7*7 }} {0} ]]>": None,
    "# a": None,
    "1. a": None,
    "- a": None,
    "---": None,
    "Łódź 東京": None,
    "a\x07\x9bb": "a\\x07\\x9bb",
    "a\x1b[2J\x00\r\n\u202eb": "a\\x1b[2J\\x00\\r\\n\\u202eb",
}
CASES = [(text, shown or text) for text, shown in TEXTS.items()]


class Parsed(HTMLParser):
    """The elements of a page with their attributes' names, and its text."""

    def __init__(self, page):
        super().__init__()
        self.shape, self.text, self.framed = [], "", None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.framed = dict(attrs).get("srcdoc", self.framed)
        # How many marks and lines of a diagram a text takes depends on its words.
        if tag not in ("mark", "text"):
            self.shape.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def markdown(record):
    return Parsed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(record.render("markdown")))


@pytest.mark.parametrize(("text", "shown"), CASES)
def test_pages_keep_their_shape_and_show_the_text(text, shown):
    plain, record = awkward("PLAIN"), awkward(text)
    assert markdown(record).shape == markdown(plain).shape
    notebook = Parsed(record._repr_html_())
    assert (notebook.shape, shown in notebook.text) == (Parsed(plain._repr_html_()).shape, True)
    for page in (Parsed(record.render("html")), Parsed(notebook.framed)):
        assert shown in page.text
        assert {tag for tag, _ in page.shape} <= {"base", *(tag for tag, _ in Parsed(plain.render("html")).shape)}
    if "\n" not in text:  # A description folds its lines, and the policy's text keeps them.
        assert markdown(record).text == markdown(plain).text.replace("PLAIN", shown)
        assert Parsed(record.render("html")).shape == Parsed(plain.render("html")).shape


@settings(max_examples=40)
@given(st.text("ab1 .)-+=#>*_`~|\\[]()<&;!:", min_size=1, max_size=8).filter(lambda text: text.split() == [text]))
def test_no_punctuation_is_markdown(text):
    assert markdown(awkward(text)).text == markdown(awkward("PLAIN")).text.replace("PLAIN", text)


@pytest.mark.parametrize(("text", "shown"), CASES)
def test_other_formats_show_the_text(text, shown):
    record, written = awkward(text), io.StringIO()
    print_report(record, Console(file=written, force_terminal=True, color_system=None, width=300))
    assert f"\n{shown}: VIOLATED\n  {shown}\n" in written.getvalue()
    assert next(ElementTree.fromstring(record.render("junit")).iter("testcase")).get("name") == shown
    message = json.loads(record.render("sarif"))["runs"][0]["results"][0]["message"]["text"]
    assert message.format().startswith(shown.replace("](", "] ("))
    for report in (written.getvalue(), *map(record.render, FORMATS)):
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", report)
