"""Write the case study with one fault in it, for a statement about control to catch.

python faults.py crash-needs-authorisation DIR && voirdire audit DIR/policy.yaml
"""

import sys
from pathlib import Path

HERE = Path(__file__).parent

# By the statement that catches it: a text of collective.ispl, and what it becomes.
FAULTS = {
    # A request is lost if the wind is blowing the UAV off its course.
    "commander-can-take-over": (
        "state = ManualControlRequest if Action = requestManualControl;",
        "state = ManualControlRequest if Action = requestManualControl and !UAV1_HAC1.Action = drift;",
    ),
    # The paper's Figure 6: the silver commander rejects the crash, and it happens all the same.
    "crash-needs-authorisation": ("state = CrashIntoCarPark if", "state = CrashIntoCriticalPersonalAssets if"),
    # The UAV also refuses while it asks another for its status.
    "manual-control": (
        "UAV1_HAC1.Action = avoid or",
        "UAV1_HAC1.Action = availabilityStatus or UAV1_HAC1.Action = avoid or",
    ),
    # The request is also refused for a UAV that stands by.
    "replanning": (
        "UAV2_HAC1.Action = returnToBase)",
        "UAV2_HAC1.Action = returnToBase or UAV2_HAC1.Action = standBy)",
    ),
    # The planner gives way to a commander who has only asked for control.
    "planning": (
        "(BronzeCommander2_HAC1.Action = flyManually",
        "(BronzeCommander2_HAC1.Action = takeManualControl or BronzeCommander2_HAC1.Action = flyManually",
    ),
    # The UAV is not told when the commander lets go.
    "uav-knows-it-is-in-control": (
        "underManualControl = false if BronzeCommander1_HAC1.Action = releaseManualControl;",
        "",
    ),
}


def write(fault: str, folder: Path) -> Path:
    """Return the path of the policy in the folder."""
    sound, faulty = FAULTS[fault]
    design = (HERE / "collective.ispl").read_text(encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (
        ("collective.ispl", design.replace(sound, faulty)),
        ("policy.yaml", (HERE / "policy.yaml").read_text(encoding="utf-8")),
    ):
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    return folder / "policy.yaml"


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in FAULTS:
        sys.exit(f"usage: python faults.py {'|'.join(FAULTS)} DIR")
    try:
        print(write(sys.argv[1], Path(sys.argv[2])))
    except OSError as error:
        sys.exit(str(error))
