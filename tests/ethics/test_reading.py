import json

import pytest

import voirdire
from tests.support import run

SHORT = "actions:\n  go: arrives\n  stay: waits\nutilities:\n  arrives: 1\n  waits: 0\n"
CAUSAL = "actions: [go]\nconsequences: [x, y]\nmechanisms:\n  x: go\n  y: {}\n"

MISTAKES = {
    "a missing utility": (SHORT.replace("  waits: 0\n", ""), "3:9: missing-utility"),
    "an empty utility": (SHORT.replace("waits: 0", "waits:"), "6:9: missing-utility"),
    "a utility that is no number": (SHORT.replace("waits: 0", "waits: true"), "6:10: invalid-value"),
    "an endless utility": (SHORT.replace("waits: 0", "waits: 1e999"), "6:10: limit"),
    "an unknown action": (SHORT + "goals:\n  goo: [arrives]\n", "8:3: unknown-action"),
    "an unknown key": (SHORT + "utilites: {}\n", "7:1: unknown-key"),
    "an unknown principle": (SHORT + "principle: kant\n", "7:12: unknown-principle"),
    "no actions": ("- 1\n", "1:1: missing-key"),
    "a cyclic mechanism": (CAUSAL.format("And(x, Not(y))"), "5:6: cycle"),
    "an unknown name in a mechanism": (CAUSAL.format("And(x, goo)"), "5:13: unknown-name"),
    "code in a mechanism": (CAUSAL.format("print('x')"), "5:11: syntax"),
    "a deep mechanism": (CAUSAL.format("Not(" * 5000 + "x" + ")" * 5000), "5:6: limit"),
    "a missing mechanism": (CAUSAL.replace("  y: {}\n", ""), "2:19: missing-mechanism"),
    "a slip in a utility's name": (CAUSAL.format("x") + "utilities: {z: -1}\n", "6:13: unknown-name"),
    "one fact rated twice": (CAUSAL.format("x") + "utilities:\n  Not(x): 1\n  Not('x'): 2\n", "8:3: duplicate-key"),
    "a malformed effect": (CAUSAL.format("x") + "affects: {x: [p]}\n", "6:15: invalid-value"),
}


@pytest.mark.parametrize(("text", "expected"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_is_located(tmp_path, text, expected):
    (tmp_path / "d.yaml").write_text(text)
    with pytest.raises(voirdire.InputError, match=f"d.yaml:{expected}"):
        voirdire.judge(tmp_path / "d.yaml")


def test_the_command(tmp_path):
    (tmp_path / "d.yaml").write_text(SHORT, encoding="utf-16", newline="\r\n")
    done = run("judge", "d.yaml", "--principle", "utilitarian", "--format", "json", cwd=tmp_path)
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["principle"]) == (0, "utilitarian")
    assert [(ruling["action"], ruling["permissible"]) for ruling in printed["actions"]] == [
        ("go", True),
        ("stay", False),
    ]
    assert "waits (0): at 1, stay becomes permissible" in run("judge", "d.yaml", cwd=tmp_path).stdout
    done = run("judge", "d.yaml", "--why", "go", "--not", "sty", cwd=tmp_path)
    assert done.returncode == 2
    assert "did you mean stay?" in done.stderr


def test_a_utility_that_no_action_bears_draws_a_warning(tmp_path):
    (tmp_path / "d.yaml").write_text("actions: {a: w, b: i}\nutilities: {w: -1, i: -5, death: -100}")
    assert "d.yaml:2:27: unused-utility" in run("judge", "d.yaml", cwd=tmp_path).stderr
