import sys
from pathlib import Path

import pytest

import voirdire
from tests.reports import samples
from voirdire.integrations import log_to_mlflow


@pytest.fixture
def mlflow(monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    monkeypatch.chdir(tmp_path)
    return pytest.importorskip("mlflow", reason='needs MLflow: pip install ".[mlflow]"')


def test_a_run_in_a_local_store_holds_the_report_and_the_verdict(mlflow):
    record = samples.lending()
    with pytest.raises(voirdire.InputError, match="no MLflow run is active"):
        log_to_mlflow(record)
    with mlflow.start_run() as run:
        log_to_mlflow(record)
    with pytest.raises(voirdire.InputError, match="already holds"):
        log_to_mlflow(record, run_id=run.info.run_id)
    log_to_mlflow(record, run_id=run.info.run_id, name="again")

    logged = mlflow.get_run(run.info.run_id).data
    assert (logged.tags["voirdire.verdict"], logged.tags["again.verdict"]) == ("violated", "violated")
    assert (logged.metrics["voirdire.passed"], logged.metrics["voirdire.unaccepted"]) == (0, 5)
    [parity] = [finding for finding in record.findings if finding.norm == "four-fifths"]
    assert logged.metrics["voirdire.four-fifths.ratio"] == min(group.ratio for group in parity.groups)
    assert (logged.metrics["voirdire.four-fifths.coverage"], logged.metrics["voirdire.four-fifths.doubts"]) == (1, 0)
    folder = Path(mlflow.artifacts.download_artifacts(run_id=run.info.run_id, artifact_path="voirdire"))
    assert (folder / "record.json").read_text() == record.to_json()
    assert (folder / "report.html").read_text() == record.render("html")


def test_without_mlflow_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    with pytest.raises(voirdire.InputError, match=r"pip install .\.\[mlflow\]"):
        log_to_mlflow(samples.traced())
