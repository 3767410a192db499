import random

import clingo
import numpy as np
import pytest

from tests.argumentation.graphs import framework, random_attacks
from voirdire import InputError
from voirdire.argumentation import Framework, read_framework, write_framework


def attacks_of(graph):
    return list(zip(graph.attackers.tolist(), graph.targets.tolist(), strict=True))


def written(graph, format, name=None):
    return "".join(write_framework(graph, format, name))


SPELLINGS = {
    "i23": "p af 3\n1 2\n3 3\n",
    "i23 with comments and loose spaces": "# made by hand\n\n p  af\t3 \n# 1 1\n1\t2 # first\n\n 03  3",
    "i23 from Windows": "p af 3\r\n1 2\r\n3 3\r\n",
    "i23 from an old Mac": "p af 3\r1 2\r3 3\r",
    "apx": "arg(a).\narg(b).\narg(c).\natt(a,b).\natt(c,c).\n",
    "apx on few lines": '% note\natt( a , "b, %)" ) . arg(a). arg("b, %)"). % att(a,a).\narg(é).arg(a).att(é,é).',
    "tgf": "a\nb\nc\n#\na b\nc c\n",
    "tgf with labels": "1 first one\n2 second\n\n3\n#\n1 2 rebuts\n\n3 3",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS.keys())
def test_each_spelling_gives_one_graph(text):
    graph = read_framework(text, "graph").framework
    assert (graph.size, attacks_of(graph)) == (3, [(0, 1), (2, 2)])


FAULTS = {
    "an empty file": ("g.apx", "\n", "g.apx:1:1: empty-file"),
    "no header": ("g", "# c\n1 2\n", "g:2:1: syntax: an i23 file starts with `p af N`, not `1 2`"),
    "a negative size": ("g", "p af -1\n", "g:1:1: syntax"),
    "another problem": ("g", "p aba 3\n", "g:1:1: syntax"),
    "a billion arguments": ("g", "p af 1000000000\n", "g:1:1: limit: 1,000,000,000 is past the limit of 20,000,000"),
    "a size of 5,000 digits": ("g", "p af " + "9" * 5000, "g:1:1: syntax"),
    "a second header": ("g", "p af 2\np af 3\n", "g:2:1: syntax: `p af 3` is a second header"),
    "argument 0": ("g", "p af 2\n1 2\n0 1\n", "g:3:1: unknown-argument: there is no argument 0"),
    "past the header": ("g", "p af 31\n31 32\n", "g:2:4: unknown-argument: there is no argument 32"),
    "nine digits": ("g", "p af 2\n100000001 2\n", "g:2:1: unknown-argument"),
    "ends spread over lines": ("g", "p af 2\n1 2 1\n2\n", "g:2:1: syntax: `1 2 1` is not an attack"),
    "half an attack": ("g", "p af 2\n1 2\n1 \n", "g:3:1: syntax"),
    "a letter": ("g", "p af 2\n1 b\n", "g:2:1: syntax"),
    "a fraction": ("g", "p af 2\n1.2\n", "g:2:1: syntax"),
    "far into a file": ("g", "p af 2\n# c\n" + "1 2\n" * 70_000 + "1 -2\n", "g:70003:1: syntax"),
    "no full stop": ("g", "arg(a).\narg(b). arg(c)\n", "g:2:9: syntax: `arg(c)` lacks its full stop"),
    "another predicate": ("g", "arg(a).\nsupport(a,a).\n", "g:2:1: syntax: `support(a,a).` is not"),
    "undeclared in apx": ("g", "arg(a).\natt(a,b).\n", "g:2:1: unknown-argument: this attack names `b`"),
    "undeclared in tgf": ("g", "a\n#\nb a\n", "g:3:1: unknown-argument"),
    "half a tgf attack": ("g", "a\n#\na\n", "g:3:1: syntax"),
    "tgf with no divider": ("g.tgf", "a\nb\na b\n", "g.tgf:3:1: syntax: no line `#`"),
}


@pytest.mark.parametrize(("path", "text", "message"), FAULTS.values(), ids=FAULTS.keys())
def test_a_fault_has_its_line_and_cause(path, text, message):
    with pytest.raises(InputError) as caught:
        read_framework(text, path)
    assert str(caught.value).startswith(message)


def test_numbers_of_every_length_are_read_across_blocks():
    rng = np.random.default_rng(0)
    graph = Framework(20_000_000, *(rng.integers(0, 20_000_000, (2, 40_000)) // 10 ** rng.integers(0, 8, (2, 40_000))))
    text = "p af 20000000\n" + "".join(f"{a + 1} {b + 1}\n" for a, b in attacks_of(graph))
    assert attacks_of(read_framework(text, "g").framework) == attacks_of(graph)


NAMES = ["row 1", 'a"];\n1 -> 1 [x="', "x\r1 1\n#\n", "). att(a1,a1). %*", "back\\", "&lt; \\N {0} %d", "", "é\u2028"]


@pytest.mark.parametrize("format", ["i23", "apx", "tgf"])
@pytest.mark.parametrize("name", [None, NAMES.__getitem__])
def test_what_is_written_reads_back_whatever_the_names(format, name):
    for size in range(9):
        attacks = random_attacks(random.Random(size), size)
        graph = read_framework(written(framework(size, attacks), format, name), "g").framework
        assert (graph.size, attacks_of(graph)) == (size, attacks)


def test_clingo_reads_only_the_graph_in_an_apx_export():
    control = clingo.Control()
    control.add(written(framework(8, [(1, 2)]), "apx", NAMES.__getitem__))
    control.ground([("base", [])])
    facts = {str(atom.symbol) for atom in control.symbolic_atoms}
    assert facts == {*(f"arg(a{number})" for number in range(1, 9)), "att(a2,a3)"}


def test_names_stay_labels_in_dot():
    assert written(framework(3, [(0, 2)]), "dot", [NAMES[1], NAMES[4], NAMES[5]].__getitem__).splitlines() == [
        "digraph attacks {",
        r'  1 [label="a\"];\\n1 -> 1 [x=\""];',
        r'  2 [label="back\\"];',
        r'  3 [label="&amp;lt; \\N {0} %d"];',
        "  1 -> 3;",
        "}",
    ]
