"""The baseline: every attack of an i23 file, and one encoding, straight to clingo. Arguments: ENCODING FILE [ARG]."""

import sys
from pathlib import Path

import clingo

encoding, file, *query = sys.argv[1:]
header, attacks = Path(file).read_text().split("\n", 1)
control = clingo.Control()
control.add(f"arg(1..{header.split()[2]}). att({attacks.strip().replace(' ', ',').replace(chr(10), ').att(')}).")
control.add(Path(encoding).read_text() + "".join(f":- in({argument})." for argument in query))
control.ground([("base", [])])
with control.solve(yield_=True) as models:
    witness = next((f"w {model}".replace("in(", "").replace(")", "") for model in models), None)
print(("YES" if witness is None else f"NO\n{witness}") if query else witness or "NO")
