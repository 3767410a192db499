"""One JSON object a line, on standard error. A line holds ids and codes: never a key, a row or an error's text."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

_LOGGER = logging.getLogger("voirdire.service")


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "source": record.name,
            "event": record.getMessage().partition("\n")[0],
        }
        error = record.exc_info and record.exc_info[1]
        return json.dumps(line | getattr(record, "fields", {}) | (_describe(error) if error else {}))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _LOGGER.setLevel(logging.INFO)
    # Its warnings quote bytes of the upload.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def adopt(name: str) -> None:
    """Bring the logger of a library that set up its own into line."""
    logger = logging.getLogger(name)
    logger.handlers.clear()
    logger.propagate = True


def log(event: str, **fields: object) -> None:
    _LOGGER.info(event, extra={"fields": fields})


def log_error(event: str, error: BaseException, **fields: object) -> None:
    _LOGGER.error(event, exc_info=error, extra={"fields": fields})


def _describe(error: BaseException) -> dict[str, object]:
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": type(error).__name__, "at": [f"{Path(f.filename).name}:{f.lineno}" for f in frames[-12:]]}
