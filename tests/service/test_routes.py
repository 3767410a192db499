"""Against a real server process, on SQLite and on PostgreSQL."""

import codecs
import gzip
import io
import json
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from select import select
from xml.etree import ElementTree

import pandas as pd
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from onnx import TensorProto, helper
from prometheus_client.parser import text_string_to_metric_families

import voirdire
from tests.conftest import ROOT
from tests.service import models
from tests.service.servers import POLICY, ROWS, ended, until
from tests.support import policy
from voirdire.service.database import metadata

DESIGN = (ROOT / "policies" / "hybrid-classics" / "water-level.yaml").read_bytes()


def codes(reply, status=422):
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), reply.text
    return [diagnostic["code"] for diagnostic in reply.json()["diagnostics"]]


def naming(file):
    return json.dumps({"version": 1, "norms": {"n": {"verify": file}}})


def test_an_appeal_is_a_new_audit_that_names_the_old_one_and_replays(site, client, tmp_path):
    waivable = POLICY | {"norms": {"n": POLICY["norms"]["n"] | {"admits": ["waiver"]}}}
    materials = client.materials() | {"policy": client.add("policies", json=waivable)}
    old = client.wait(client.start(**materials, model="unfair"))["id"]
    plea = "pleas:\n  p:\n    against: n\n    waiver: {by: The board, until: 2999-01-01, at_most: 9}\n"
    path = f"/v1/audits/{old}/appeals"
    assert codes(client.post(path, content=plea.replace("against: n", "against: m"))) == ["unknown-target"]
    with site.client(site.new_key()) as stranger:
        assert stranger.post(path, content=plea).status_code == 404
    first = client.wait(client.add(f"audits/{old}/appeals", content=plea))
    assert (first["appeal_of"], first["record"]["findings"][0]["standing"]) == (old, "rebutted")
    again = {"file": ("second.yaml", plea.replace("at_most: 9", "at_most: 10"))}
    second = client.wait(client.add(f"audits/{first['id']}/appeals", files=again))
    assert (second["verdict"], second["passed"], client.audit(old)["passed"]) == ("violated", True, False)
    zipfile.ZipFile(io.BytesIO(client.get(f"/v1/audits/{second['id']}/archive").content)).extractall(tmp_path)
    assert voirdire.replay(tmp_path).exit_status == 0


