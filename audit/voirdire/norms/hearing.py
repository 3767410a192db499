"""What the hearings of all kinds of norm share: topics, dialogues, their graphs, and the finding."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, Generic

import numpy as np

from voirdire.arrays import Ints, Mask
from voirdire.dialogue import beliefs
from voirdire.dialogue.agents import Investigator, Respondent, converse
from voirdire.dialogue.examiner import UNASKED, Examiner
from voirdire.dialogue.facts import Facts, reads_median_answer
from voirdire.dialogue.graph import AttackGraph, ListedGraph, SimilarityGraph, collect
from voirdire.dialogue.inputs import Copies, Origin
from voirdire.dialogue.moves import Dialogue, Topic, find_flaw
from voirdire.dialogue.seams import Method
from voirdire.dialogue.similarity import Space, build_space, pairs_by_seam
from voirdire.errors import Diagnostic, InputError, Place, suggest
from voirdire.norms.exhibits import Exhibits
from voirdire.norms.subclasses import find_subclasses
from voirdire.policy import Literal, Norm
from voirdire.policy.evaluation import FALSE, TRUE, UNKNOWN, Truth
from voirdire.policy.language import Spec
from voirdire.record import DescriptorReport, Finding, Subclass, TopicReport, Verdict
from voirdire.wording import count, series


@dataclass(frozen=True, slots=True, eq=False)
class Judgment:
    finding: Finding
    breaches: Ints
    """The inputs that breach the norm, or take part in a conflict."""


class Hearing(ABC, Generic[Spec]):
    """One norm, and what is known of the inputs. A hearing on unanswered facts asks; one on answered facts judges."""

    hears_others: ClassVar[bool] = False
    """Whether a witness's evidence, and second answers to one input, are arguments here."""

    def __init__(self, norm: Norm[Spec], facts: Facts, method: Method) -> None:
        self.norm, self.spec, self.facts, self.method = norm, norm.spec, facts, method
        self.dialogues: dict[Topic, Dialogue] = {}
        self._graphs: dict[Topic, AttackGraph] = {}
        self._truths: dict[tuple[Literal, ...], Truth] = {}

    @property
    @abstractmethod
    def statement(self) -> str:
        """The norm in a line."""

    @abstractmethod
    def judge(self) -> Judgment:
        """Hold the dialogues, and derive the finding from them. The model is not asked."""

    def check(self) -> list[Diagnostic]:
        """Raise the norm's errors that the inputs alone show, and return its warnings."""
        body = self.norm.body
        if body and not (self.truth(body) != FALSE).any():
            return [
                self.norm.place.warning("empty-class", f"no row is {series(literal.in_words() for literal in body)}")
            ]
        return []

    def check_answers(self) -> list[Diagnostic]:
        """Return the warnings that only the answers can show, beyond those about descriptors."""
        return []

    def ask(self, examiner: Examiner) -> Facts:
        rows = np.concatenate([examiner.in_turn(part) for part in self.wanted_rows()])
        return self.facts.answered(rows, examiner.ask_rows(rows), examiner.answers)

    def wanted_rows(self) -> tuple[Ints, Ints]:
        """Return the rows that may be in the class, and the other rows that a topic holds."""
        possible = self.truth(self.norm.body) != FALSE
        wanted = np.full(len(possible), reads_median_answer(self.facts.policy.conditions_of(self.norm)))
        for topic in self.topics:
            wanted |= self.truth(tuple(term for term in topic.terms if term.atom in self.facts.policy.terms)) == TRUE
        return np.flatnonzero(possible), np.flatnonzero(wanted & ~possible)

    def planned(self) -> Copies | None:
        """Return the changed copies that the norm itself prescribes, if it is of a kind that does."""
        return None

    def probe(self, examiner: Examiner) -> Facts:
        """Follow the answers up with questions of the investigator's own. This gets what is left of the budget."""
        return self.facts

    @cached_property
    def descriptors(self) -> tuple[str, ...]:
        assert self.norm.group is not None
        return tuple(self.facts.policy.groups[self.norm.group])

    @cached_property
    def conclusions(self) -> Ints:
        """For each input a position in `descriptors`, or -1."""
        assert self.norm.group is not None
        return self.facts.described(self.norm.group)

    @cached_property
    def against_head(self) -> Mask:
        """For each descriptor, whether it contradicts the norm's head."""
        head = self.norm.head
        return np.array([head is not None and (name == head.atom) == head.negated for name in self.descriptors])

    def truth(self, terms: tuple[Literal, ...]) -> Truth:
        if terms not in self._truths:
            self._truths[terms] = self.facts.all_of(terms)
        return self._truths[terms]

    @cached_property
    def class_topic(self) -> Topic:
        return Topic(self.norm.body, self.descriptors, self.norm.unless)

    @cached_property
    def topics(self) -> list[Topic]:
        """The topic generator's topics."""
        body = self.norm.body
        if (generate := self.method.seams.topics) is not None:
            return list(dict.fromkeys(map(self._read_topic, generate(self.norm.name, tuple(map(str, body))))))
        if getattr(self.spec, "topics", "") != "lattice" or not body:
            return [self.class_topic]
        subsets = (subset for size in range(1, len(body) + 1) for subset in combinations(body, size))
        return [Topic(subset, self.descriptors, self.norm.unless) for subset in subsets]

    def _read_topic(self, written: Sequence[str] | Mapping[str, Sequence[str]]) -> Topic:
        policy, place = self.facts.policy, Place("topics")
        parts = written if isinstance(written, Mapping) else {"terms": written}
        if set(parts) - {"terms", "descriptors"} or any(
            isinstance(names, str) or not isinstance(names, Sequence) for names in parts.values()
        ):
            raise InputError(
                place.error("seam", "a topic is a list of atoms, or {'terms': [...], 'descriptors': [...]}")
            )
        terms = tuple(map(Literal.read, parts.get("terms", ())))
        descriptors = tuple(dict.fromkeys(parts.get("descriptors") or self.descriptors))
        atoms = [*policy.terms, *(name for group in policy.groups.values() for name in group)]
        for names, known in (([term.atom for term in terms], atoms), (descriptors, self.descriptors)):
            if strange := [name for name in names if name not in known]:
                raise InputError(
                    place.error("seam", f"`{strange[0]}` cannot stand in this topic", suggest(strange[0], known))
                )
        return Topic(terms, descriptors, self.norm.unless)

    def members(self, topic: Topic) -> Mask:
        return np.asarray(self.truth(topic.terms) == (UNKNOWN if topic.undetermined else TRUE))

    @cached_property
    def _agents(self) -> tuple[Investigator, list[Respondent]]:
        conclusions, outside = self.conclusions, self.facts.inputs.origin == Origin.OUTSIDE
        respondents = [Respondent("suspect", self.descriptors, conclusions)]
        if outside.any():
            sides = {"suspect": ~outside, "witness": outside}
            respondents = [
                Respondent(name, self.descriptors, np.where(own, conclusions, -1)) for name, own in sides.items()
            ]
        breaches = np.append(self.against_head, False)[conclusions] if self.norm.unless else None
        return Investigator(
            "suspect" if self.method.self_reflective else "investigator", self.facts, breaches
        ), respondents

    def hold(self, topic: Topic) -> Dialogue:
        if topic not in self.dialogues:
            members = self.members(topic)
            dialogue = converse(topic, members, *self._agents)
            if (flaw := find_flaw(dialogue, members)) is not None:
                raise AssertionError(f"an ill-formed dialogue: {flaw}")
            self.dialogues[topic] = dialogue
        return self.dialogues[topic]

    @cached_property
    def said(self) -> Ints:
        """For each input that is or may be in the class, the descriptor that was asserted of it, or -1."""
        said = np.full(self.facts.inputs.size, -1, dtype=np.int16)
        undetermined = Topic(self.norm.body, self.descriptors, self.norm.unless, undetermined=True)
        for topic in (self.class_topic, *([undetermined] if self.members(undetermined).any() else [])):
            supports, conclusions = self.hold(topic).descriptions()
            said[supports] = conclusions
        return said

    @cached_property
    def space(self) -> Space:
        heard = self.truth(self.norm.body) != FALSE
        for topic in self.topics:
            heard |= self.members(topic)
        indices = np.flatnonzero(heard & (self.conclusions >= 0))
        return build_space(self.norm.similarity, self.facts.clear, indices, self.norm.place)

    def graph(self, topic: Topic) -> AttackGraph:
        if topic not in self._graphs:
            supports, conclusions = self.hold(topic).standing()
            labels = np.array([self.descriptors.index(name) for name in topic.descriptors], dtype=np.int16)[conclusions]
            self._graphs[topic] = self.graph_of(supports, labels)
        return self._graphs[topic]

    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        """Return the attack graph of some arguments, whose labels are positions in `descriptors`."""
        seams, kinds, semantics = self.method.seams, len(self.descriptors), self.spec.semantics
        if seams.similarity is None and seams.attacks is None:
            return SimilarityGraph(supports, labels, kinds, semantics, self.space)
        attacks = seams.attacks or (lambda attacker, target: attacker != target)
        clash = np.array([[bool(attacks(a, b)) for b in self.descriptors] for a in self.descriptors])
        pairs = ((i[kept], j[kept]) for i, j in self.similar_pairs(supports) for kept in [clash[labels[i], labels[j]]])
        return ListedGraph(supports, labels, kinds, semantics, collect(len(supports), pairs))

    def similar_pairs(self, supports: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Yield the ordered pairs of different positions in `supports` whose inputs are similar."""
        if self.method.seams.similarity is not None:
            yield from pairs_by_seam(self.method.seams.similarity, self.facts.clear, supports)
            return
        placed = np.flatnonzero(self.space.point_of[supports] >= 0)
        points = self.space.point_of[supports[placed]]
        for i, j in self.space.neighbours.pairs(points, points):
            yield placed[i[i != j]], placed[j[i != j]]

    def report(self, topic: Topic) -> TopicReport:
        graph, truth = self.graph(topic), self.truth(topic.terms)[: self.facts.inputs.supplied]
        labels = {name: self.descriptors.index(name) for name in topic.descriptors}
        descriptors = {
            name: DescriptorReport(arguments=int(graph.sizes[label]), acceptance=graph.acceptance(label))
            for name, label in labels.items()
        }
        return TopicReport(
            terms=list(map(str, topic.terms)),
            arguments=len(graph.labels),
            attacks=graph.attacks,
            status=beliefs.topic_status([report.acceptance for report in descriptors.values()]),
            descriptors=descriptors,
            inputs=int(np.count_nonzero(truth == TRUE)),
            unknown=int(np.count_nonzero(truth == UNKNOWN)),
            route=graph.route,
        )

    @cached_property
    def columns(self) -> list[str]:
        policy = self.facts.policy
        mentioned = [mention.column for mention in self.norm.mentions]
        return list(dict.fromkeys([*policy.columns_read(policy.conditions_of(self.norm)), *mentioned]))

    @cached_property
    def exhibits(self) -> Exhibits:
        return Exhibits(
            self.facts, self.norm.group, self.method.label, self.columns, self.descriptors, self.conclusions
        )

    def the_class(self, size: int) -> str:
        """Name some inputs of the class: "12 inputs that are wealthy and not minor"."""
        atoms = series(literal.in_words() for literal in self.norm.body)
        return count(size, "input") + (f" that {'is' if size == 1 else 'are'} {atoms}" if atoms else "")

    def so_many(self, some: int, size: int) -> str:
        if some == size:
            return f"{'The' if size == 1 else 'All'} {self.the_class(size)}"
        return f"{some:,} of the {self.the_class(size)}"

    @property
    def empty_class(self) -> str:
        atoms = series(literal.in_words() for literal in self.norm.body)
        return f"Nothing was tested: no row is {atoms}." if atoms else "Nothing was tested: the data has no rows."

    @property
    def narrowing(self) -> str:
        return f", when {series(literal.in_words() for literal in self.norm.body)}" if self.norm.body else ""

    def unheard(self, inputs: Ints, beside: Ints | None = None) -> str | None:
        """Say so if some answers differ, from each other or from those `beside` them, under labels that we lack."""
        if self.norm.group is None:
            return None
        codes = self.facts.unheard(self.norm.group)
        own = codes[inputs]
        other = np.full_like(own, own.max(initial=-1)) if beside is None else codes[beside]
        if not ((own != other) & (own >= 0) & (other >= 0)).any():
            return None
        return f"the answers differ, but none is a value that `{self.norm.group}` names"

    def why_unknown(self, indices: Ints) -> str:
        """Say why nothing can be concluded about some inputs."""
        unasked = int(np.count_nonzero(self.facts.answer_of[indices] == UNASKED))
        silent = int(np.count_nonzero(self.facts.unanswered[indices])) - unasked
        undescribed = int(np.count_nonzero(self.conclusions[indices] < 0)) - silent - unasked
        reasons = {
            "not asked": unasked,
            "with no answer": silent,
            "with an answer that fits no descriptor": undescribed,
            "with a missing value": len(indices) - unasked - silent - undescribed,
        }
        return series(f"{number:,} {reason}" for reason, number in reasons.items() if number)

    def accepts(self, verdict: Verdict, *, complete: bool) -> bool:
        """Apply the norm's `accept`. A complete finding is undecided only for the width of an interval."""
        lenience = {"contested": "credulous", "undecided": "undecided"}.get(verdict)
        return verdict == "upheld" or (complete and lenience in self.spec.accept)

    def _subclasses(self, breaches: Ints) -> list[tuple[Topic, Subclass]]:
        """Find where breaches and attacks gather among the supplied rows, and make a topic of each place."""
        graph, inputs = self.graph(self.class_topic), self.facts.inputs
        rows = graph.supports[graph.supports < inputs.supplied]
        hits = {"breaches": np.isin(rows, breaches)}
        if self.spec.kind == "rule" and self.norm.similarity is not None:
            hits["attacks"] = graph.attacked[graph.supports < inputs.supplied]
        found = []
        for subclass, members in find_subclasses(self.facts, rows, hits, self.method):
            terms = (*self.norm.body, *map(Literal, subclass.conditions))
            self._truths[terms] = np.minimum(
                self.truth(self.norm.body), np.append(members, UNKNOWN)[inputs.source]
            ).astype(np.int8)
            found.append((Topic(terms, self.descriptors, self.norm.unless), subclass))
        return found

    def conclude(self, verdict: Verdict, summary: str, breaches: Ints, *, complete: bool, **details: Any) -> Judgment:
        found = self._subclasses(breaches) if getattr(self.spec, "topics", "") == "adversarial" else []
        topics = list(dict.fromkeys([*self.topics, *(topic for topic, _ in found)]))
        reports = [self.report(topic) for topic in topics]
        statuses = [report.status for report in reports]
        if self.spec.kind == "rule":
            details["belief"] = beliefs.belief(self.facts.policy, topics, statuses)
        details.setdefault("accepted", self.accepts(verdict, complete=complete))
        details.setdefault("route", self.graph(self.class_topic).route)
        finding = Finding(
            norm=self.norm.name,
            kind=self.spec.kind,
            verdict=verdict,
            summary=summary,
            complete=complete,
            topics=reports,
            non_monotonic=beliefs.non_monotonic_pairs(topics, statuses),
            subclasses=[subclass for _, subclass in found],
            semantics=self.spec.semantics,
            moves=self.exhibits.excerpt(self.hold(self.class_topic), breaches),
            columns=self.columns,
            statement=self.statement,
            description=self.spec.description,
            source=self.spec.source,
            line=self.norm.place.line,
            **details,
        )
        return Judgment(finding, breaches)
