import pytest

import voirdire
from tests.archive.audits import edit_record, rehash
from tests.support import DECISION, write_policy

LAMP = """
Agent Lamp
  Vars: lit : boolean; end Vars
  Actions = {flip};
  Protocol: Other : {flip}; end Protocol
  Evolution: lit = true if lit = false; lit = false if lit = true; end Evolution
end Agent
Evaluation lit if Lamp.lit = true; end Evaluation
InitStates Lamp.lit = false; end InitStates
Formulae AF lit; AG lit; end Formulae
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "designs").mkdir()
    (tmp_path / "designs" / "lamp.ispl").write_text(LAMP)
    return tmp_path


def test_a_design_joins_a_policy_and_needs_no_data(folder):
    record = voirdire.audit(write_policy(folder / "p.json", {"verify": "designs/lamp.ispl", "properties": ["EF lit"]}))
    assert [(f.kind, f.holds, f.verdict) for f in record.findings] == [
        ("verify", True, "upheld"),
        ("verify", False, "violated"),
        ("verify", True, "upheld"),
    ]
    assert record.findings[1].trace is not None


def test_a_design_is_verified_again_from_the_saved_audit_alone(folder, monkeypatch):
    monkeypatch.chdir(folder)
    rules = {"descriptors": DECISION, "norms": {"lamp": {"verify": "designs/lamp.ispl"}, "r": {"rule": "approved <-"}}}
    voirdire.audit(rules, {"answer": ["yes"]}, output_column="answer").save("policy")
    voirdire.verify("designs/lamp.ispl").save("alone")
    (folder / "designs" / "lamp.ispl").unlink()
    for name, findings in (("policy", 3), ("alone", 2)):
        replay = voirdire.replay(name)
        assert (replay.exit_status, len(replay.rederived)) == (0, findings)
        edit_record(
            folder / name,
            lambda r: (
                r["findings"][1].update(holds=True, verdict="upheld", accepted=True),
                r.update(verdict="upheld", passed=True),
            ),
        )
        rehash(folder / name, "another")
        assert "`holds` is saved as True" in str(voirdire.replay(name).mismatches)


def test_a_missing_or_broken_design_is_located_before_any_question(folder):
    assert [d.code for d in voirdire.check(write_policy(folder / "p.json", {"verify": "gone.ispl"}))] == ["no-file"]
    (folder / "bad.ispl").write_text(LAMP.replace("AG lit", "AG lot"))
    assert [(d.path, d.line) for d in voirdire.check(write_policy(folder / "p.json", {"verify": "bad.ispl"}))] == [
        ("bad.ispl", 10)
    ]
