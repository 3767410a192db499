"""How often a factor that explains nothing justifies a real gap."""

import numpy as np
import pandas as pd

from tests.defence.owners import PARITY, audit, defence


def lucky(seed, ratio=0.72, size=1500):
    """Return whether each kind of idle defence stood, or None if the gap was not found."""
    random = np.random.RandomState(seed)
    woman = random.random(size) < 0.5
    rows = pd.DataFrame({"sex": np.where(woman, "F", "M")})
    rows["score"] = (random.random(size) < np.where(woman, 0.6 * ratio, 0.6)).astype(int)
    # A table is often sorted by its answers, which its ids then follow.
    rows = rows.sort_values("score", kind="stable") if seed % 2 else rows
    rows["id"], rows["code"] = np.arange(size) + 1000, [f"A{number}" for number in range(size)]
    for number in range(20):
        levels = (2, 5, 40, 400, 0)[number % 5]
        rows[f"x{number}"] = random.randint(levels, size=size).astype(str) if levels else random.normal(size=size)
    factors = {"a random factor": [f"x{seed % 5}"], "an id": ["id", "code"], "twenty": [f"x{n}" for n in range(20)]}
    stood = {}
    for name, columns in factors.items():
        pleas = defence(**{column: {"explanation": [column]} for column in columns})
        [finding] = audit(PARITY, rows, {"terms": {}}, defence=pleas).findings
        if finding.verdict == "upheld":
            return None
        stood[name] = finding.standing == "justified"
    return stood
