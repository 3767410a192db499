"""`invariant`: a changed copy of an input must get the same descriptor, or nearly the same number."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from voirdire import arrays, limits
from voirdire.arrays import RELATIVE_ERROR, Floats, Ints, Mask, distinct, narrow, slices
from voirdire.dialogue.column_values import ColumnValues
from voirdire.dialogue.graph import AttackGraph, SimilarityGraph
from voirdire.dialogue.inputs import Copies
from voirdire.dialogue.neighbours import Classes
from voirdire.dialogue.similarity import Space
from voirdire.errors import Diagnostic, InputError, Place
from voirdire.norms.doubts.stand_ins import stand_ins
from voirdire.norms.proving.keys import Provable
from voirdire.norms.shared.copying import CopyingKind
from voirdire.norms.shared.members import ENOUGH
from voirdire.norms.shared.topics import TopicKeys, Topics
from voirdire.policy import Resolver, Uses
from voirdire.policy import vectors as v
from voirdire.policy.schema import Cell, Names, Narrowed, Part, Text
from voirdire.policy.values import near_misses, value_hint
from voirdire.record import Legend
from voirdire.verdicts import Reservation
from voirdire.wording import count, percent, series, show

if TYPE_CHECKING:
    from voirdire.proofs.claims import Claim

_METHOD = (
    "For invariance, the model is asked about each input and about copies of it that differ only in ways that must "
    "not matter."
)


class MaxChange(Part):
    """How far a numeric answer may move. Where both bounds are given, both must hold."""

    relative: Annotated[float, Field(ge=0)] | None = None
    absolute: Annotated[float, Field(ge=0)] | None = None


class Invariant(Provable, Narrowed, TopicKeys):
    """A changed copy of an input must get the same descriptor, or nearly the same number."""

    kind = "invariant"

    invariant: Text
    """A group of descriptors, or `output` or `output.x` for a numeric answer."""
    swap: dict[Text, Annotated[dict[Cell, Cell], Field(min_length=1)]] = {}
    """For each column, what each value becomes. The columns change together."""
    vary: Names = []
    """Columns in which every combination of the values seen is tried."""
    swap_words: dict[Text, Annotated[dict[Text, Text], Field(min_length=1)]] = {}
    """For each text column, what each whole word becomes."""
    max_change: MaxChange | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.swap or self.vary or self.swap_words):
            raise ValueError("say what to change, with `swap`, `vary` or `swap_words`")
        return self

    def uses(self, resolve: Resolver) -> Uses:
        numeric = resolve.is_answer(self.invariant)
        if self.max_change is not None and not numeric:
            message = "`max_change` is for a numeric answer"
            resolve.refuse(resolve.place("invariant"), "invalid-value", message, "write `invariant: output`")
        return Uses(
            body=self.limited(resolve.atoms(self.when, "when"), resolve),
            group=None if numeric else resolve.group(self.invariant, "invariant"),
            numbers=(resolve.number(self.invariant, "invariant"),) if numeric else (),
            mentions=resolve.columns(self.swap, "swap", changed=True, contrasted=True)
            + resolve.columns(self.vary, "vary", changed=True, contrasted=True)
            + resolve.columns(self.swap_words, "swap_words", changed=True),
            swaps=self.swap,
            proves=self.prove,
        )


class _AmongCopies(Topics):
    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        """A row and its copies are all similar to each other."""
        space = Space(self._facts.inputs.source, Classes(self._facts.inputs.supplied), supports[:0])
        return SimilarityGraph(supports, labels, len(self._descriptions.names), self._norm.spec.semantics, space)


def word_swapper(words: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that swaps whole words, all at once, each in the case of the word that it replaces."""
    ordered = sorted(filter(None, words), key=len, reverse=True)
    pattern = re.compile(
        rf"(?<!\w)(?:{'|'.join(f'({re.escape(word)})' for word in ordered) or '(?!)'})(?!\w)", re.IGNORECASE
    )

    def replacement(match: re.Match[str]) -> str:
        found, new = match[0], words[ordered[(match.lastindex or 1) - 1]]
        if found in words:
            return words[found]
        if found.isupper() and len(found) > 1:
            return new.upper()
        return new[:1].upper() + new[1:] if found[0].isupper() else new.lower()

    return lambda text: pattern.sub(replacement, text)


