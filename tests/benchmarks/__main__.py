"""Run the benchmarks: all of them, or those named. `docs/benchmarks.md` says what each measures."""

import subprocess
import sys
from pathlib import Path

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"no benchmark {', '.join(sorted(unknown))}: choose from {', '.join(known)}")
failed = False
for name in sys.argv[1:] or known:
    print(f"== {name}", flush=True)
    # A process each, so that one's peak memory is not another's.
    failed |= subprocess.run([sys.executable, "-m", f"tests.benchmarks.bench_{name}"], check=False).returncode != 0
sys.exit(failed)
