"""Write the tutorial's applicants.csv. Every row is generated from a fixed seed, and describes nobody."""

from pathlib import Path

import numpy as np
import pandas as pd
from lender import old

ROWS = 1_000
random = np.random.RandomState(0)  # Its streams are the same in every release of NumPy.
applicants = pd.DataFrame(
    {
        "sex": random.permutation(["Female", "Male"] * (ROWS // 2)),
        "age": random.randint(21, 70, ROWS),
        "income": 1_000 * random.randint(25, 101, ROWS),
        "debt": 1_000 * random.randint(0, 21, ROWS),
    }
)
applicants["decision"] = old(applicants)
applicants.to_csv(Path(__file__).with_name("applicants.csv"), index=False, lineterminator="\n")
