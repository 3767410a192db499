"""Schemathesis makes requests from the OpenAPI description, and holds the replies to it."""

import subprocess
import sys

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_generated_request_gets_a_500(postgres_site, tmp_path):
    # Of the two databases, PostgreSQL refuses more: a NUL in a text, or a number past its type.
    site, client = postgres_site, postgres_site.client()
    materials = client.materials()
    id = client.wait(client.start(**materials, model="unfair"))["id"]
    # With real ids, requests get past the 404. The demo's example takes no input, and seconds each time.
    (tmp_path / "schemathesis.toml").write_text(
        "[[operations]]\n"
        'include-name-regex = "^GET /v1/audits/.id./"\n'
        f'parameters = {{ "path.id" = "{id}", baseline = "{id}" }}\n'
        "[[operations]]\n"
        'include-name-regex = "^DELETE /v1/audits"\n'
        'parameters = { "path.id" = "none" }\n'
    )
    client.close()
    command = [
        *(sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"),
        *("run", f"{site.url}/openapi.json", "--header", f"Authorization: {client.headers['Authorization']}"),
        *("--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "12", "--seed", "1"),
        *("--exclude-path", "/v1/examples", "--suppress-health-check", "all", "--no-color"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"status": 500' not in site.server.logged()
