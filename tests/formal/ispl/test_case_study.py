import os
import re
import runpy
import subprocess

import pytest
import yaml

import voirdire
from voirdire.content import content_folder
from voirdire.formal import load_design
from voirdire.formal.deadlines import Deadline
from voirdire.formal.ispl.system import System

FOLDER = content_folder("policies") / "uav-collective"
DESIGN = (FOLDER / "collective.ispl").read_text()
FAULTS = runpy.run_path(str(FOLDER / "faults.py"))
FALSE_AS_PRINTED = {2, 3, 6, 11, 19, 22, 25, 26}


@pytest.fixture(scope="module")
def findings():
    return voirdire.audit(FOLDER / "policy.yaml").findings


def test_the_printed_formulae_keep_their_verdicts_and_the_intended_ones_are_upheld(findings):
    def named(norm, numbers):
        return {f"{norm}: formula {number}" for number in numbers}

    violated, undecided = ({f.norm for f in findings if f.verdict == verdict} for verdict in ("violated", "undecided"))
    assert len(findings) == 35 + 35 + 7 + 6
    assert violated == named("as-printed", FALSE_AS_PRINTED) | named("with-crashes", FALSE_AS_PRINTED)
    assert undecided == named("as-printed", [9, 10, 13, 14, 15, 16]) | named("with-crashes", [10])


@pytest.mark.skipif(not os.environ.get("MCMAS"), reason="needs MCMAS 1.3.0, named by the variable MCMAS")
def test_mcmas_agrees_with_and_without_fairness(findings, tmp_path):
    groups = "BronzeCommander1_HAC1_alone = {BronzeCommander1_HAC1};\nend Groups"
    unfair = re.sub(r"(?s)\nFairness.*end Fairness", "", DESIGN).replace("end Groups", groups)
    unfair = unfair.replace("end Formulae", "".join(f"{f.statement};\n" for f in findings[70:]) + "end Formulae")
    theirs = []
    for text in (DESIGN, unfair):
        (tmp_path / "d.ispl").write_text(text)
        done = subprocess.run([os.environ["MCMAS"], tmp_path / "d.ispl"], capture_output=True, text=True, check=True)
        theirs += [word == "TRUE" for word in re.findall("is (TRUE|FALSE) in the model", done.stdout)]
        assert f"reachable states = {findings[0].counts['states']:g}" in done.stdout
    assert theirs == [finding.holds for finding in findings]


@pytest.mark.parametrize("fault", FAULTS["FAULTS"])
def test_each_statement_about_control_catches_its_fault(tmp_path, fault):
    policy = yaml.safe_load(FAULTS["write"](fault, tmp_path).read_text())
    statement = policy["norms"]["with-crashes"]["control"][fault]
    design = tmp_path / "collective.ispl"
    design.write_text(re.sub(r"(?s)\nFormulae.*", "\nFormulae end Formulae", design.read_text()))
    norm = {"verify": str(design), "fairness": False, "control": {fault: statement}}
    [finding] = voirdire.audit({"norms": {"n": norm}}).findings
    assert (finding.verdict, finding.trace.kind) == ("violated", "counterexample")
    if fault == "crash-needs-authorisation":
        assert finding.trace.steps[-1].actions["SilverCommander_HAC1"].startswith("rejectDecision")
        assert finding.trace.states()[-1]["UAV1_HAC1.state"] == "CrashIntoCriticalPersonalAssets"


def test_the_uav_chooses_what_the_dilemmas_permit():
    model = load_design({"d.ispl": DESIGN}).model
    system, uav = System(model, Deadline()), model.agents["UAV1_HAC1"]
    principle = next(variable for variable in uav.variables if variable.name == "principle")
    assert len(model.agents) == 11
    for name, value in (("utilitarian", "utilitarian"), ("do-no-harm", "doNoHarm")):
        moves = system.reachable & system.space.where({principle: value}) & system.protocols[uav.name].moves
        possible = {choice[uav.action] for choice in system.space.valuations(moves, [uav.action])}
        for file in (f"dropout-{name}", f"stadium-{name}", "emergency-landing", "intruder"):
            for ruling in voirdire.judge(FOLDER / "dilemmas" / f"{file}.yaml", name).actions:
                assert (ruling.action in possible) == ruling.permissible, ruling
