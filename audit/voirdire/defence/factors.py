"""Sort rows into strata of like cases, by columns or terms."""

from collections.abc import Collection, Sequence

import numpy as np

from voirdire.arrays import Floats, Ints, combine
from voirdire.defence.evidence import Untestable
from voirdire.dialogue.facts import Facts
from voirdire.policy import Literal
from voirdire.policy import vectors as v
from voirdire.policy.conditions import Expression
from voirdire.policy.evaluation import TRUE, UNKNOWN
from voirdire.wording import show

_MOST_BANDS, _ROWS_IN_A_STRATUM, _MOST_GROUPS = 50, 20, 20


def strata_of(factors: Sequence[Expression], facts: Facts, rows: Ints, most_bands: int = _MOST_BANDS) -> Ints:
    """Return each row's stratum. A missing value is a value, and a number with many values is cut into bands."""
    codes, amounts = [], []
    for factor in factors:
        if factor.operator == "term":
            codes.append(facts.truth(Literal(factor.value))[rows].astype(np.int64) + 1)
            continue
        cells = facts.inputs.column(factor.value).take(rows)
        own = v.value_codes(cells)[0] + 1
        if v.kind(cells) == "number" and len(np.unique(own)) > most_bands and not _counts_rows(v.numbers(cells)):
            amounts.append(v.numbers(cells))
        else:
            codes.append(own)
    if amounts:
        room = len(rows) / _ROWS_IN_A_STRATUM / max(len(combine(codes, len(rows))[1]), 1)
        bands = int(np.clip(room ** (1 / len(amounts)), 2, most_bands))
        codes += [_banded(numbers, bands) for numbers in amounts]
    return combine(codes, len(rows))[0]


def fixed_share(given: Ints, other: Ints) -> float:
    """Return the share of rows whose code in `other` is the commonest among those with their code in `given`."""
    cells, first = combine([given, other], len(given))
    most = np.zeros(given.max() + 1)
    np.maximum.at(most, given[first], np.bincount(cells))
    return float(most.sum() / len(given))


def _counts_rows(numbers: Floats) -> bool:
    """A row's id is no amount. Its bands would follow the order of the table, which may be that of the answers."""
    if not np.isfinite(numbers).all():
        return False
    steps = np.diff(numbers)
    serial = bool((steps > 0).all() or (steps < 0).all() or np.ptp(numbers) < 2 * len(numbers))
    return serial and bool((numbers == np.floor(numbers)).all()) and len(np.unique(numbers)) == len(numbers)


def _banded(numbers: Floats, bands: int) -> Ints:
    borders = np.nanquantile(numbers, np.arange(1, bands) / bands, method="lower")
    return np.where(np.isnan(numbers), bands, np.searchsorted(borders, numbers))


def protected_groups(facts: Facts, rows: Ints, redacted: Collection[str]) -> dict[str, Ints]:
    """Return, for each protected column or term, each row's group, or -1. An amount, such as an age, is in quarters."""
    policy, groups = facts.policy, {}
    for name in policy.protected():
        if name not in policy.terms:
            cells = facts.inputs.column(name).take(rows)
            codes = v.value_codes(cells)[0]
            amount = v.kind(cells) == "number" and len(np.unique(codes)) > _MOST_GROUPS
            groups[name] = np.where(codes < 0, -1, _banded(v.numbers(cells), 4)) if amount else codes
        elif f"term:{name}" in facts.given or set(redacted).isdisjoint(policy.columns_read([policy.terms[name]])):
            truth = facts.truth(Literal(name))[rows]
            groups[name] = np.where(truth == UNKNOWN, -1, truth == TRUE)
        else:
            raise Untestable(
                f"It must be held against `{name}`, which reads a redacted column. Audit without redaction."
            )
    return groups


def group_name(facts: Facts, name: str, rows: Ints) -> str:
    """Name the protected group that some rows make."""
    if name in facts.policy.terms:
        return Literal(name, negated=facts.truth(Literal(name))[rows[0]] != TRUE).in_words()
    cells = facts.inputs.column(name).take(rows)
    if v.kind(cells) == "number" and np.ptp(numbers := v.numbers(cells)):
        return f"{name} from {show(float(numbers.min()))} to {show(float(numbers.max()))}"
    return f"{name} = {show(cells[0].as_py())}"
