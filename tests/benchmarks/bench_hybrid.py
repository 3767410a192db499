"""Fischer's protocol against plain z3 and, if it is installed, pplpy. CPU seconds, with imports left out."""

import time
from importlib.util import find_spec
from statistics import median

import voirdire
from tests.benchmarks import plain_fischer
from tests.benchmarks.measure import report
from tests.formal.hybrid.designs import fischer

SPACER_SECONDS = 200


def cpu(name, work, expected, runs=5):
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        answer = work()
        seconds.append(time.process_time() - start)
        assert answer in (expected, None)
    print(f"  {name}: {median(seconds):.2f} s{' and no answer, so its ratio is a bound' if answer is None else ''}")
    return median(seconds)


def ours(processes, b):
    return {"upheld": True, "violated": False}[voirdire.verify({"f.yaml": fischer(processes, b=b)}).verdict]


def against_pplpy(seconds, processes, b, safe):
    if find_spec("ppl") is None:
        print("skipped: the ratio to pplpy needs `pip install pplpy`")
        return
    plain_fischer.polyhedra(2, 8, b)
    report("our time over pplpy's", seconds / cpu("pplpy", lambda: plain_fischer.polyhedra(processes, 8, b), safe))


assert not ours(2, 10)
assert plain_fischer.spacer(2, 8, 10, SPACER_SECONDS) is False

print("4 processes, safe")
seconds = cpu("voirdire", lambda: ours(4, 12), True)
plain = cpu("z3 Spacer", lambda: plain_fischer.spacer(4, 8, 12, SPACER_SECONDS), True, runs=1)
report("Spacer's time over ours", plain / seconds, at_least=5)
against_pplpy(seconds, 4, 12, True)

print("5 processes, unsafe")
seconds = cpu("voirdire", lambda: ours(5, 10), False)
plain = cpu("z3, bounded", lambda: plain_fischer.bounded(5, 8, 10), False)
report("our time over the bounded search's", seconds / plain, at_most=3)
against_pplpy(seconds, 5, 10, False)
