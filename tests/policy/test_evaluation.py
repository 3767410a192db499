import random

import pandas as pd
import pytest

from tests.reference.conditions import evaluate
from tests.support import seeds
from voirdire import InputError, load_policy
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.inputs import Inputs
from voirdire.policy import Literal
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.columns import Columns

ITEMS = {
    1: {"tags": ["a", "b"], "price": 2},
    2: {"tags": [], "price": 0.5},
    3: {"tags": None, "price": None},
    4: {"tags": ["c", None], "price": 3},
}


def truths(condition, frame, **sections):
    policy = load_policy(
        {
            **sections,
            "terms": {"t": condition},
            "descriptors": {"g": {"d": "otherwise"}},
            "norms": {"n": {"rule": "d <- t"}},
        }
    )
    items = pd.DataFrame([{"id": key, **item} for key, item in ITEMS.items()])
    inputs = Inputs(Columns(pd.DataFrame(frame), policy.reading, "data"))
    facts = Facts.unasked(policy, inputs, Catalogue(Columns(items, policy.reading, "items")))
    return [{1: True, 0: None, -1: False}[truth] for truth in facts.truth(Literal("t"))]


def number(rng, depth):
    simple = [
        "input.x",
        "input.y",
        "1",
        "0.3",
        "2",
        "len(input.tags)",
        "distinct(input.tags)",
        "distinct(input.ids.tags)",
    ]
    simple += [f"{name}(input.{column})" for name in ("min", "max", "mean") for column in ("ids", "ids.price")]
    simple += ['mean(input.tags == "a")', "mean(input.ids > input.x)"]
    if depth == 0 or rng.random() < 0.6:
        return rng.choice(simple)
    return rng.choice(["({} + {})", "({} - {})", "({} * {})", "({} / {})", "abs({})", "-{}"]).format(
        number(rng, depth - 1), number(rng, depth - 1)
    )


def condition(rng, depth):
    if depth and rng.random() < 0.5:
        return rng.choice(["({} and {})", "({} or {})", "(not {})"]).format(
            condition(rng, depth - 1), condition(rng, depth - 1)
        )
    if rng.random() < 0.5:
        return f"{number(rng, 2)} {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {number(rng, 2)}"
    return rng.choice(
        [
            'input.word == "a"',
            'lower(input.word) in ["a", "b"]',
            "input.x not in [0, 2]",
            "input.y in [0.1, 1]",
            '"a" in input.tags',
            '"c" in input.ids.tags',
            "input.word in input.tags",
            "input.x in input.ids",
            "missing(input.x)",
            "missing(input.tags)",
            'any(input.tags in ["a", "c"])',
            'all(input.tags != "b")',
            "all(input.ids.price > input.y)",
            'any(input.ids.tags == "b")',
        ]
    )


@pytest.mark.parametrize("seed", seeds(150))
def test_columns_agree_with_rows(seed):
    rng = random.Random(seed)

    def some(values):
        return None if rng.random() < 0.15 else [rng.choice(values) for _ in range(rng.randrange(4))]

    rows = [
        {
            "x": rng.choice([0, 1, 2, 3, None]),
            "y": rng.choice([0.1, 0.2, 1.0, None]),
            "word": rng.choice(["a", "B", "c", None]),
            "tags": some(["a", "a", "b", "c", None]),
            "ids": some([1, 1, 2, 2, 3, 4, 9]),
        }
        for _ in range(rng.choice([1, 2, 30, 30]))
    ]
    for _ in range(4):
        text = condition(rng, 2)
        assert truths(text, rows) == [evaluate(text, row, items=ITEMS) for row in rows], text


