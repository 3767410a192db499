"""`voirdire verify` beside MCMAS 1.3.0, whole process, in CPU seconds. The variable MCMAS names its binary."""

import json
import os
import re
import resource
import subprocess
import sys
from statistics import geometric_mean

from tests.benchmarks.measure import DATA, needs, report

CAP = 60


def cpu_seconds(*command):
    """Return the seconds that a command takes and what it prints, or None and nothing if it needs more than the cap."""

    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CAP, CAP))

    before = used()
    output = subprocess.run(command, capture_output=True, text=True, check=False, preexec_fn=cap).stdout
    seconds = used() - before
    return (seconds, output) if seconds < CAP - 1 else (None, "")


def family_and_size(path):
    family, size = re.fullmatch(r"(.*?)(\d*)", path.stem).groups()
    return path.parent.name, family, int(size or 0)


def shown(seconds):
    return f"over {CAP}" if seconds is None else f"{seconds:.2f}"


mcmas = needs(os.environ.get("MCMAS", "the variable MCMAS"))
paths = [path for folder in ("real", "scaling") for path in needs(DATA / "ispl" / folder).glob("*.ispl")]
ours, theirs, too_slow = {}, {}, set()
for path in sorted(paths, key=family_and_size):
    # Once a model is too much for MCMAS, so are the larger ones of its family.
    family = family_and_size(path)[:2]
    seconds, output = (None, "") if family in too_slow else cpu_seconds(mcmas, path)
    if seconds is None:
        too_slow.add(family)
    elif seconds < 1:
        continue
    theirs[path.stem] = seconds
    ours[path.stem], printed = cpu_seconds(sys.executable, "-m", "voirdire", "verify", path, "--format", "json")
    holds = [finding["holds"] for finding in json.loads(printed)["findings"]] if printed else []
    if seconds is not None and holds != [word == "TRUE" for word in re.findall("is (TRUE|FALSE) in the", output)]:
        sys.exit(f"the verdicts differ on {path.name}")
    if None in holds:
        sys.exit(f"a property of {path.name} was not decided")
    print(f"{path.stem}: MCMAS {shown(seconds)} s, voirdire {shown(ours[path.stem])} s", flush=True)

ratios = [seconds / ours[name] for name, seconds in theirs.items() if seconds is not None]
report(f"times faster on {len(ratios)} models, geometric mean", geometric_mean(ratios), at_least=5)
report("times faster, at worst", min(ratios), at_least=1)
for name in ("dining_100", "trains_50"):
    report(f"{name} over MCMAS's dining_20", ours[name] / (theirs["dining_20"] or CAP), at_most=1)
