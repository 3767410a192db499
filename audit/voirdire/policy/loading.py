"""Read a policy, resolve its names, and report every mistake at once."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

from voirdire import limits
from voirdire.documents import Document, Key, parse_document
from voirdire.errors import Diagnostic, InputError, Place, suggest
from voirdire.ethics import parse_dilemma
from voirdire.policy import schema
from voirdire.policy.clauses import NAME, Literal, parse_clause
from voirdire.policy.columns import Reading
from voirdire.policy.conditions import RESERVED, Expression, parse_condition
from voirdire.policy.language import Mention, Norm, Policy
from voirdire.policy.validation import validate
from voirdire.tables import read_text

PolicyLike = Policy | str | os.PathLike[str] | Mapping[str, Any]

_COLUMN_KEYS = ("across", "within", "swap", "vary", "swap_words", "increase", "decrease")


def load_policy(source: PolicyLike) -> Policy:
    """Load a policy from a YAML or JSON file, or from a mapping. Raises `InputError` with every mistake.

    The files that its norms name are read now: from beside the policy, or for a mapping from the current folder.
    """
    if isinstance(source, Policy):
        return source
    if isinstance(source, Mapping):
        try:
            text = json.dumps(source, indent=2, ensure_ascii=False, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(Place("<policy>").error("invalid-value", f"this is not plain data: {error}")) from None
        return parse_policy(text, "<policy>", Path())
    if not isinstance(source, str | os.PathLike):
        raise InputError(Place("<policy>").error("usage", "a policy is a path, a mapping or a loaded policy"))
    return parse_policy(read_text(source, limits.DOCUMENT_BYTES), os.fspath(source), Path(source).parent)


def parse_policy(text: str, path: str, files: Path | Mapping[str, str] | None = None) -> Policy:
    """Read a policy's text. `files` is the folder that its norms' files are in, or their texts by name.

    Only a folder lets the policy reach the disk.
    """
    return _Resolver(parse_document(text, path), {} if files is None else files).policy(text, path)


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalize("NFC", name)).parts


def _sent_as(name: str, sent: Collection[str]) -> str | None:
    """Find a named file among those sent. Browsers and curl leave its folders out, and other clients add their own."""
    if name in sent:
        return name
    wanted = _parts(name)
    if not wanted or wanted[0] == "/" or ".." in wanted or ":" in name:
        return None
    found = [each for each in sent if _parts(each) == wanted] or [
        each for each in sent if _parts(each) == wanted[-1:] or _parts(each)[-len(wanted) :] == wanted
    ]
    return found[0] if len(found) == 1 else None


class _Resolver:
    def __init__(self, document: Document, shelf: Path | Mapping[str, str]) -> None:
        self.shelf = shelf
        self.files: dict[str, str] = {}
        self.taken: dict[str, str] = {}
        self.document, self.file = document, validate(document)
        self.problems: list[Diagnostic] = []
        self.group_of = {name: group for group, names in self.file.descriptors.items() for name in names}

    def policy(self, text: str, path: str) -> Policy:
        file = self.file
        limits.NORMS.check(len(file.norms), self.document.place("norms"))
        self.check_names()
        terms = {name: self.condition(written, "terms", name) for name, written in file.terms.items()}
        groups = {group: self.group(group) for group in file.descriptors}
        realistic = tuple(self.condition(written, "realistic", i) for i, written in enumerate(file.realistic))
        with self.collecting():
            _check_nesting(terms)
        norms = {}
        for name, spec in file.norms.items():
            with self.collecting():
                norms[name] = self.norm(name, spec)
        if self.problems:
            raise InputError(*self.problems)
        declared = tuple(Mention(name, self.document.key_place("columns", name)) for name in file.columns)
        reading = Reading(file.missing, file.columns)
        return Policy(
            file.name or Path(path).stem, path, text, reading, terms, groups, realistic, norms, self.files, declared
        )

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems += error.diagnostics

    def refuse(self, place: Place, code: str, message: str, hint: str = "") -> None:
        self.problems.append(place.error(code, message, hint))

    def locator(self, *path: Key) -> Callable[[int], Place]:
        return lambda offset: self.document.place(*path, offset=offset)

    def check_names(self) -> None:
        paths: list[tuple[str, ...]] = [("terms", name) for name in self.file.terms]
        paths += [("descriptors", group, name) for group, names in self.file.descriptors.items() for name in names]
        seen: dict[str, Place] = {}
        for path in paths:
            name, place = path[-1], self.document.key_place(*path)
            if name in RESERVED or not re.fullmatch(NAME, name):
                hint = "a name starts with a letter, and holds letters, digits, _ and -"
                self.refuse(place, "invalid-name", f"`{name}` cannot name a term or a descriptor", hint)
            elif seen.setdefault(name, place) != place:
                message = f"`{name}` already names something on line {seen[name].line}"
                self.refuse(place, "duplicate-name", message, "a rule could not tell them apart: rename one")

    def condition(self, written: str, *path: Key) -> Expression:
        with self.collecting():
            condition = parse_condition(written, self.locator(*path))
            for part in condition.find("term"):
                if part.value not in self.file.terms:
                    self.refuse(
                        part.place, "unknown-term", f"there is no term `{part.value}`", self.term_hint(part, written)
                    )
            for part in condition.find("output") if path[0] in ("terms", "realistic") else []:
                hint = "a condition on the answer belongs under `descriptors:`"
                self.refuse(part.place, "reads-output", f"`{path[0]}` are about the input alone", hint)
            for part in condition.find("median"):
                if part.operands[0].find("median"):
                    self.refuse(part.place, "syntax", "a median cannot hold another")
            return condition
        return Expression("boolean", value=False)

    def term_hint(self, part: Expression, written: str) -> str:
        name = part.value
        if match := re.search(rf"input\.([\w-]+-{re.escape(name)}[\w-]*)", written):
            return f'write input["{match[1]}"]'
        if name.casefold() == "otherwise":
            return "`otherwise` is written in lower case, as a descriptor's whole condition"
        if name in self.group_of:
            return f"`{name}` is a descriptor: a rule's body may use it, a condition may not"
        if any("-" in term and term in written for term in self.file.terms):
            return "inside a condition a hyphen subtracts: rename the term with _"
        if (hint := suggest(name, self.file.terms)).startswith("did you"):
            return hint
        return f'write input.{name} for a column, or "{name}" for text'

    def group(self, group: str) -> dict[str, Expression | None]:
        written = self.file.descriptors[group]
        with self.collecting():
            limits.GROUP_DESCRIPTORS.check(len(written), self.document.place("descriptors", group))
        for name in list(written)[:-1]:
            if written[name].strip() == "otherwise":
                place = self.document.place("descriptors", group, name)
                self.refuse(place, "otherwise", "`otherwise` must come last", "the first match wins")
        return {
            name: None if text.strip() == "otherwise" else self.condition(text, "descriptors", group, name)
            for name, text in written.items()
        }

    def norm(self, name: str, spec: schema.NormSpec) -> Norm[Any]:
        at = ("norms", name)
        head, group, quantity = None, None, None
        if isinstance(spec, schema.Rule):
            clause = parse_clause(spec.rule, self.locator(*at, "rule"))
            head, body = clause.head, clause.body
        elif isinstance(spec, schema.Permissible):
            body = self.literals(spec.when, *at, "when")
        elif isinstance(spec, schema.Verify):
            body = ()
            for index, file in enumerate(spec.verify):
                self.attach(file, self.document.place(*at, "verify", index))
        else:
            body = self.literals(getattr(spec, "when", []), *at, "when")
            head, group, quantity = self.subject(spec, getattr(spec, spec.kind).strip(), *at, spec.kind)
        if head is not None:
            group = self.group_of.get(head.atom)
            if group is None:
                choices = self.file.descriptors.get(head.atom, self.group_of)
                hint = suggest("" if head.atom in self.file.descriptors else head.atom, choices)
                self.refuse(head.place, "unknown-descriptor", f"`{head.atom}` is not a descriptor", hint)
        for literal in body:
            if group is not None and self.group_of.get(literal.atom) == group:
                message = f"`{literal.atom}` is in the group `{group}`, which this norm judges"
                self.refuse(
                    literal.place, "same-group", message, "a class takes terms, and descriptors of other groups"
                )
            elif literal.atom not in self.file.terms and literal.atom not in self.group_of:
                hint = suggest(literal.atom, [*self.file.terms, *self.group_of]) or "define it under `terms:`"
                self.refuse(literal.place, "unknown-term", f"there is no term or descriptor `{literal.atom}`", hint)
        unless = self.literals(getattr(spec, "unless", []), *at, "unless")
        for literal in unless:
            if literal.atom not in self.file.terms:
                hint = suggest(literal.atom, self.file.terms)
                self.refuse(literal.place, "unknown-term", f"there is no term `{literal.atom}`", hint)
        if getattr(spec, "topics", "") == "lattice":
            limits.LATTICE_ATOMS.check(len(body), self.document.place(*at, "topics"))
        if isinstance(spec, schema.Parity):
            self.check_parity(spec, *at)
        similarity, mentions = self.similarity(getattr(spec, "similar", None), *at, "similar")
        mentions += self.mentions(spec, *at)
        place, locate = self.document.key_place(*at), partial(self.document.place, *at)
        norm = Norm(name, spec, place, body, head, group, quantity, unless, similarity, mentions, locate)
        return self.with_dilemma(norm, spec) if isinstance(spec, schema.Permissible) else norm

    def with_dilemma(self, norm: Norm[Any], spec: schema.Permissible) -> Norm[Any]:
        at, file = ("norms", norm.name, "utilities"), spec.permissible
        utilities = [self.condition(written, *at, fact) for fact, written in spec.utilities.items()]
        for part in (part for utility in utilities for part in utility.find("output")):
            self.refuse(part.place, "invalid-value", "a utility may read the input, but not the answer")
        self.attach(file, norm.locate("permissible"))
        if file not in self.files:
            return norm
        places = {fact: self.document.key_place(*at, fact) for fact in spec.utilities}
        dilemma, facts = parse_dilemma(self.files[file], file, places)
        return replace(
            norm,
            head=Literal("permissible"),
            dilemma=replace(dilemma, principle=spec.principle or dilemma.principle),
            utilities=dict(zip(facts, utilities, strict=True)),
        )

    def attach(self, name: str, place: Place) -> None:
        if isinstance(self.shelf, Path) and (self.shelf / name).is_file():
            self.files[name] = read_text(self.shelf / name, limits.DESIGN_BYTES)
        elif isinstance(self.shelf, Path):
            self.refuse(
                place, "no-file", f"there is no file {self.shelf / name}", "a file is found relative to the policy"
            )
        elif (sent := _sent_as(name, self.shelf)) is None:
            self.refuse(place, "no-file", f"no file `{name}` came with the policy", suggest(name, self.shelf))
        elif _parts(other := self.taken.setdefault(sent, name)) != _parts(name):
            self.refuse(place, "no-file", f"`{sent}` could be `{other}` or `{name}`", "send each under its whole name")
        else:
            self.files[name] = self.shelf[sent]

    def literals(self, written: Sequence[str], *path: Key) -> tuple[Literal, ...]:
        return tuple(dict.fromkeys(Literal.read(text, self.document.place(*path, i)) for i, text in enumerate(written)))

    def subject(
        self, spec: schema.NormSpec, written: str, *path: Key
    ) -> tuple[Literal | None, str | None, Expression | None]:
        """Resolve what a norm is about: a descriptor, a group or a numeric answer."""
        place = self.document.place(*path)
        numeric = isinstance(spec, schema.Invariant | schema.Monotone) and re.match(r"output\b(?!-)", written)
        if numeric and written not in self.file.descriptors:
            return None, None, self.condition(written, *path)
        if isinstance(spec, schema.Monotone | schema.Parity):
            return Literal.read(written, place), None, None
        if isinstance(spec, schema.Invariant) and spec.max_change is not None:
            self.refuse(place, "invalid-value", "`max_change` is for a numeric answer", "write `invariant: output`")
        if written not in self.file.descriptors:
            hint = suggest(self.group_of.get(written, written), self.file.descriptors)
            self.refuse(place, "unknown-group", f"there is no group of descriptors `{written}`", hint)
        return None, written, None

    def check_parity(self, spec: schema.Parity, *at: Key) -> None:
        for name in spec.reference:
            if name not in spec.across:
                place = self.document.key_place(*at, "reference", name)
                self.refuse(
                    place, "invalid-value", f"`{name}` is not listed under `across`", suggest(name, spec.across)
                )
        names = [*spec.across, *spec.within]
        if twice := [name for name in names if names.count(name) > 1]:
            message = f"`{twice[0]}` stands twice in `across` and `within`"
            self.refuse(self.document.place(*at, "across"), "invalid-value", message)

    def similarity(self, name: str | None, *path: Key) -> tuple[schema.Similarity | None, tuple[Mention, ...]]:
        if name is None:
            return None, ()
        if (found := self.file.similarity.get(name)) is None:
            hint = suggest(name, self.file.similarity) or "define it under `similarity:`"
            raise InputError(
                self.document.place(*path).error("unknown-similarity", f"there is no similarity `{name}`", hint)
            )
        at = ("similarity", name)
        mentions = self.named(found.same, *at, "same") + self.named(found.within, *at, "within")
        return found, mentions + self.named(found.cosine.of if found.cosine else [], *at, "cosine", "of")

    def mentions(self, spec: schema.NormSpec, *at: Key) -> tuple[Mention, ...]:
        found: tuple[Mention, ...] = ()
        for key in _COLUMN_KEYS:
            named = self.named(getattr(spec, key, []), *at, key)
            found += tuple(m for m in named if key not in ("across", "within") or m.column not in self.file.terms)
        weight = getattr(spec, "weight", None)
        return found + self.named([] if weight is None else [weight], *at, "weight")

    def named(self, columns: Sequence[str] | Mapping[str, object], *path: Key) -> tuple[Mention, ...]:
        if isinstance(columns, Mapping):
            return tuple(Mention(name, self.document.key_place(*path, name)) for name in columns)
        return tuple(Mention(name, self.document.place(*path, i)) for i, name in enumerate(columns))


def _check_nesting(terms: Mapping[str, Expression]) -> None:
    uses = {
        name: [part.value for part in condition.find("term") if part.value in terms]
        for name, condition in terms.items()
    }
    depths: dict[str, int] = {}

    def depth(expression: Expression) -> int:
        below = depths.get(expression.value, 0) if expression.operator == "term" else 0
        return 1 + max(map(depth, expression.operands), default=below)

    try:
        for name in TopologicalSorter(uses).static_order():
            depths[name] = depth(terms[name])
            limits.CONDITION_DEPTH.check(depths[name], terms[name].place)
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"a term is defined by itself: {' -> '.join(cycle)}"
        raise InputError(terms[cycle[0]].place.error("cycle", message)) from None
