"""CAN agents and organisations, each as a whole `voirdire verify` process."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.measure import DATA, report, timed

FOLDER = tempfile.TemporaryDirectory()


def saved(files):
    for name, text in files.items():
        Path(FOLDER.name, name).write_text(text, encoding="utf-8")
    return [Path(FOLDER.name, name) for name in files]


def verify(paths):
    """Return the seconds, the processor's seconds, the peak GiB and the findings."""
    command = [sys.executable, "-m", "voirdire", "verify", *map(str, paths), "--format", "json"]

    def work():
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            return process.stdout.read(), os.wait4(process.pid, 0)[2]

    seconds, (output, usage) = timed(work)
    findings = json.loads(output)["findings"]
    assert all(finding["holds"] is not None for finding in findings)
    peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return seconds, usage.ru_utime + usage.ru_stime, peak, findings


def busy_agent(*lengths):
    """An event for each length, with one plan of that many actions."""
    events = [f"e{number}" for number in range(len(lengths))]
    plans = [
        f"{event} : true <- {'; '.join(['work'] * length)}." for event, length in zip(events, lengths, strict=True)
    ]
    return {
        "a.can": "\n".join(
            ["// Events", ", ".join(events), "// Plans", *plans, "// Actions", "work : true <- <{}, {}>"]
        )
    }


def relay(size, tasks):
    """Agents in a line. Each has some tasks, and tells the next its role and its results."""
    roles, dependencies, norms, hosts = [], [], [], []
    for n in range(size):
        work = [f"task{n}_{k}" for k in range(tasks)]
        roles.append(f"role{n}: ready{n}; {'; '.join(work)}.")
        dependencies += [f"role{n + 1} > role{n}: {work[-1]}."] if n + 1 < size else []
        start = f"task{n - 1}_{tasks - 1}" if n else "true"
        norms += [
            f"role{n}: {task} < task{n + 1}_0 | {before}." for before, task in zip([start, *work], work, strict=False)
        ]
        hosts += [f":name: agent{n}\n:Initial Beliefs:", *[f"next(agent{n + 1})"] * (n + 1 < size)]
        hosts += [f":Initial Goals:\nready{n} [achieve]\n:Plans:"]
        hosts += [f"+!{goal} [achieve] : {{True}} <- +{goal};" for goal in (f"ready{n}", *work)]
    return {
        "o.mm": "\n".join(["ROLES:", *roles, "OBJECTIVES:", "DEPENDENCIES:", *dependencies, "OBLIGATIONS:", *norms]),
        "o.gwen": "\n".join(["GWENDOLEN", *hosts]),
        "o.aorta": "role(R) : true => enact(R).\nobj(O) : true => commit(O).\n"
        "send(_, tell, M) : bel(next(A)), ~bel(sent(A, M)) => send(A, M).",
    }


def against_one_plan(what, paths):
    if not all(path.exists() for path in paths):
        print(f"skipped: {what} needs {DATA}")
        return
    smallest = saved(busy_agent(1))
    runs = [(verify(smallest), verify(paths)) for _ in range(7)]
    base, seconds = (median(run[side][0] for run in runs) for side in (0, 1))
    print(f"{what}: {runs[0][1][3][0]['counts']['states']} states, {seconds:.2f} s; one plan: {base:.2f} s")
    report("  time over a one-plan agent's", seconds / base, at_most=2)
    report("  the same in processor time", median(big[1] / small[1] for small, big in runs), at_most=2)


def scale(what, files):
    seconds, processor, peak, findings = verify(saved(files))
    states, upheld = findings[0]["counts"]["states"], sum(finding["verdict"] == "upheld" for finding in findings)
    print(f"{what}: {states:,} states, {upheld} of {len(findings)} upheld, {seconds:.1f} s (CPU {processor:.1f} s)")
    report("  peak memory, GiB", peak, at_most=1)
    return states, processor


if __name__ == "__main__":
    against_one_plan("20-floor robot", [DATA / "can" / "floor_security" / "floor_security_robot20.can"])
    names = ("WritingPaper.gwen", "Reasoning.aorta", "WritingPaper.mm", "WritingPaper.psl")
    against_one_plan("twelve properties", [DATA / "aorta" / "writingpaper_2014" / name for name in names])
    scale("six agents", relay(6, 2))
    start = verify(saved(busy_agent(1)))[1]
    sizes = [scale("five events", busy_agent(4, 4, 4, 4, length)) for length in (4, 14, 34)]
    costs = [(processor - start) / states for states, processor in sizes]
    report("time for each state, at 400,000 states over 100,000", costs[-1] / costs[0], at_most=1.5)
