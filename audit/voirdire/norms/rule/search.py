"""`search: true`: make up realistic inputs inside a rule's class, looking for a breach.

A candidate is a supplied row and, for each column, one of its values. Which candidates are
tried depends on the seed and the inputs alone, so a missing answer can never hide one.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np

from voirdire.arrays import Ints, Mask
from voirdire.dialogue.column_values import ColumnValues
from voirdire.dialogue.examiner import Examiner
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.inputs import NO_COPIES, Copies
from voirdire.dialogue.seams import Method
from voirdire.policy import Literal, Norm
from voirdire.policy.conditions import COMPARISONS
from voirdire.policy.evaluation import TRUE

_CANDIDATES = 4_000  # moved into the class, and as many again moved about inside it
_PASSES = 6
_SHRUNK, _SUBSETS = 30, 256


def plan_search(norm: Norm[Any], facts: Facts, method: Method) -> Copies:
    """Return the inputs that a search tries, before any breach is shrunk."""
    searcher = _Searcher(norm, facts, method)
    return searcher.copies(searcher.admit(searcher.candidates())) if facts.inputs.supplied else NO_COPIES


def search(
    norm: Norm[Any], facts: Facts, method: Method, examiner: Examiner, against: Callable[[Facts], Mask]
) -> Facts:
    """`against` gives the inputs whose answers contradict the norm."""
    if not facts.inputs.supplied:
        return facts
    searcher = _Searcher(norm, facts, method)

    def ask(candidates: Ints) -> tuple[Ints, Mask]:
        """Return the places of the answers, and which are breaches."""
        copies = searcher.copies(candidates)
        places = examiner.ask(copies)
        answered = facts.extended(copies, places, examiner.answers)
        return places, (against(answered) & (answered.all_of(norm.body) == TRUE))[facts.inputs.size :]

    candidates = searcher.admit(searcher.candidates())
    places, breaching = ask(candidates)
    searcher.shrink(candidates, places, np.flatnonzero(breaching)[:_SHRUNK], ask)
    kept = np.sort(np.unique(candidates, axis=0, return_index=True)[1])
    return facts.extended(searcher.copies(candidates[kept]), places[kept], examiner.answers)


@dataclass(eq=False)
class _Searcher:
    """Candidates are the rows of a matrix: the supplied row first, and then a value for each column."""

    norm: Norm[Any]
    facts: Facts
    method: Method

    def __post_init__(self) -> None:
        policy, table = self.facts.policy, self.facts.inputs.table
        self.random = np.random.default_rng(self.method.seed)
        self.wanted = [literal for literal in self.norm.body if literal.atom in policy.terms]
        read = policy.columns_read(policy.terms[literal.atom] for literal in (*self.wanted, *self.norm.unless))
        self.names = list(dict.fromkeys([*read, *(self.method.features or table.names)]))
        self.choices = [ColumnValues(table, name) for name in self.names]

    def unchanged(self, rows: Ints) -> Ints:
        return np.column_stack([rows, *(choice.codes[rows] for choice in self.choices)])

    def distance(self, candidates: Ints) -> Ints:
        return np.asarray(np.count_nonzero(candidates != self.unchanged(candidates[:, 0]), axis=1))

    def copies(self, candidates: Ints) -> Copies:
        rows = candidates[:, 0]
        columns = zip(self.choices, candidates.T[1:], strict=True)
        return Copies.of(
            rows, {p.name: p.cells(rows, values) for p, values in columns if (values != p.codes[rows]).any()}
        )

    def read(self, candidates: Ints) -> tuple[Facts, slice]:
        facts = self.facts.extended(self.copies(candidates))
        return facts, slice(self.facts.inputs.size, None)

    def candidates(self) -> Ints:
        """Move the rows that are nearest to the class into it, and then move about inside it."""
        size = self.facts.inputs.supplied
        unmet = np.zeros(size, dtype=np.int64)
        for literal in self.wanted:
            unmet += self.facts.truth(literal)[:size] != TRUE
        order = self.random.permutation(size)
        outside = order[np.argsort(unmet[order], kind="stable")][np.count_nonzero(unmet == 0) :]
        moved = self.enter(self.unchanged(np.resize(outside, _CANDIDATES if len(outside) else 0)))
        inside = self.unchanged(order[unmet[order] == 0][:_CANDIDATES])
        starts = [np.resize(part, (_CANDIDATES // 2, part.shape[1])) for part in (inside, moved) if len(part)]
        return np.concatenate([moved, *map(self.wander, starts)])

    def enter(self, candidates: Ints) -> Ints:
        """Change the columns of each unmet term: to the edge of the term, or to those of a row that meets it."""
        policy = self.facts.policy
        for _ in range(_PASSES):
            facts, own = self.read(candidates)
            for literal in self.wanted:
                unmet = np.flatnonzero(facts.truth(literal)[own] != TRUE)
                columns = [self.names.index(name) for name in policy.columns_read([policy.terms[literal.atom]])]
                donors = np.flatnonzero(self.facts.truth(literal)[: self.facts.inputs.supplied] == TRUE)
                borrow = self.random.random(len(unmet)) < (0.4 if len(donors) else 0)
                givers = self.random.choice(donors, len(unmet)) if len(donors) else np.zeros(len(unmet), dtype=np.int64)
                for column in columns:
                    choice, edges = self.choices[column], self.edges(literal, column)
                    values = choice.codes[givers]
                    if len(edges) or (choice.seen and not len(donors)):
                        values = np.where(
                            borrow, values, self.random.choice(edges if len(edges) else choice.seen, len(unmet))
                        )
                    touched = (values >= 0) & (borrow | (self.random.random(len(unmet)) < 1.5 / len(columns)))
                    candidates[unmet[touched], column + 1] = values[touched]
        return candidates

    def edges(self, literal: Literal, column: int) -> Ints:
        """Return the values at and beside those that a term compares a column with."""
        policy, choice, edges = self.facts.policy, self.choices[column], set()
        if choice.kind not in ("number", "text"):
            return np.zeros(0, dtype=np.int64)
        whole = choice.kind == "number" and all(float(value).is_integer() for value in choice.values[: choice.seen])
        for test in policy.parts([policy.terms[literal.atom]]):
            if test.operator not in ("in", *COMPARISONS.values()):
                continue
            for subject, other in (test.operands, test.operands[::-1]):
                for written in (
                    (other.literals() or ()) if subject.operator == "input" and subject.value == choice.name else ()
                ):
                    values = [written.value]
                    if choice.kind == "number" and test.operator not in ("==", "!=", "in"):
                        middle, step = (
                            (round(written.value), 1) if whole else (written.value, abs(written.value) / 1000 or 0.001)
                        )
                        values = [middle - step, middle, middle + step]
                    elif choice.kind == "text" and choice.find(written.value) is None:
                        continue  # A text that no row holds is more likely a slip than a category.
                    with suppress(ValueError):
                        edges |= {choice.add(value) for value in values}
        return np.array(sorted(edges), dtype=np.int64)

    def wander(self, candidates: Ints) -> Ints:
        """Give one to three columns another value that some row holds, often the least or the greatest."""
        size = len(candidates)
        for chance in (1, 0.6, 0.3):
            columns = np.where(
                self.random.random(size) < chance, self.random.integers(len(self.choices), size=size), -1
            )
            for column, choice in enumerate(self.choices):
                if choice.seen and len(chosen := np.flatnonzero(columns == column)):
                    values = self.random.integers(choice.seen, size=len(chosen))
                    if choice.kind == "number":
                        seen = choice.values[: choice.seen]
                        ends = self.random.choice([np.argmin(seen), np.argmax(seen)], len(chosen))
                        values = np.where(self.random.random(len(chosen)) < 0.4, ends, values)
                    candidates[chosen, column + 1] = values
        return candidates

    def admissible(self, candidates: Ints) -> Mask:
        facts, own = self.read(candidates)
        inside = (facts.all_of(self.wanted) == TRUE) & (facts.any_of(self.norm.unless) != TRUE)
        return np.asarray((inside & facts.realistic)[own] & (self.distance(candidates) > 0))

    def admit(self, candidates: Ints) -> Ints:
        """Keep each realistic candidate in the class once, those with the fewest changes first."""
        candidates = self.random.permutation(np.unique(candidates, axis=0))
        candidates = candidates[self.admissible(candidates)]
        return candidates[np.argsort(self.distance(candidates), kind="stable")]

    def shrink(self, candidates: Ints, places: Ints, chosen: Ints, ask: Callable[[Ints], tuple[Ints, Mask]]) -> None:
        """Replace each chosen breach by one that keeps the fewest of its changes and still breaches."""
        trials = [(index, trial) for index in chosen for trial in islice(self.undone(candidates[index]), _SUBSETS)]
        if not trials:
            return
        owners, smaller = (np.array(part) for part in zip(*trials, strict=True))
        admissible = self.admissible(smaller)
        owners, smaller = owners[admissible], smaller[admissible]
        found, breaching = ask(smaller)
        # The smallest come first, so they are written last.
        for position in np.flatnonzero(breaching)[::-1]:
            candidates[owners[position]], places[owners[position]] = smaller[position], found[position]

    def undone(self, candidate: Ints) -> Iterator[Ints]:
        row = self.unchanged(candidate[:1])[0]
        changed = np.flatnonzero(candidate != row)
        for size in range(1, len(changed)):
            for kept in combinations(changed, size):
                yield np.where(np.isin(np.arange(len(row)), kept), candidate, row)
