"""The UAV case study beside MCMAS 1.3.0: whole processes on the same file. The variable MCMAS names its binary."""

import json
import os
import re
import subprocess
import sys
from statistics import median

from tests.benchmarks.measure import needs, report
from voirdire.content import content_folder


def thrice(*command):
    """Return the median CPU seconds of a command, and what it prints."""
    seconds = []
    for _ in range(3):
        before = os.times()
        printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        after = os.times()
        seconds.append(after.children_user + after.children_system - before.children_user - before.children_system)
    return median(seconds), printed


design = content_folder("policies") / "uav-collective" / "collective.ispl"
theirs, output = thrice(needs(os.environ.get("MCMAS", "the variable MCMAS")), design)
ours, record = thrice(sys.executable, "-m", "voirdire", "verify", design, "--format", "json")
findings = json.loads(record)["findings"]
if [finding["holds"] for finding in findings] != [word == "TRUE" for word in re.findall("is (TRUE|FALSE) in", output)]:
    sys.exit("the verdicts differ")
print(f"{len(findings)} formulae agree; {findings[0]['counts']['states']:,} states")
print("MCMAS:", *re.findall("number of reachable states.*", output))
report("MCMAS, CPU seconds", theirs)
report("voirdire, CPU seconds", ours)
report("times faster", theirs / ours, at_least=1)