CASES = {
    "a missing value is unknown, never false": ("input.x != 1", [1, None], [False, None]),
    "bounds allow for rounding": ("input.x - 1.0 <= 0.1", [1.1, 1.1001], [True, False]),
    "long ids stay apart": ("input.x == 10000000001", [10000000002.0, None], [False, None]),
    "comparisons chain": ("1 < input.x <= 3", [1, 3], [False, True]),
    "an empty list is known": ('"a" in input.x', [[], None, ["b", None], ["a", None]], [False, None, None, True]),
    "a list that was saved as text is a list": ("len(input.x) == 2", ["['a', 'b']", "[]"], [True, False]),
    "text holds its parts": ('"ell" in input.x', ["hello", "x", None], [True, False, None]),
    "a list has elements": ("input.x[-1] == 3", [[1, 3], [3, 1], []], [True, False, None]),
    "inside an aggregate, `in` asks each item": ('mean("a" in input.x.tags) == 0.5', [[1, 2], [1]], [True, False]),
    "many values are counted too": ("distinct(input.x) == 70", [[*range(70), 3], [1], [None]], [True, False, None]),
    "min takes several values": ("min(input.x, 5) == 5", [7, 2, None], [True, False, None]),
    "the median is over the rows": ("input.x > median(input.x)", [1, 2, 3, 10, None], [False, False, True, True, None]),
    "a column of 0 and 1 is a truth value": ("input.x", [0, 1], [False, True]),
    "ids match however they are written": ("input.x.price == 2", ["1", "2", "7"], [True, False, None]),
    "midnight is its day": (
        'input.x <= "2020-01-01"',
        pd.to_datetime(["2020-01-01 00:00", "2020-01-01 05:00"]),
        [True, False],
    ),
    "a date is an instant however it is written": (
        'input.x == "2020-01-01 00:00"',
        ["2020-01-01", "2020-01-01T00:01"],
        [True, False],
    ),
    "a float32 equals its decimal": ("input.x >= 0.7", pd.Series([0.7], dtype="float32"), [True]),
    "dates compare as ISO text": (
        'input.x >= "2020-01-02"',
        pd.to_datetime(["2020-01-01", "2020-01-02"]),
        [False, True],
    ),
}


@pytest.mark.parametrize(("text", "cells", "expected"), CASES.values(), ids=CASES.keys())
def test_known_cases(text, cells, expected):
    assert truths(text, {"x": cells}) == expected


DECLARED = {
    "a marker among figures": ({"missing": ["?"]}, "input.x > 1", ["2", "?", " ? "], [True, None, None]),
    "a marker among numbers": ({"missing": ["?"]}, "input.x > 1", [2, "?"], [True, None]),
    "a code in a list": (
        {"columns": {"x": {"missing": [0]}}},
        "1 in input.x",
        [[0, 2], [2], [0, 1]],
        [None, False, True],
    ),
    "a separator": (
        {"columns": {"x": {"type": "list", "separator": "|"}}},
        '"b" in input.x',
        ["a| b", "ab", ""],
        [True, False, None],
    ),
    "numbers as text": ({"columns": {"x": "text"}}, 'input.x == "1"', [1, None], [True, None]),
    "text as numbers": ({"columns": {"x": "number"}}, "input.x == 1", ["1", "2.5"], [True, False]),
    "words as truth": ({"columns": {"x": "boolean"}}, "input.x", ["Yes", "no"], [True, False]),
}


@pytest.mark.parametrize(("sections", "text", "cells", "expected"), DECLARED.values(), ids=DECLARED.keys())
def test_declared_columns(sections, text, cells, expected):
    assert truths(text, {"x": cells}, **sections) == expected


@pytest.mark.parametrize(
    ("text", "cells", "message"),
    [
        ('input.x == "1"', [1], "a number (1) is compared with text"),
        ("input.x > 1", ["2", "n/a"], "text ('n/a') is compared with a number"),
        ('input.x in ["a", 1]', ["a"], "is compared with a number"),
        ('input.x >= "2020-01-01"', ["31/12/2019"], "no ISO date"),
        ('input.x >= "01/01/2020"', ["31/12/2019"], "no ISO date"),
        ("input.x == 1", [[1]], "one value for each element"),
        ("input.x", [2], "true or false is needed"),
        ("distinct(input.x) > 1", ["a|b"], "a list is needed"),
        ("input.x.colour == 1", [1], "the items have no column `colour`"),
    ],
)
def test_a_mismatch_of_types_is_an_error(text, cells, message):
    with pytest.raises(InputError, match="type") as raised:
        truths(text, {"x": cells})
    assert message in str(raised.value)
