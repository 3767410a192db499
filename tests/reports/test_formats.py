import json
import os
import subprocess
import sys
import typing
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from hatchling.builders.wheel import WheelBuilder

import voirdire
from tests.conftest import ROOT
from tests.reports import samples
from tests.reports.samples import finding, record_of
from tests.support import run
from voirdire.cli import options
from voirdire.record import WORST_FIRST, DesignFile, DesignSource, PolicySource
from voirdire.reports import FORMATS

STANDINGS = [(verdict, accepted) for verdict in WORST_FIRST for accepted in (False, True)]


def results(record):
    return json.loads(record.render("sarif"))["runs"][0]["results"]


def test_the_command_line_offers_every_format():
    assert typing.get_args(typing.get_args(options.Format)[0]) == FORMATS


@pytest.mark.parametrize(("verdict", "accepted"), STANDINGS)
def test_junit_passes_only_what_is_upheld_and_accepted(verdict, accepted):
    suites = ElementTree.fromstring(record_of(finding(verdict, accepted=accepted)).render("junit"))
    (case,) = suites.iter("testcase")
    failed, skipped = not accepted, accepted and verdict != "upheld"
    assert (case.find("failure") is not None, case.find("skipped") is not None) == (failed, skipped)
    totals = [int(suites.find("testsuite").get(name)) for name in ("tests", "failures", "skipped", "errors")]
    assert totals == [1, failed, skipped, 0]


@pytest.mark.parametrize(("verdict", "accepted"), STANDINGS)
def test_sarif_is_silent_only_on_what_is_upheld_and_accepted(verdict, accepted):
    expected = ["error"] if not accepted else [] if verdict == "upheld" else ["warning"]
    assert [result["level"] for result in results(record_of(finding(verdict, accepted=accepted)))] == expected


@pytest.mark.parametrize("findings", [(), (finding("upheld"),)])
def test_an_audit_that_did_not_pass_fails_even_with_no_finding_against_it(findings):
    record = record_of(*findings, passed=False)
    assert ElementTree.fromstring(record.render("junit")).get("failures") == "1"
    assert [result["level"] for result in results(record)] == ["error"]
    assert all("did not pass" in record.render(format) for format in ("text", "markdown", "html"))


def test_sarif_points_at_the_line_of_the_norm(tmp_path):
    (tmp_path / "my policy.yaml").write_text(
        "version: 1\ndescriptors: {d: {good: output == 1, bad: otherwise}}\n"
        "norms:\n\n  always-good:\n    rule: good <-\n"
    )
    (tmp_path / "log.csv").write_text("x,y\n1,1\n2,0\n")
    done = run("audit", "my policy.yaml", "--data=log.csv", "--output-column=y", "--format=sarif", cwd=tmp_path)
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    place = {"artifactLocation": {"uri": "my%20policy.yaml"}, "region": {"startLine": 5}}
    assert (done.returncode, result["ruleId"], result["locations"]) == (1, "always-good", [{"physicalLocation": place}])


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        ("./a/b#c.yaml", "a/b%23c.yaml"),
        ("a:b.yaml", "a%3Ab.yaml"),
        ("/srv/é.yaml", "file:///srv/%C3%A9.yaml"),
        ("rules\\p.yaml", "rules/p.yaml"),
        ("C:\\My rules\\p.yaml", "file:///C:/My%20rules/p.yaml"),
    ],
)
def test_sarif_writes_a_path_as_a_uri(path, uri):
    (result,) = results(record_of(finding(), policy=PolicySource(name="p", path=path, sha256="", text="")))
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": uri}


def test_sarif_points_at_the_file_of_a_design_that_states_the_property():
    files = [DesignFile(name="a.gwen", sha256="", text="x\ny\n"), DesignFile(name="b.psl", sha256="", text="\n[]  p")]
    record = record_of(finding(kind="verify", statement="[] p", line=2), designs=[DesignSource(files=files)])
    # Version 1 did not keep the file, so its migration looks for the statement.
    migrated = type(record).model_validate(json.loads(record.to_json()) | {"version": 1})
    assert results(migrated)[0]["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "b.psl"}
    folder = ROOT / "policies" / "writing-a-paper"
    names = ("team.gwen", "conduct.aorta", "paper.mm", "paper.psl")
    verified = voirdire.verify({name: (folder / name).read_text(encoding="utf-8") for name in names})
    assert verified.findings[0].path == "paper.psl"


def test_sarif_validates_against_its_schema():
    if not (path := os.environ.get("VOIRDIRE_SARIF_SCHEMA")):
        pytest.skip("needs SARIF's JSON schema in VOIRDIRE_SARIF_SCHEMA (see .ci/run)")
    schema = json.loads(Path(path).read_text(encoding="utf-8-sig"))
    validator = jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())
    twice = record_of(*(finding(verdict, accepted=accepted) for verdict, accepted in STANDINGS))
    for record in (samples.lending(), samples.traced(), samples.awkward("{0} [a](b) \x00"), record_of(), twice):
        validator.validate(json.loads(record.render("sarif")))
    assert not validator.is_valid(json.loads(twice.render("sarif").replace('"error"', '"bad"')))


@pytest.mark.parametrize("format", ["text", "markdown", "html", "junit", "sarif"])
def test_a_model_that_changes_its_answers_is_reported(format):
    warning = "gave a different answer to 1 of the 6 inputs"
    assert warning in samples.awkward("plain").render(format)
    assert "gave a different answer" not in samples.lending().render(format)


def test_a_saved_record_renders_as_the_live_one_does():
    record = samples.lending()
    again = type(record).model_validate_json(record.to_json())
    assert all(again.render(format) == record.render(format) for format in FORMATS)


def test_importing_reports_loads_nothing_heavy():
    code = "import sys, voirdire.reports; print({'pandas', 'numpy', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_wheel_holds_the_templates(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    templates = (ROOT / "audit/voirdire/reports/page/templates").iterdir()
    with zipfile.ZipFile(wheel) as held:
        assert {f"voirdire/reports/page/templates/{path.name}" for path in templates} <= set(held.namelist())
