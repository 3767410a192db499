"""Keep an audit with the MLflow run that trained its model."""

import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voirdire.errors import InputError, Place

if TYPE_CHECKING:
    from voirdire.api import Record

_PLACE = Place("log_to_mlflow")


def log_to_mlflow(record: "Record", *, run_id: str | None = None, name: str = "voirdire", **saving: Any) -> None:
    """Log the saved audit, with its report, as artifacts; its verdict as a tag; and its figures as metrics.

    Args:
        run_id: The run to log to. By default the active one.
        name: The folder of the artifacts, and the prefix of the tag and the metrics. Each audit in a run needs its own.
        saving: The options of `Record.save`.
    """
    from tempfile import TemporaryDirectory

    try:
        import mlflow
    except ImportError as error:
        hint = 'in a clone of voirdire, run: pip install ".[mlflow]"'
        raise InputError(_PLACE.error("missing-extra", f"this needs the `mlflow` extra ({error})", hint)) from None
    if not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise InputError(_PLACE.error("usage", "`name` is up to 100 letters, digits, _ and -"))
    if run_id is None:
        if (active := mlflow.active_run()) is None:
            hint = "call this inside `with mlflow.start_run():`, or give `run_id`"
            raise InputError(_PLACE.error("usage", "no MLflow run is active", hint))
        run_id = active.info.run_id
    client = mlflow.MlflowClient()
    # Artifacts are merged, so a second audit would leave a folder that holds files of both.
    if f"{name}.verdict" in client.get_run(run_id).data.tags:
        raise InputError(_PLACE.error("usage", f"this run already holds an audit `{name}`", "give another `name`"))
    now = time.time_ns() // 1_000_000
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "audit")
        record.save(folder, **saving)
        client.log_artifacts(run_id, str(folder), name)
    client.log_batch(
        run_id, [mlflow.entities.Metric(f"{name}.{key}", value, now, 0) for key, value in _figures(record).items()]
    )
    client.log_metric(run_id, f"{name}.excused", sum(finding.excused for finding in record.findings))
    # The verdict comes last, so that no run is marked as passed without its evidence.
    client.log_metric(run_id, f"{name}.unaccepted", sum(finding.blocks for finding in record.findings))
    client.log_metric(run_id, f"{name}.passed", float(record.passed))
    client.set_tag(run_id, f"{name}.verdict", record.verdict)


def _figures(record: "Record") -> dict[str, float]:
    """Return each finding's coverage and standing doubts, and the worst value of each of its measures."""
    figures: dict[str, float] = {}
    for finding in record.findings:
        own: dict[str, float] = {"doubts": sum(not doubt.set_aside for doubt in finding.doubts)}
        if finding.coverage.of:
            own["coverage"] = finding.coverage.tested / finding.coverage.of
        for measure in finding.measures:
            if measure.value is not None:
                worse = min if measure.better == "higher" else max
                own[measure.name] = worse(own.get(measure.name, measure.value), measure.value)
        # MLflow takes few characters in a key, and reads some as a path.
        norm = re.sub(r"[^\w-]+", "_", finding.norm)[:100]
        figures |= {f"{norm}.{key}": value for key, value in own.items()}
    return figures
