"""A finding that a plea answers never looks like one that was upheld."""

import json
from xml.etree import ElementTree

import pytest

import voirdire
from tests.browser import NARROW, open_page
from tests.defence.owners import PARITY, RULE, applicants, audit, defence, policy, waiver
from voirdire.reports import FORMATS

MARKUP = "<script>a()</script> [b](c) {0}"


@pytest.fixture(scope="module")
def record():
    norms = {"n": PARITY | {"truth": "repaid"}, "rule": RULE, "bare": RULE | {"admits": ["exception"]}}
    pleas = defence(
        p={"explanation": ["income"], "reason": MARKUP}, q=waiver(against="p.alternative"), w=waiver(against="rule")
    )
    rows = applicants(needed=20, bar=54)
    return voirdire.audit(policy(None) | {"norms": norms}, rows, output_column="score", defence=pleas)


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "json"])
def test_every_format_tells_the_standing_and_the_pleas_that_are_admitted(record, format):
    told = record.render(format).lower()
    for words in ("violated (justified)", "violated (waived)", "the board accepts this until 2999-01-01"):
        assert words in told
    assert ("<dt>pleas admitted</dt><dd>exception" if format == "html" else "norm admits: exception") in told
    assert format in ("text", "sarif") or "<script>" not in told


def test_junit_skips_and_sarif_suppresses_with_the_reason(record):
    cases = ElementTree.fromstring(record.render("junit")).iter("testcase")
    assert [case[0].tag for case in cases] == ["skipped", "skipped", "failure"]
    justified, waived, bare = (r["suppressions"] for r in json.loads(record.render("sarif"))["runs"][0]["results"])
    assert ("explained by income" in justified[0]["justification"], waived[0]["kind"], bare) == (True, "external", [])


def test_diff_says_that_a_pass_rests_on_a_plea_and_that_losing_it_is_a_regression():
    bare, waived = (audit(PARITY, applicants(size=600), defence=d) for d in (None, defence(p=waiver())))
    assert voirdire.diff(bare, waived).norms[0].cautions == ["it passes only by a plea: it is now waived"]
    assert voirdire.diff(waived, bare).regressed


def test_the_page_draws_every_argument_and_marks_the_audited_model(record, tmp_path):
    (tmp_path / "report.html").write_text(record.render("html"))
    with open_page((tmp_path / "report.html").as_uri(), NARROW) as (page, watch):
        assert page.locator(".exchange .node").count() == sum(len(finding.exchange) for finding in record.findings)
        audited, chosen = (page.locator(f"circle.{role}").bounding_box() for role in ("audited", "chosen"))
        assert (chosen["x"] > audited["x"], chosen["y"] < audited["y"]) == (True, True)
        assert (page.evaluate("document.documentElement.scrollWidth") <= NARROW[0], watch.errors) == (True, [])
