"""Designs for the tests and the benchmark."""

import json
import re
from itertools import combinations

import voirdire
from tests.conftest import ROOT
from tests.reference.hybrid import System, replay


def shipped(name, **constants):
    (path,) = (ROOT / "policies").glob(f"*/{name}.yaml")
    text = path.read_text(encoding="utf-8")
    for constant, value in constants.items():
        text, changed = re.subn(rf"(?m)^  {constant}: \S+", f"  {constant}: {value}", text)
        assert changed == 1
    return text


def fischer(processes, a=8, b=12):
    numbers = range(1, processes + 1)
    automata = {
        f"P{i}": {
            "locations": {
                "idle": {},
                "request": {"invariant": f"x{i} <= {a}", "flow": f"x{i}' in [4, 5]"},
                "wait": {"flow": f"x{i}' in [4, 5]"},
                "critical": {},
            },
            "edges": [
                {"from": "idle", "to": "request", "guard": "k = 0", "reset": f"x{i} := 0"},
                {"from": "request", "to": "wait", "reset": f"k := {i} and x{i} := 0"},
                {"from": "wait", "to": "critical", "guard": f"x{i} >= {b} and k = {i}"},
                {"from": "wait", "to": "idle", "guard": f"x{i} >= {b} and k != {i}"},
                {"from": "critical", "to": "idle", "reset": "k := 0"},
            ],
        }
        for i in numbers
    }
    clash = " or ".join(f"P{i} in critical and P{j} in critical" for i, j in combinations(numbers, 2))
    variables = dict.fromkeys(["k", *(f"x{i}" for i in numbers)], 0)
    return json.dumps({"variables": variables, "automata": automata, "properties": {"exclusion": f"never {clash}"}})


def checked(text, *properties, timeout=120):
    """Verify a design, and replay each of its runs in the reference simulator."""
    text = text if isinstance(text, str) else json.dumps(text, indent=1)
    findings = voirdire.verify({"design.yaml": text}, properties, timeout=timeout).findings
    for finding in findings:
        kind, _, condition = finding.statement.partition(" ")
        assert (finding.trace is not None) == (finding.holds is (kind == "reachable"))
        if finding.trace is not None:
            last = replay(System(text), finding.trace)
            if condition.startswith("reachable "):
                assert not last(condition.removeprefix("reachable "))
            else:
                assert last(condition) == (kind != "always")
    return findings
