import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.conftest import ROOT
from tests.support import DECISION

POLICY = {
    "version": 1,
    "descriptors": DECISION,
    "terms": {"rich": "input.income > 5", "poor": "input.income < 3", "giant": "input.income > 99"},
    "norms": {
        "kept": {"rule": "approved <- rich"},
        "broken": {"rule": "approved <- poor"},
        "untested": {"rule": "approved <- giant"},
        "lenient": {"rule": "approved <- rich", "tolerance": 0.01, "accept": "undecided"},
    },
}

TESTS = """
import pandas as pd, pytest, voirdire

DATA = pd.DataFrame({"income": range(10)})
records = []

def lender(frame):
    return ["yes" if income > 4 else "no" for income in frame.income]

@pytest.mark.voirdire("policy.json")
def test_lending(audit_norm):
    records.append(audit_norm(data=DATA, model=lender))

def test_one_audit_served_every_norm():
    assert records[0] is records[1]

@pytest.mark.voirdire("policy.json")
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_constant(audit_norm, answer):
    audit_norm(DATA, lambda frame: [answer] * len(frame))

@pytest.mark.voirdire("policy.json")
def test_forgetful(audit_norm):
    pass

@pytest.mark.voirdire("policy.json")
def test_crashing(audit_norm):
    audit_norm(DATA, lambda frame: 1 / 0)

@pytest.mark.voirdire("designs.json")
def test_designs(audit_norm):
    audit_norm()

def test_unmarked(audit_norm):
    pass
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "--strict-markers", "--junit-xml=out.xml", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    cases = ElementTree.parse(folder / "out.xml").iter("testcase")
    return done, {case.get("name"): next((f"{end.tag} {end.text}" for end in case), "passed") for case in cases}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "policy.json").write_text(json.dumps(POLICY))
    for name, bound in (("tank", 12), ("tank-low", 11)):
        design = (ROOT / "policies/hybrid-classics/water-level.yaml").read_text()
        (folder / f"{name}.yaml").write_text(design.replace("y <= 12", f"y <= {bound}"))
    norms = {name: {"verify": f"{name}.yaml"} for name in ("tank", "tank-low")}
    (folder / "designs.json").write_text(json.dumps({"version": 1, "norms": norms}))
    (folder / "test_model.py").write_text(TESTS)
    (folder / "test_absent.py").write_text(TESTS.replace("policy.json", "absent.yaml"))
    (folder / "test_idle.py").write_text("import pytest\n@pytest.mark.voirdire('policy.json')\ndef test_idle(): pass")
    return run_pytest(folder, "--continue-on-collection-errors")[1]


@pytest.mark.parametrize(
    ("test", "outcome", "words"),
    [
        ("test_lending[kept]", "passed", ""),
        ("test_lending[broken]", "failure", "row 0 got refused"),
        ("test_lending[untested]", "failure", "undecided: Nothing was tested"),
        ("test_lending[lenient]", "skipped", "undecided (accepted)"),
        ("test_one_audit_served_every_norm", "passed", ""),
        ("test_constant[kept-yes]", "passed", ""),
        ("test_constant[kept-no]", "failure", "violated"),
        ("test_forgetful[kept]", "failure", "nothing was audited"),
        ("test_crashing[kept]", "failure", "ZeroDivisionError"),
        ("test_designs[tank]", "passed", ""),
        ("test_designs[tank-low]", "failure", "within-bounds"),
        ("test_unmarked", "error", "needs the mark"),
        ("test_absent", "error", "absent.yaml:1:1"),
        ("test_idle", "error", "its fixture `audit_norm`"),
    ],
)
def test_each_norm_is_a_test(outcomes, test, outcome, words):
    assert outcomes[test].startswith(outcome)
    assert words in outcomes[test]


def test_the_plugin_loads_nothing_heavy_when_unused(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_light():\n"
        "    assert 'voirdire.integrations.pytest_plugin' in sys.modules\n"
        "    assert not {'pandas', 'numpy', 'pydantic', 'rich', 'voirdire.api'} & set(sys.modules)\n"
    )
    assert run_pytest(tmp_path)[1] == {"test_light": "passed"}
