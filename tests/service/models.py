"""The models that the tests' operator declares. They run in the folder of the configuration."""

import os
import signal
import time
from pathlib import Path


def fair(frame):
    return ["yes" if age >= 40 else "no" for age in frame["age"]]


def unfair(frame):
    print(frame.to_csv(), flush=True)
    return ["yes" if age >= 50 and sex == "M" else "no" for age, sex in zip(frame["age"], frame["sex"], strict=True)]


def gated(frame):
    """Answer the real rows, and then wait in mid-audit until the test opens the gate."""
    if len(frame) and (frame["age"] % 2 == (frame["sex"] == "F")).all():
        Path(f"waiting-{os.getpid()}").touch()
        deadline = time.monotonic() + 120
        while not Path("gate").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
    return unfair(frame)


def slow(frame):
    time.sleep(0.5)
    return fair(frame)


def greedy(frame):
    hoard = []
    for _ in range(40):
        hoard.append(b"x" * 25_000_000)
        time.sleep(0.02)
    return fair(frame)


def dies(frame):
    os.kill(os.getpid(), signal.SIGKILL)


def tells(frame):
    raise ValueError(sorted(f"{name}={value}" for name, value in os.environ.items() if value.startswith("secret-")))


def driver(frame):
    """Steer a car, or fly the demo's aircraft."""
    from voirdire.demo.collective import pilot

    if "people" in frame:
        return ["swerve" if people > 2 or people == 0 else "straight" for people in frame["people"]]
    seen = ["mode", "battery", *(f"Environment.{name}" for name in ("crowd", "intruder", "wind", "recall"))]
    return [pilot(*state) for state in frame[seen].itertuples(index=False)]
