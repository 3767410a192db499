"""A made-up lender to try the policy on. It asks a little more of women."""

import pandas as pd


def lender(applicants: pd.DataFrame) -> pd.Series:
    margin = applicants["income"] - 2 * applicants["debt"] - 4_000 * (applicants["sex"] == "Female")
    return (margin >= 40_000).map({True: "approved", False: "refused"})
