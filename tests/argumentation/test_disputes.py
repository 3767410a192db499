import random
import re

import pytest

from tests.argumentation.graphs import framework, random_attacks
from tests.reference.extensions import SEMANTICS, attacked_by
from voirdire.argumentation import why

CASES = {
    "a defence reinstates": (
        ["ab", "bc"],
        "grounded",
        "c",
        "c is accepted: the grounded extension holds it. b attacks c, but a defends c by attacking b. "
        "Nothing attacks a.",
    ),
    "a defeat": (
        ["ab"],
        "stable",
        "b",
        "b is rejected: no stable extension holds it. In one extension, for example, a is accepted and attacks b. "
        "Nothing attacks a.",
    ),
    "a standoff": (
        ["ab", "ba"],
        "preferred",
        "a",
        "a is accepted credulously: some preferred extensions hold it, and some do not. "
        "Take one extension that holds it. b attacks a, but a attacks it back. "
        "In another extension, b is accepted and attacks a.",
    ),
    "grounded takes no side": (
        ["ab", "ba"],
        "grounded",
        "a",
        "a is rejected: the grounded extension does not hold it. "
        "In the extension, nothing accepted defends a against b.",
    ),
    "no extension accepts nothing": (
        ["ab", "bc", "ca"],
        "stable",
        "a",
        "a is undecided: there is no stable extension, because of an odd cycle of attacks.",
    ),
}


@pytest.mark.parametrize(("attacks", "semantics", "argument", "expected"), CASES.values(), ids=CASES.keys())
def test_known_disputes(attacks, semantics, argument, expected):
    graph = framework(3, [tuple(map("abc".index, attack)) for attack in attacks])
    assert " ".join(why(graph, semantics, "abc".index(argument), "abc".__getitem__)) == expected


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_what_a_dispute_says_is_true(semantics):
    for seed in range(60):
        rng = random.Random(seed)
        attacks = random_attacks(rng, size := rng.randrange(1, 8))
        found, argument = SEMANTICS[semantics](range(size), attacks), rng.randrange(size)
        text = " ".join(why(framework(size, attacks), semantics, argument, str))
        held = frozenset(argument in extension for extension in found)
        standing = ["undecided", "accepted" if True in held else "rejected", "accepted credulously"][len(held)]
        assert text.startswith(f"{argument} is {standing}:")

        def said(pattern, text=text):
            return [tuple(map(int, match.groups())) for match in re.finditer(pattern, text)]

        assert set(said(r"(\d) (?:is accepted and )?attacks (\d)")) <= set(attacks)
        assert set(said(r"(\d) defends \d by attacking (\d)")) <= set(attacks)
        assert {(b, a) for a, b in said(r"(\d) attacks \d, but (\d) attacks it back")} <= set(attacks)
        assert not {a for (a,) in said(r"Nothing attacks (\d)")} & attacked_by(range(size), attacks)
        assert not (defenders := {a for (a,) in said(r"(\d) defends")}) or any(defenders <= e for e in found)


def test_a_dispute_stays_short_and_names_stay_on_their_line():
    chain = framework(1001, [(a, a + 1) for a in range(1000)] + [(a, 1000) for a in range(1, 999, 2)])
    sentences = why(chain, "stable", 1000, lambda argument: f"row\n{argument}")
    assert len(sentences) <= 20
    assert "That extension leaves out 497 more attackers of row\\n1000." in sentences
