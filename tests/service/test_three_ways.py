"""One policy with a rule, a dilemma and a design gives the same findings however it is run."""

import json

import voirdire
from tests.service import servers
from tests.support import run
from voirdire.content import content_folder

POLICY = """
terms: {crowded: input.people > 2}
descriptors: {course: {swerves: 'output == "swerve"', holds: otherwise}}
norms:
  swerve-from-crowds: {rule: swerves <- crowded}
  least-harm: {permissible: dilemma.yaml, utilities: {injury: -input.people}}
  flight: {verify: flight.ispl, plays: UAV}
"""


def test_the_command_line_python_and_http_agree(sqlite_site, tmp_path):
    files = {
        "policy.yaml": POLICY,
        "dilemma.yaml": "actions: {swerve: wreck, straight: injury}\nutilities: {wreck: -2}\n",
        "flight.ispl": (content_folder("policies") / "uav-controller" / "flight.ispl").read_text(),
    }
    rows = "people,did\n0,swerve\n1,straight\n3,swerve\n9,swerve\n"
    for name, text in {**files, "data.csv": rows}.items():
        (tmp_path / name).write_text(text)
    spec = f"{servers.MODELS}:driver"

    record = voirdire.audit(tmp_path / "policy.yaml", tmp_path / "data.csv", spec)
    assert [finding.verdict for finding in record.findings] == ["upheld", "violated", "upheld", "upheld", "upheld"]
    expected = json.loads(record.to_json())["findings"]
    beside = voirdire.audit(tmp_path / "policy.yaml", tmp_path / "data.csv", spec, output_column="did")
    assert [finding.verdict for finding in beside.findings] == [finding.verdict for finding in record.findings]

    flags = ["--data", "data.csv", "--model", spec]
    done = run("audit", "policy.yaml", *flags, "--format", "json", "--out", "out", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["findings"]) == (1, expected)
    replay = voirdire.replay(tmp_path / "out", model=spec, data=tmp_path / "data.csv")
    assert (replay.mismatches, len(replay.rederived)) == ([], 5)

    with sqlite_site.client(sqlite_site.new_key()) as client:
        parts = [("policy" if name == "policy.yaml" else "files", (name, text)) for name, text in files.items()]
        dataset = client.add("datasets", files={"file": ("data.csv", rows)})
        request = {"policy": client.add("policies", files=parts), "dataset": dataset}
        assert client.wait(client.start(**request, model="driver"))["record"]["findings"] == expected
        both = client.wait(client.start(**request, model="driver", output_column="did"))
        assert both["record"]["findings"] == json.loads(beside.to_json())["findings"]
        unplayed = client.post("/v1/audits", json=request | {"output_column": "did"})
        assert (unplayed.status_code, "needs `model`" in unplayed.text) == (422, True)
