import re

import pytest

from tests.formal.hybrid.designs import shipped
from voirdire.formal.hybrid import diagnose, read_draft, write_draft

NAMES = ["rescue", "water-level", "gas-burner", "fischer", "train-gate", "reactor"]


def written(draft, original):
    text = write_draft(draft, original, "a.yaml")
    assert read_draft(text, "a.yaml") == draft
    assert all(comment in text for comment in re.findall(r"# .*", original))
    return text


@pytest.mark.parametrize("name", NAMES)
def test_one_change_alters_one_line(name):
    original = shipped(name)
    draft = read_draft(original, "a.yaml")
    assert written(draft, original) == original
    assert diagnose(written(draft, ""), "a.yaml") == []
    text = written(draft | {"name": "yes: 12"}, original)
    assert text == re.sub("(?m)^name: .*", "name: 'yes: 12'", original)


def test_digits_are_kept_and_text_stays_text():
    original = shipped("fischer", b="10.0000000000000000000001")
    draft = read_draft(original, "a.yaml")
    draft["constants"]["a"], draft["name"], draft["description"] = "7.99999999999999999999999", "12", "null\n# two"
    text = written(draft, original)
    assert "b: 10.0000000000000000000001" in text
    assert "a: 7.99999999999999999999999" in text


def test_a_comment_follows_a_new_name_and_outlives_its_subject():
    original = shipped("gas-burner")
    draft = read_draft(original, "a.yaml")
    draft["variables"] = {"x": "0", "total": "0", "z": "0"}
    del draft["constants"], draft["automata"]["Burner"]["edges"][0]
    assert re.search("total: 0 +# seconds in all", written(draft, original))


def test_changing_an_anchored_value_leaves_its_alias():
    original = "automata:\n  A: &same  # twins\n    locations: {a: {at: [1, 2]}}\n  B: *same\n"
    draft = read_draft(original, "a.yaml")
    draft["automata"]["A"]["locations"]["a"]["at"] = [3, 4]
    written(draft, original)


def test_a_mistake_is_found_with_its_keys():
    (fault,) = diagnose(shipped("water-level").replace("guard: y = 5", "guard: y ="), "a.yaml")
    assert (fault.keys, fault.diagnostic.code) == (("automata", "Pump", "edges", 2, "guard"), "syntax")