def test_an_audit_has_the_findings_of_a_local_run_and_replays(site, client, tmp_path):
    materials = client.materials()
    before, after = (client.start(**materials, model=model, seed=3) for model in ("fair", "unfair"))
    with client.stream("GET", f"/v1/audits/{after}/events") as stream:
        events = [json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")]
    assert (events[-1]["status"], events[-1]["verdict"], events[-1]["passed"]) == ("success", "violated", False)
    (tmp_path / "p.json").write_text(json.dumps(POLICY))
    local = voirdire.audit(tmp_path / "p.json", pd.read_csv(io.StringIO(ROWS)), models.unfair, seed=3)
    record = client.audit(after)["record"]
    assert record["findings"] == json.loads(local.to_json())["findings"]
    assert (record["findings"][0]["counts"]["breaches"], record["data"]["name"]) == (10, "people.csv")
    assert str(site.folder) not in json.dumps(record)

    zipfile.ZipFile(io.BytesIO(client.get(f"/v1/audits/{after}/archive").content)).extractall(tmp_path / "saved")
    assert voirdire.replay(tmp_path / "saved").exit_status == 0
    saved = voirdire.load_record(tmp_path / "saved")
    for format in ("html", "text", "markdown", "json", "sarif", "junit"):
        report = client.get(f"/v1/audits/{after}/report", params={"format": format})
        assert report.text == saved.render(format)
    assert ElementTree.fromstring(report.content).tag == "testsuites"

    whole = client.get(f"/v1/audits/{after}/dialogue?limit=1000").json()
    assert (len(whole["items"]), whole["next"]) == (whole["total"], None)
    assert (whole["items"][0]["act"], whole["items"][-1]["act"]) == ("open", "close")
    part = client.get(f"/v1/audits/{after}/dialogue?offset=7&limit=5&norm=n").json()
    assert (part["items"], part["next"]) == (whole["items"][7:12], 12)

    client.wait(before)
    comparison = client.get(f"/v1/audits/{after}/diff", params={"baseline": before}).json()
    assert (comparison["regressed"], comparison["norms"][0]["new"]) == (True, 10)
    newest = client.get("/v1/audits?limit=1").json()
    assert ([audit["id"] for audit in newest["items"]], newest["total"], newest["next"]) == ([after], 2, 1)

    assert client.delete(f"/v1/audits/{after}").status_code == 204
    assert client.get(f"/v1/audits/{after}/archive").status_code == 404
    log = site.server.logged()
    assert all("event" in json.loads(line) for line in log.splitlines())
    assert not any(secret in log + site.server.printed() for secret in ("Łódź", "u0141", "59,M", "secret-"))
    assert "vd_" not in log


def test_designs_alone_and_as_attachments(client):
    expected = [finding.verdict for finding in voirdire.verify({"tank.yaml": DESIGN.decode()}).findings]
    alone = client.add("verifications", files={"files": ("tank.yaml", DESIGN.decode().encode("utf-16"))})
    parts = [("files", ("designs/tank.yaml", DESIGN)), ("policy", ("p.json", naming("designs/tank.yaml")))]
    stored = client.add("policies", files=parts)
    assert client.get(f"/v1/policies/{stored}").json()["attachments"] == {"designs/tank.yaml": DESIGN.decode()}
    assert client.put(f"/v1/policies/{stored}", json=POLICY).status_code == 405
    for id in (alone, client.start(policy=stored)):
        assert [finding["verdict"] for finding in client.wait(id)["record"]["findings"]] == expected
    broken = client.wait(client.add("verifications", files={"files": ("x.ispl", b"\n\nAgent ?")}))
    assert (broken["status"], broken["passed"], broken["record"]) == ("failure", None, None)
    assert (broken["diagnostics"][0]["path"], broken["diagnostics"][0]["line"]) == ("x.ispl", 3)


def test_an_uploaded_onnx_model(client):
    age, answer = (helper.make_tensor_value_info(name, TensorProto.INT64, [None, 1]) for name in ("age", "y"))
    graph = helper.make_graph([helper.make_node("Neg", ["age"], ["y"])], "g", [age], [answer])
    content = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9).SerializeToString()
    model = client.add("models", files={"file": ("falls.onnx", content)})
    assert client.get("/v1/models").json()["items"][-1]["id"] == model
    rising = {"version": 1, "norms": {"n": {"monotone": "output", "increase": {"age": [1]}}}}
    request = client.materials() | {"policy": client.add("policies", json=rising), "model": model, "features": ["age"]}
    record = client.wait(client.start(**request))["record"]
    assert (record["verdict"], record["model"]["name"]) == ("violated", "falls.onnx")


def test_a_table_is_read_however_it_was_saved(client):
    for content in (codecs.BOM_UTF8 + ROWS.replace("\n", "\r\n").encode(), gzip.compress(ROWS.encode("utf-16"))):
        table = client.post("/v1/datasets", files={"file": ("../../a.csv", content)}).json()
        assert (table["name"], table["rows"], table["columns"]) == ("a.csv", 40, ["age", "sex", "city"])
    refused = client.post("/v1/datasets", files={"file": ("a.csv", b"%PDF-1.7")})
    assert (codes(refused), refused.json()["diagnostics"][0]["path"]) == (["not-a-table"], "a.csv")


def test_mistakes_are_placed(client):
    reply = client.post("/v1/policies", content="version: 1\nnorms:\n  n:\n    consistent: nothing\n")
    assert (codes(reply), reply.json()["diagnostics"][0]["line"]) == (["unknown-group"], 4)
    materials = client.materials()
    check = {"text": json.dumps(policy({"invariant": "decision", "vary": ["sxe"]})), "dataset": materials["dataset"]}
    assert "did you mean sex?" in client.post("/v1/checks", json=check).json()["diagnostics"][0]["hint"]
    for wrong in ({}, {"model": "fair", "output_column": "sex"}, {"model": "fair", "seed": -1}, {"modle": "fair"}):
        assert codes(client.post("/v1/audits", json=materials | wrong))


@pytest.mark.parametrize(
    ("named", "sent"),
    [
        *((name, name) for name in ("R&D's tank [v2] #1.yaml", "टंकी.yaml")),
        ("é.yaml", "e\u0301.yaml"),
        ("./tank.yaml", "tank.yaml"),
        ("designs/tank.yaml", "tank.yaml"),
        ("tank.yaml", "plant/tank.yaml"),
    ],
)
def test_a_named_file_is_found_however_the_client_sent_it(client, named, sent):
    reply = client.post("/v1/policies", files=[("file", (sent, DESIGN)), ("file", ("rules.json", naming(named)))])
    assert (reply.status_code, reply.json().get("files")) == (201, [named]), reply.text


