import json

import jsonschema
import pytest
import yaml

import voirdire
from tests.conftest import ROOT
from tests.defence.owners import PARITY, applicants, policy
from voirdire.defence import json_schema

ROWS = applicants(size=50)


def check(tmp_path, plea, norm=PARITY):
    (tmp_path / "d.yaml").write_text(f"version: 1\npleas:\n  p:\n    {plea}\n".replace("; ", "\n    "))
    found = voirdire.check(policy(norm), ROWS, output_column="score", defence=tmp_path / "d.yaml")
    return [(each.code, each.line) for each in found]


@pytest.mark.parametrize(
    ("plea", "code", "line"),
    [
        ("against: m; explanation: [income]", "unknown-target", 4),
        ("against: p.alternativ; explanation: [income]", "unknown-target", 4),
        ("against: n; explanation: [incom]", "unknown-column", 5),
        ("against: n; explanation: [income]; reson: It is so", "unknown-key", 6),
        ("against: n; exception: input.fraud = = 1", "syntax", 5),
        ("against: n; exception: fraudulent", "unknown-term", 5),
        ("against: n; waiver: {by: The board, until: 31/03/2027}", "invalid-value", 5),
        ("against: n; waiver: {by: The board}", "missing-key", 5),
        ("against: n", "invalid-value", 3),
    ],
)
def test_a_mistake_is_located(tmp_path, plea, code, line):
    assert check(tmp_path, plea) == [(code, line)]


def test_check_warns_of_a_plea_that_the_norm_does_not_admit(tmp_path):
    plea = "against: n; waiver: {by: The board, until: 2027-03-31}"
    assert (check(tmp_path, plea), check(tmp_path, plea, PARITY | {"admits": []})) == ([], [("inadmissible", 4)])


def test_the_published_schema_is_current_and_takes_the_ready_defences():
    assert json.loads((ROOT / "policies" / "defence.schema.json").read_text()) == json_schema()
    for number in (1, 2):
        text = (ROOT / "policies" / "lending-defence" / f"round-{number}.yaml").read_text()
        jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)), json_schema())
