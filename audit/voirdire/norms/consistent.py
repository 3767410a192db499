"""`consistent`: similar inputs must get the same descriptor."""

import numpy as np

from voirdire.arrays import Ints, distinct
from voirdire.dialogue.graph import AttackGraph
from voirdire.dialogue.similarity import equal_inputs
from voirdire.norms.hearing import Hearing, Judgment
from voirdire.policy.evaluation import FALSE, TRUE
from voirdire.policy.schema import Consistent
from voirdire.record import Verdict, Witness
from voirdire.wording import count


class ConsistentHearing(Hearing[Consistent]):
    hears_others = True

    @property
    def statement(self) -> str:
        alike = f"inputs that are similar by {self.spec.similar}" if self.spec.similar else "equal inputs"
        return f"{alike} get the same {self.norm.group}{self.narrowing}"

    def judge(self) -> Judgment:
        graph, inputs = self.graph(self.class_topic), self.facts.inputs
        truth, said = self.truth(self.norm.body), self.said
        conflicts = graph.supports[graph.in_conflict]
        rows = distinct(inputs.source[conflicts])
        rows = rows[rows >= 0]
        doubtful = np.flatnonzero((truth != FALSE) & (said < 0))
        heard = np.flatnonzero(said >= 0)
        if len(heard) > len(graph.supports):
            # A row that may be in the class could be a failure only if it would then be in conflict.
            wider = self.graph_of(heard, said[heard])
            doubtful = np.concatenate([doubtful, heard[wider.in_conflict & (truth[heard] != TRUE)]])
        supplied = slice(inputs.supplied)
        size = int(np.count_nonzero(truth[supplied] == TRUE))
        doubt = f"{count(len(doubtful), 'input')} could be in conflict: {self.why_unknown(doubtful)}"
        verdict: Verdict = "undecided"
        if len(conflicts):
            verdict = "violated"
            who = self.so_many(len(rows), size) if len(rows) else count(len(conflicts), "outside record")
            summary = f"{who} got another {self.norm.group} than a similar input did."
        elif len(doubtful):
            summary = f"No conflict was found, but {doubt}."
        elif not size:
            summary = self.empty_class
        elif not self._any_similar(graph.supports[graph.supports < inputs.supplied]):
            summary = f"Nothing was tested: among the {self.the_class(size)}, no two different ones are similar."
        elif unheard := self.unheard(graph.supports):
            summary = f"Nothing was tested: {unheard}."
        else:
            verdict, summary = (
                "upheld",
                f"Among the {self.the_class(size)}, similar ones got the same {self.norm.group}.",
            )
        lacking = int(np.count_nonzero(truth[self.space.lacking[self.space.lacking < inputs.supplied]] == TRUE))
        counts = {
            "inputs": size,
            "breaches": len(rows),
            "excused": 0,
            "unknown": int(np.count_nonzero(((truth != FALSE) & ((truth != TRUE) | (said < 0)))[supplied])),
            "attacks": graph.attacks,
            "incomparable": lacking,
        }
        return self.conclude(
            verdict,
            summary,
            distinct(rows, conflicts),
            complete=verdict != "undecided" and not len(doubtful),
            counts=counts,
            witnesses=self._witnesses(graph),
            notes=[f"{count(lacking, 'input')} could be compared with no other, for want of a value."]
            if lacking
            else [],
        )

    def _any_similar(self, supports: Ints) -> bool:
        """Say whether some two inputs that differ are similar."""
        which, first = equal_inputs(self.facts.inputs, supports)
        if self.method.seams.similarity is not None:
            return any((which[i] != which[j]).any() for i, j in self.similar_pairs(supports))
        points = self.space.point_of[supports[first]]
        points, sizes = np.unique(points[points >= 0], return_counts=True)
        return bool((sizes > 1).any()) or self.space.neighbours.meet(points, sizes, points, sizes)[1] > len(points)

    def _witnesses(self, graph: AttackGraph) -> list[Witness]:
        witnesses: dict[frozenset[int], Witness] = {}
        for index in self.exhibits.choose(graph.supports[graph.attacked]):
            rival = int(graph.supports[graph.attackers(int(np.argmax(graph.supports == index)))[0]])
            a, b = cases = [self.exhibits.case(shown) for shown in (index, rival)]
            witnesses.setdefault(
                frozenset((index, rival)),
                Witness(
                    rows=[case.row for case in cases if case.row is not None],
                    origin="observed",
                    summary=f"{a.name} got {a.descriptor}, but the similar {b.name} got {b.descriptor}",
                    cases=cases,
                ),
            )
        return list(witnesses.values())