def test_parts_with_no_file_name_go_by_their_fields(client):
    for name in (None, "upload"):
        parts = {"tank.yaml": (name, DESIGN), "file": (name, naming("tank.yaml"))}
        assert client.post("/v1/policies", files=parts).json()["files"] == ["tank.yaml"]


def test_one_file_never_stands_for_two(client):
    two = json.dumps({"norms": {name: {"verify": f"{name}/tank.yaml"} for name in "ab"}})
    assert codes(client.post("/v1/policies", files={"policy": two, "files": ("tank.yaml", DESIGN)})) == ["no-file"]


def test_a_body_of_another_type_is_told_so_and_health_takes_head(client):
    reply = client.post("/v1/audits", content="{}", headers={"Content-Type": "text/plain"})
    assert (reply.status_code, "Content-Type: application/json" in reply.text) == (422, True)
    assert client.head("/health").status_code == 200


def test_a_client_cannot_name_a_path_a_url_or_a_pickle(site, client):
    (site.folder / "beside.yaml").write_bytes(DESIGN)
    url, dumped = f"{site.url}/health", pickle.dumps([1])
    for name in ("../../etc/passwd", "beside.yaml", str(site.folder / "beside.yaml"), url, "model.pkl"):
        assert codes(client.post("/v1/policies", content=naming(name))) == ["no-file"]
    for name, content in (("../../etc/passwd", DESIGN), (url, DESIGN), ("m.pkl", dumped), ("m.yaml", dumped)):
        parts = {"policy": ("p.json", naming(name)), "files": (name, content)}
        assert codes(client.post("/v1/policies", files=parts)) in (["invalid-name"], ["not-text"])
    materials = client.materials()
    for spec in ("models.py:fair", "os:getcwd", url, "model.pkl", materials["dataset"]):
        assert codes(client.post("/v1/audits", json=materials | {"model": spec})) == ["no-model"]
    for option in ("scheduler", "journal"):
        assert codes(client.post("/v1/audits", json=materials | {"model": "fair", option: "x"})) == ["invalid-value"]
    assert client.post("/v1/audits", json=materials | {"model": "fair", "dataset": "models.py"}).status_code == 404
    for name in ("m.pkl", "m.joblib", "m.py:f", "m.onnx"):
        assert codes(client.post("/v1/models", files={"file": (name, dumped)}))


def test_every_route_needs_a_key(site):
    with site.client("vd_unknown") as stranger:
        paths = stranger.get("/openapi.json").json()["paths"]
        for wrong in ({"Authorization": f"Basic {site.key}"}, {}):
            assert stranger.get("/v1/audits", headers=wrong).status_code == 401
        del stranger.headers["Authorization"]
        open_to_all = {
            path for path in paths for method in paths[path] if stranger.request(method, path).status_code != 401
        }
    assert open_to_all == {"/health"}


def test_another_key_sees_nothing(site, client):
    materials = client.materials()
    id = client.wait(client.start(**materials, model="fair"))["id"]
    with site.client(site.new_key()) as other:
        own = other.wait(other.start(**(theirs := other.materials()), model="fair"))["id"]
        paths = [f"audits/{id}{end}" for end in ("", "/report", "/dialogue", "/events", "/archive")]
        things = [f"audits/{id}", f"policies/{materials['policy']}", f"datasets/{materials['dataset']}"]
        replies = [
            *(other.get(f"/v1/{path}") for path in [*paths, *things, f"audits/{own}/diff?baseline={id}"]),
            *(other.delete(f"/v1/{path}") for path in things),
            other.post(f"/v1/audits/{id}/cancel"),
            other.post("/v1/drafts", json={"dataset": materials["dataset"]}),
            other.post("/v1/checks", json={"text": "", "items": materials["dataset"]}),
            other.post("/v1/audits", json=theirs | {"model": "fair", "policy": materials["policy"]}),
            *(
                other.post("/v1/audits", json=theirs | {"model": "fair", role: materials["dataset"]})
                for role in ("dataset", "items", "evidence")
            ),
        ]
        assert {reply.status_code for reply in replies} == {404}
        assert [other.get(f"/v1/{kind}").json()["total"] for kind in ("audits", "policies", "datasets")] == [1, 1, 1]
    assert client.audit(id)["status"] == "success"