def _misspelt(changes: Mapping[Any, Any], held: Sequence[object]) -> str | None:
    """Return a value of a swap that no row holds, though some row holds it in another spelling."""
    keys = near_misses([old for old in changes if old not in held], [value for value in held if value not in changes])
    targets = near_misses([new for old, new in changes.items() if old in held and new not in held], held)
    return next(iter([*keys.values(), *targets.values()]), None)


def _has_gap(answer: object) -> bool:
    if isinstance(answer, list | dict):
        return any(map(_has_gap, answer.values() if isinstance(answer, dict) else answer))
    return answer is None


class InvariantKind(CopyingKind[Invariant]):
    keys = Invariant
    movements = ("steady", "moved")

    @cached_property
    def topics(self) -> Topics:
        return _AmongCopies(self)

    @property
    def _subject(self) -> str:
        return self.norm.group or self.spec.invariant.strip()

    def explain(self) -> tuple[str, Legend]:
        statement = f"{self._subject} is the same{self._allowance} when {self.change}{self.members.narrowing}"
        return statement, Legend(failure="copy", method=_METHOD)

    def claim(self) -> "Claim":
        from voirdire.proofs.claims import Change, Claim
        from voirdire.proofs.obstacles import Obstacle

        spec, most = self.spec, self.spec.max_change or MaxChange()
        if spec.swap_words:
            raise Obstacle("a domain holds no free text, so `swap_words` cannot be proved")
        for name, changes in spec.swap.items():
            held = self._values[name].values[: self._values[name].seen]
            if (slip := _misspelt(changes, held)) is not None:
                raise Obstacle(f"the data spells {show(repr(slip))} of the swap of `{name}` in another way")
        # A varied column takes only known values, so a copy that is to keep a gap must leave that column alone.
        gappy = [name for name in spec.vary if (self._values[name].codes < 0).any()]
        kept = [alone for size in range(len(gappy) + 1) for alone in combinations(gappy, size)]
        varied = [[name for name in dict.fromkeys(spec.vary) if name not in alone] for alone in kept]
        ways = [(swaps, free) for swaps in ({}, spec.swap) for free in ([], *varied)]
        ways = [({n: s for n, s in swaps.items() if n not in free}, free) for swaps, free in ways]
        return Claim(
            body=self.norm.body,
            group=self.norm.group,
            number=next(iter(self.norm.numbers), None),
            changes=[Change(*way) for at, way in enumerate(ways) if any(way) and way not in ways[:at]],
            absolute=most.absolute,
            relative=most.relative,
        )

    @property
    def proved(self) -> str:
        return f": {self.explain()[0]}"

    @property
    def _allowance(self) -> str:
        most = self.spec.max_change or MaxChange()
        bounds = [percent(most.relative)] if most.relative is not None else []
        bounds += [show(most.absolute)] if most.absolute is not None else []
        return f" to within {series(bounds)}" if bounds else ""

    @property
    def change(self) -> str:
        spec = self.spec
        parts = [
            f"{series(names)} {'are' if len(names) > 1 else 'is'} {verb}"
            for names, verb in ((spec.swap, "swapped"), (spec.vary, "varied"))
            if names
        ]
        return series([*parts, *([f"words in {series(spec.swap_words)} are swapped"] if spec.swap_words else [])])

    @property
    def deeds(self) -> tuple[str, str]:
        if self._allowance:
            return f"kept its {self._subject}{self._allowance}", f"did not keep their {self._subject}{self._allowance}"
        return f"kept its {self._subject}", f"got another {self._subject}"

    def _place(self, column: str) -> Place:
        return next(mention.place for mention in self.norm.mentions if mention.column == column)

    @cached_property
    def _values(self) -> dict[str, ColumnValues]:
        return {
            name: ColumnValues(self.facts.inputs.table, name)
            for name in (*self.spec.swap, *self.spec.swap_words, *self.spec.vary)
        }

    @cached_property
    def _swaps(self) -> dict[str, Ints]:
        """For each swapped column, the value that each row gets."""
        swapped = {}
        for name in dict.fromkeys([*self.spec.swap, *self.spec.swap_words]):
            column, place = self._values[name], self._place(name)
            if column.kind in ("list", "record") or (
                name in self.spec.swap_words and column.kind not in ("text", "unknown")
            ):
                wanted = "text" if name in self.spec.swap_words else "single values"
                raise InputError(place.error("type", f"`{name}` holds no {wanted} to swap"))
            becomes = np.append(np.arange(column.seen), -1)
            if name in self.spec.swap_words:
                swap = word_swapper(self.spec.swap_words[name])
                becomes[:-1] = [column.add(swap(text)) for text in column.values[: column.seen]]
            changes = self.spec.swap.get(name, {})
            # Half a swap would pass for a whole one, so a misspelt swap changes nothing, and says so.
            for old, new in () if _misspelt(changes, column.values[: column.seen]) else changes.items():
                try:
                    if (number := column.find(old)) is not None:
                        becomes[number] = column.add(new)
                except ValueError:
                    raise InputError(place.error("type", f"`{name}` cannot hold {new!r}")) from None
            swapped[name] = becomes[column.codes]
        return swapped

    def check(self) -> list[Diagnostic]:
        warnings = []
        self._count_copies(self.members.rows(self.members.possible))
        for name, changes in self.spec.swap.items():
            column = self._values[name]
            for value in dict.fromkeys([*changes, *changes.values()]):
                if column.find(value) is None:
                    hint = value_hint(value, column.values[: column.seen])
                    warnings.append(self._place(name).warning("absent-value", f"`{name}` is never {value!r}", hint))
        return warnings

    def _count_copies(self, rows: int) -> tuple[int, int]:
        """Return how many ways there are to swap or not, and to vary or not."""
        ways = (
            2 if self._swaps else 1,
            1 + (math.prod(self._values[name].seen for name in self.spec.vary) if self.spec.vary else 0),
        )
        limits.PROBES.check(rows * (math.prod(ways) - 1), self.norm.place)
        return ways

    def plan(self, rows: Ints) -> Copies:
        ways = self._count_copies(len(rows))
        runs = slices(max(len(rows), 1), arrays.AT_ONCE // math.prod(ways) + 1)
        sources, numbers = zip(*(self._plan_numbers(rows[run], ways) for run in runs), strict=True)
        source = np.concatenate(sources)
        cells = {
            name: column.cells(source, np.concatenate([each[name] for each in numbers]))
            for name, column in self._values.items()
        }
        return Copies.of(source, cells)

    def _plan_numbers(self, rows: Ints, ways: tuple[int, int]) -> tuple[Ints, dict[str, Ints]]:
        """Return each copy's row, and the number of its value in each changed column."""
        source = np.repeat(rows, math.prod(ways) - 1)
        swapping, variation = np.divmod(np.tile(np.arange(1, math.prod(ways)), len(rows)), ways[1])
        numbers = {name: column.codes[source] for name, column in self._values.items()}
        # A swap that leaves the row as it was would only repeat the unswapped variation.
        kept = swapping == 0
        for name, swapped in self._swaps.items():
            kept |= swapped[source] != numbers[name]
            numbers[name] = np.where(swapping == 1, swapped[source], numbers[name])
        varied, rest = np.zeros(len(source), dtype=bool), variation - 1
        for name in dict.fromkeys(self.spec.vary) if ways[1] > 1 else ():
            rest, value = np.divmod(rest, self._values[name].seen)
            varied |= value != numbers[name]
            numbers[name] = np.where(variation > 0, value, numbers[name])
        kept &= varied | (variation == 0)
        kept &= np.any([numbers[name] != column.codes[source] for name, column in self._values.items()], axis=0)
        numbers = {name: narrow(each[kept], len(self._values[name].values)) for name, each in numbers.items()}
        return source[kept].astype(np.int32), numbers

    def unchanged(self, column: str) -> str | None:
        inputs = self.facts.inputs
        if self.changes(column).any():
            return super().unchanged(column)
        if column in self.spec.vary:
            return f"`{column}` has no other value to try."
        held = [] if column in self.method.redacted else v.leaves(inputs.table[column]).to_pylist()
        changes = self.spec.swap.get(column, {})
        hint = value_hint(_misspelt(changes, held) or next(iter(changes)), held) if changes else ""
        return (
            f"the swap of `{column}` does not match the data{hint and f'; {hint}'}{'' if hint.endswith('?') else '.'}"
        )

    def derived(self) -> dict[str, Ints]:
        return super().derived() | ({"respelt": respelt.astype(np.int8)} if (respelt := self.respelt()).any() else {})

    def copies_of(self, column: str, sent: list[str]) -> list[str]:
        """A column that tells apart only values that are not swapped, as a dummy for a third race does, is no copy."""
        inputs, codes = self.facts.clear, v.value_codes(self.facts.inputs.column(column))[0]
        rows, changed, whole = np.arange(inputs.supplied), self.changes(column), column not in self.spec.swap_words
        if column in self.spec.swap and column not in self.spec.vary and changed.any():
            rows = rows[np.isin(codes[rows], np.concatenate([codes[changed], codes[inputs.source[changed]]]))]
        return stand_ins(inputs.table, column, sent, rows, whole=whole)

    def parts_of(self, column: str, rows: Ints) -> Ints:
        """Each swapped value is a part, and each varied one that is not rare."""
        if column not in self.spec.swap and column not in self.spec.vary:
            return super().parts_of(column, rows)
        parts = v.value_codes(self.facts.inputs.column(column))[0][rows] + 1
        common = np.bincount(parts)[parts] >= min(ENOUGH, len(rows) / 20)
        return np.where(common | (column in self.spec.swap), parts, 0)

    def thin_spots(self, tested: Ints) -> Iterator[Reservation]:
        yield from super().thin_spots(tested)
        inputs = self.facts.inputs
        for column in (name for name in self.spec.swap if name not in self.spec.vary):
            codes, changed = v.value_codes(inputs.column(column))[0], np.flatnonzero(self.changes(column))
            held, rows = np.unique(codes[: inputs.supplied], return_index=True)
            strange = changed[~np.isin(codes[changed], held)]
            left = rows[(held >= 0) & ~np.isin(held, codes[np.concatenate([changed, inputs.source[changed]])])]
            # The value that the swap brings in may be the one that it leaves alone, under another name.
            if 0 < len(left) <= len(distinct(codes[strange])):
                new, old = (show(inputs.cell(int(each[0]), column)) for each in (strange, left))
                cause = f"no row's `{column}` is {new}, which the swap brings in, and {old} is never swapped"
                yield Reservation("thin-coverage", cause, "write the values as the table has them")
        for column in self.spec.vary:
            codes = v.value_codes(inputs.table[column])[0]
            known, values = np.count_nonzero(codes >= 0), len(distinct(codes[codes >= 0]))
            # A gap can be filled with any value, but so few rows show neither all the values nor a stand-in.
            if known < len(codes) and (values == 1 or known < min(ENOUGH, len(codes) / 2)):
                cause = f"`{column}` has {count(values, 'value')}, in only {known:,} of {len(codes):,} rows"
                yield Reservation("thin-coverage", cause, "fill it in")
        for column in self.spec.swap_words:
            matched, size = len(distinct(inputs.source[tested[self.changes(column)[tested]]])), self.members.size
            if 0 < matched < min(ENOUGH, size / 2):
                cause = f"the words to swap in `{column}` match only {matched:,} of {size:,} inputs"
                yield Reservation("thin-coverage", cause, f"list more words, or supply {ENOUGH} texts that hold one")

    @cached_property
    def enough(self) -> int | None:  # type: ignore[override]
        return ENOUGH if self.spec.swap_words else None

    @property
    def ordered(self) -> bool:
        return bool(self.norm.numbers) and (
            self.spec.max_change is not None or v.kind(self.facts.evaluator.value(self.norm.numbers[0])) == "number"
        )

    def respelt(self) -> Mask:
        if "respelt" in self.facts.given:
            return self.facts.given["respelt"].astype(bool)
        missed = super().respelt()
        for name, changes in self.spec.swap.items():
            codes, values = v.value_codes(self.facts.inputs.column(name))
            held = values.to_pylist()
            slips = near_misses(changes, (value for value in held if value not in changes.values()))
            missed |= np.array([*(value in slips for value in held), False])[codes]
        return missed

    def numbers(self) -> Floats:
        if self.ordered:
            return super().numbers()
        # Answers that are no numbers must simply be equal.
        codes, answers = v.value_codes(self.facts.evaluator.value(self.norm.numbers[0]))
        unknown = np.array([*map(_has_gap, answers.to_pylist()), True])
        return np.where(unknown[codes], np.nan, codes)

    def departs(self, before: Floats, after: Floats) -> Mask:
        most = self.spec.max_change or MaxChange()
        bounds = [np.abs(before) * most.relative] if most.relative is not None else []
        bounds += [np.full(len(before), most.absolute)] if most.absolute is not None else []
        allowed = np.minimum.reduce(bounds) * (1 + RELATIVE_ERROR) if bounds else 0
        slack = np.where((before == np.floor(before)) & (after == np.floor(after)), 0, RELATIVE_ERROR * np.abs(before))
        return np.asarray(~(np.abs(after - before) <= np.maximum(allowed, slack)) | np.isinf(before))
