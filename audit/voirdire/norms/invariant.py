"""`invariant`: a changed copy of an input must get the same descriptor, or nearly the same number."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from voirdire import limits
from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.graph import AttackGraph, SimilarityGraph
from voirdire.dialogue.inputs import Copies
from voirdire.dialogue.neighbours import Classes
from voirdire.dialogue.similarity import Space
from voirdire.errors import Diagnostic, InputError, Place
from voirdire.norms.palette import Palette
from voirdire.norms.probing import ProbingHearing
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import FALSE, TRUE
from voirdire.policy.operators import RELATIVE_ERROR
from voirdire.policy.schema import Invariant, MaxChange
from voirdire.policy.values import near_misses, value_hint
from voirdire.wording import percent, series, show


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


def _slip(changes: Mapping[Any, Any], held: Sequence[object]) -> str | None:
    """Return a value of a swap that no row holds, though some row holds it in another spelling."""
    keys = near_misses([old for old in changes if old not in held], [value for value in held if value not in changes])
    targets = near_misses([new for old, new in changes.items() if old in held and new not in held], held)
    return next(iter([*keys.values(), *targets.values()]), None)


def _has_gap(answer: object) -> bool:
    if isinstance(answer, list | dict):
        return any(map(_has_gap, answer.values() if isinstance(answer, dict) else answer))
    return answer is None


class InvariantHearing(ProbingHearing[Invariant]):
    outcomes = ("steady", "moved")

    @property
    def _subject(self) -> str:
        return self.norm.group or self.spec.invariant.strip()

    @property
    def statement(self) -> str:
        return f"{self._subject} is the same{self._allowance} when {self.change}{self.narrowing}"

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
    def outcome(self) -> tuple[str, str]:
        if self._allowance:
            return f"kept its {self._subject}{self._allowance}", f"did not keep their {self._subject}{self._allowance}"
        return f"kept its {self._subject}", f"got another {self._subject}"

    def _place(self, column: str) -> Place:
        return next(mention.place for mention in self.norm.mentions if mention.column == column)

    @cached_property
    def _palettes(self) -> dict[str, Palette]:
        return {
            name: Palette(self.facts.inputs.table, name)
            for name in (*self.spec.swap, *self.spec.swap_words, *self.spec.vary)
        }

    @cached_property
    def _swaps(self) -> dict[str, Ints]:
        """For each swapped column, the value that each row gets."""
        swapped = {}
        for name in dict.fromkeys([*self.spec.swap, *self.spec.swap_words]):
            palette, place = self._palettes[name], self._place(name)
            if palette.kind in ("list", "record") or (
                name in self.spec.swap_words and palette.kind not in ("text", "unknown")
            ):
                wanted = "text" if name in self.spec.swap_words else "single values"
                raise InputError(place.error("type", f"`{name}` holds no {wanted} to swap"))
            becomes = np.append(np.arange(palette.seen), -1)
            if name in self.spec.swap_words:
                swap = word_swapper(self.spec.swap_words[name])
                becomes[:-1] = [palette.add(swap(text)) for text in palette.values[: palette.seen]]
            changes = self.spec.swap.get(name, {})
            # Half a swap would pass for a whole one, so a misspelt swap changes nothing, and says so.
            for old, new in () if _slip(changes, palette.values[: palette.seen]) else changes.items():
                try:
                    if (number := palette.find(old)) is not None:
                        becomes[number] = palette.add(new)
                except ValueError:
                    raise InputError(place.error("type", f"`{name}` cannot hold {new!r}")) from None
            swapped[name] = becomes[palette.codes]
        return swapped

    def check(self) -> list[Diagnostic]:
        warnings = super().check()
        self._count_copies(int(np.count_nonzero(self.truth(self.norm.body) != FALSE)))
        for name, changes in self.spec.swap.items():
            palette = self._palettes[name]
            for value in dict.fromkeys([*changes, *changes.values()]):
                if palette.find(value) is None:
                    hint = value_hint(value, palette.values[: palette.seen])
                    warnings.append(self._place(name).warning("absent-value", f"`{name}` is never {value!r}", hint))
        return warnings

    def _count_copies(self, rows: int) -> tuple[int, int]:
        """Return how many ways there are to swap or not, and to vary or not."""
        ways = (
            2 if self._swaps else 1,
            1 + (math.prod(self._palettes[name].seen for name in self.spec.vary) if self.spec.vary else 0),
        )
        limits.PROBES.check(rows * (math.prod(ways) - 1), self.norm.place)
        return ways

    def plan(self, rows: Ints) -> Copies:
        ways = self._count_copies(len(rows))
        source = np.repeat(rows, math.prod(ways) - 1)
        swapping, variation = np.divmod(np.tile(np.arange(1, math.prod(ways)), len(rows)), ways[1])
        numbers = {name: palette.codes[source] for name, palette in self._palettes.items()}
        # A swap that leaves the row as it was would only repeat the unswapped variation.
        kept = swapping == 0
        for name, swapped in self._swaps.items():
            kept |= swapped[source] != numbers[name]
            numbers[name] = np.where(swapping == 1, swapped[source], numbers[name])
        varied, rest = np.zeros(len(source), dtype=bool), variation - 1
        for name in dict.fromkeys(self.spec.vary) if ways[1] > 1 else ():
            rest, value = np.divmod(rest, self._palettes[name].seen)
            varied |= value != numbers[name]
            numbers[name] = np.where(variation > 0, value, numbers[name])
        kept &= varied | (variation == 0)
        kept &= np.any([numbers[name] != palette.codes[source] for name, palette in self._palettes.items()], axis=0)
        return Copies.of(
            source[kept], {name: self._palettes[name].cells(source[kept], numbers[name][kept]) for name in numbers}
        )

    def obstacle(self) -> str | None:
        inputs = self.facts.inputs
        copies = np.flatnonzero(self.needed & (self.truth(self.norm.body) == TRUE))
        made = np.arange(inputs.supplied, inputs.size)
        for name in dict.fromkeys([*self.spec.swap, *self.spec.swap_words, *self.spec.vary]):
            codes = v.value_codes(inputs.column(name))[0]
            if not (codes[made] != codes[inputs.source[made]]).any():
                if name in self.spec.vary:
                    return f"`{name}` has no other value to try."
                held = [] if name in self.method.redacted else v.leaves(inputs.table[name]).to_pylist()
                changes = self.spec.swap.get(name, {})
                hint = value_hint(_slip(changes, held) or next(iter(changes)), held) if changes else ""
                return (
                    f"the swap of `{name}` does not match the data"
                    + (f"; {hint}" if hint else "")
                    + ("" if hint.endswith("?") else ".")
                )
            if len(copies) and not (codes[copies] != codes[inputs.source[copies]]).any():
                return f"no realistic copy has another `{name}`."
        return None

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
        assert self.norm.quantity is not None
        values = self.facts.evaluator.value(self.norm.quantity)
        if self.spec.max_change is not None or v.kind(values) == "number":
            return super().numbers()
        # Answers that are no numbers must simply be equal.
        codes, answers = v.value_codes(values)
        unknown = np.array([*map(_has_gap, answers.to_pylist()), True])
        return np.where(unknown[codes], np.nan, codes)

    def departs(self, before: Floats, after: Floats) -> Mask:
        most = self.spec.max_change or MaxChange()
        bounds = [np.abs(before) * most.relative] if most.relative is not None else []
        bounds += [np.full(len(before), most.absolute)] if most.absolute is not None else []
        allowed = np.minimum.reduce(bounds) * (1 + RELATIVE_ERROR) if bounds else 0
        slack = np.where((before == np.floor(before)) & (after == np.floor(after)), 0, RELATIVE_ERROR * np.abs(before))
        return np.asarray(~(np.abs(after - before) <= np.maximum(allowed, slack)) | np.isinf(before))

    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        """A row and its copies are all similar to each other."""
        inputs = self.facts.inputs
        space = Space(inputs.source, Classes(inputs.supplied), supports[:0])
        return SimilarityGraph(supports, labels, len(self.descriptors), self.spec.semantics, space)