def test_an_oversized_body_gets_413(client):
    assert codes(client.post("/v1/datasets", files={"file": ("a.csv", b"1\n" * 1_500_001)}), 413) == []
    for path in ("/v1/policies", "/v1/audits"):
        chunks = (b" " * 100_000 for _ in range(21))
        assert "2,000,000 bytes" in client.post(path, content=chunks).json()["detail"]


def test_a_key_cannot_hold_many_large_uploads_open(sqlite_site):
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n' + b"1" * 2_500_000
    headers = {"Authorization": f"Bearer {sqlite_site.new_key()}", "Content-Length": "2900000"}
    headers["Content-Type"] = "multipart/form-data; boundary=b"
    with ExitStack() as stack:
        lines = [stack.enter_context(closing(HTTPConnection(sqlite_site.url[len("http://") :]))) for _ in range(5)]
        for line in lines:
            line.request("POST", "/v1/datasets", body, headers)
        answered = select([line.sock for line in lines], [], [], 60)[0]
        assert {line.getresponse().status for line in lines if line.sock in answered} == {429}


def test_a_repeated_request_starts_one_audit(client):
    request, headers = client.materials() | {"model": "fair"}, {"Idempotency-Key": "nightly 1"}
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: client.add("audits", json=request, headers=headers), range(6)))
    assert len(ids) == client.get("/v1/audits").json()["total"] == 1
    assert client.post("/v1/audits", json=request | {"seed": 1}, headers=headers).status_code == 422
    assert client.wait(ids.pop())["runs"] == 1


def test_a_full_queue_and_cancelling(site, client):
    request = client.materials() | {"model": "gated"}
    with site.gate() as held:
        ids = [client.start(**request) for _ in range(3)]
        refused = client.post("/v1/audits", json=request)
        assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
        children = held(2)
        until(lambda: client.audit(ids[0])["progress"]["task"] == "Asking the model")
        assert client.audit(ids[2])["status"] == "pending"
        assert client.delete(f"/v1/datasets/{request['dataset']}").status_code == 409
        assert client.get(f"/v1/audits/{ids[0]}/report").status_code == 409
        assert [client.post(f"/v1/audits/{ids[n]}/cancel").json()["status"] for n in (2, 0)] == ["cancelled"] * 2
        assert client.delete(f"/v1/audits/{ids[1]}").status_code == 204
        until(lambda: all(map(ended, children)))
    assert [(audit["status"], audit["runs"]) for audit in map(client.audit, ids[::2])] == [
        ("cancelled", 1),
        ("cancelled", 0),
    ]
    assert client.delete(f"/v1/datasets/{request['dataset']}").status_code == 204


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ("greedy", "limit of 800 megabytes"),
        ("dies", "ended early, with status -9"),
        ("tells", "ValueError: []"),
        ("token", "ValueError: ['VOIRDIRE_MODEL_TOKEN=secret-1']"),
    ],
)
def test_a_model_is_kept_in_its_process_with_only_its_own_token(sqlite_site, model, said):
    with sqlite_site.client() as client:
        audit = client.wait(client.start(**client.materials(), model=model))
        assert (audit["status"], audit["passed"]) == ("failure", None)
        assert said in audit["diagnostics"][0]["message"]
        assert client.get("/health").status_code == 200


def test_metrics(client):
    client.wait(client.start(**client.materials(), model="fair"))
    samples = [s for family in text_string_to_metric_families(client.get("/metrics").text) for s in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["voirdire_audits", "success"] >= 1
    assert values["voirdire_workers",] == 1
    assert values["voirdire_request_seconds_count", "POST", "/v1/audits", "202"] >= 1


def test_the_migrations_make_the_tables_that_the_code_uses(site):
    with site.database().connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "voirdire_version"})
        assert compare_metadata(context, metadata) == []
    connection.engine.dispose()


def test_a_client_names_a_sheet_but_no_database_or_folder(client, tmp_path):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for sheet, column in (("May", "sex"), ("June", "race")):
            pd.DataFrame({column: ["a", "b"], "y": [0, 1]}).to_excel(writer, sheet_name=sheet, index=False)
    dataset = client.post("/v1/datasets", files={"file": ("t.xlsx", book.getvalue())}).json()["id"]
    assert "across: [race]" in client.post("/v1/drafts", json={"dataset": dataset, "sheet": "June"}).json()["text"]
    assert client.post("/v1/drafts", json={"dataset": dataset, "query": "SELECT 1"}).status_code == 422
    for source in (f"sqlite:///{tmp_path}/t.db", str(tmp_path)):
        assert client.post("/v1/drafts", json={"dataset": source}).status_code == 404
