import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference.extensions import SEMANTICS, attacked_by
from voirdire.argumentation import Framework, extensions, find_extension

# The attacks that the paper lists, each of which goes both ways.
PAPER = [(2, 8), (2, 9), (2, 6), (2, 3), (3, 6), (3, 8), (4, 6), (6, 8), (8, 10)]


def framework(size, attacks):
    return Framework(size, *np.array(sorted(attacks), dtype=int).reshape(-1, 2).T)


def test_the_papers_table_2():
    graph = framework(10, [(a - 1, b - 1) for pair in PAPER for a, b in (pair, pair[::-1])])
    found = {name: {frozenset((e + 1).tolist()) for e in extensions(graph, name)} for name in ("grounded", "stable")}
    assert found["grounded"] == {frozenset({1, 5, 7})}
    stable = [{9, 8, 7, 5, 4, 1}, {10, 9, 7, 6, 5, 1}, {10, 7, 5, 4, 2, 1}, {10, 9, 7, 5, 4, 3, 1}]
    assert found["stable"] == set(map(frozenset, stable))


ARGUMENTS = st.integers(0, 5)


@pytest.mark.parametrize("semantics", SEMANTICS)
@given(
    attacks=st.sets(st.tuples(ARGUMENTS, ARGUMENTS)), wanted=st.sets(ARGUMENTS), opposed=st.sets(ARGUMENTS, max_size=2)
)
def test_the_solver_agrees_with_the_definitions(semantics, attacks, wanted, opposed):
    graph, expected = framework(6, attacks), SEMANTICS[semantics](range(6), attacks)
    assert {frozenset(e.tolist()) for e in extensions(graph, semantics)} == expected
    some, others = np.array(sorted(wanted), dtype=int), np.array(sorted(opposed), dtype=int)
    found = find_extension(graph, semantics, any_of=some, none_of=others, attacking=others)
    fitting = {e for e in expected if e & wanted and not e & opposed and opposed <= attacked_by(e, attacks)}
    assert (found is None and not fitting) or frozenset(found.tolist()) in fitting
