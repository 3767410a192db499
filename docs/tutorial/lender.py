"""Two versions of a loan model. Each takes a table of applicants, and gives one answer a row."""

import pandas as pd


def old(applicants: pd.DataFrame) -> pd.Series:
    """Ask more of women than of men."""
    return _decide(applicants, applicants.sex.map({"Female": 65_000, "Male": 35_000}))


def new(applicants: pd.DataFrame) -> pd.Series:
    """Ask the same of everyone."""
    return _decide(applicants, 35_000)


def _decide(applicants: pd.DataFrame, bar: pd.Series | int) -> pd.Series:
    return (applicants.income - applicants.debt >= bar).map({True: "yes", False: "no"})
