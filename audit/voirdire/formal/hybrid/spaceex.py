"""Read a SpaceEx model (`.xml`) with its configuration (`.cfg`)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NoReturn

from voirdire import limits
from voirdire.errors import InputError, Place, suggest
from voirdire.formal.hybrid.markup import Element, Text, parse_markup
from voirdire.formal.hybrid.network import Automaton, Edge, Location, Network
from voirdire.formal.hybrid.notation import Phrase, Scope
from voirdire.formal.hybrid.questions import Question
from voirdire.formal.hybrid.reading import Model
from voirdire.formal.outcomes import Property

_SETTING = re.compile(r'[ \t]*([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|([^"#\n]*))[ \t]*(?:#.*)?(?:\n|\Z)')
_BLANK = re.compile(r"\s*#.*|\s+")
_CHILDREN = {
    "component": ("param", "location", "transition", "bind", "note"),
    "location": ("invariant", "flow", "note"),
    "transition": ("label", "guard", "assignment", "labelposition", "middlepoint", "waypoints", "note"),
    "bind": ("map", "note"),
}


@dataclass(frozen=True, slots=True)
class _Instance:
    name: str
    component: Element
    reals: dict[str, str | Fraction]
    labels: dict[str, str]


@dataclass(slots=True)
class _System:
    components: dict[str, Element]
    instances: list[_Instance] = field(default_factory=list)
    variables: dict[str, None] = field(default_factory=dict)
    fixed: set[str] = field(default_factory=set)
    bound: int = 0

    def bind(self, component: Element, path: tuple[str, ...], given: Mapping[str, str | Fraction]) -> None:
        """Instantiate a component. A parameter that is not given is the instance's own."""
        self.bound += 1
        limits.HYBRID_AUTOMATA.check(self.bound, component.place)
        limits.DOCUMENT_DEPTH.check(len(path), component.place)
        _check_children(component)
        instance = _Instance(".".join(path) or component.get("id"), component, {}, {})
        for param in component.all("param"):
            name = param.get("name")
            meaning = given.get(name, ".".join((*path, name)))
            if name not in given and path and param.attributes.get("local") != "true":
                _refuse(param.place, "unmapped", f"the instance {instance.name} is given nothing for {name}")
            if param.get("type") == "label":
                instance.labels[name] = str(meaning)
                continue
            if param.get("type") != "real" or {param.attributes.get(size, "1") for size in ("d1", "d2")} != {"1"}:
                _refuse(param.place, "unsupported", f"{name} is neither a label nor a single real number")
            instance.reals[name] = meaning
            if isinstance(meaning, str):
                self.variables[meaning] = None
                if param.attributes.get("dynamics") == "const":
                    self.fixed.add(meaning)
        limits.HYBRID_VARIABLES.check(len(self.variables), component.place)
        if bool(binds := component.all("bind")) == bool(component.all("location")):
            _refuse(component.place, "syntax", "a component holds either locations or binds")
        if not binds:
            self.instances.append(instance)
        for name, bind in _by(binds, "as").items():
            inner = self.component(bind.get("component"), bind.place)
            self.bind(inner, (*path, name), _arguments(bind, inner, instance))

    def component(self, name: str, place: Place) -> Element:
        if name not in self.components:
            _refuse(place, "unknown-component", f"no component is called {name}", suggest(name, self.components))
        return self.components[name]


def read_spaceex(xml: str, xml_path: str, cfg: str, cfg_path: str) -> Model:
    root, settings = parse_markup(xml, xml_path), _settings(cfg, cfg_path)
    if root.tag != "sspaceex":
        _refuse(root.place, "not-a-design", f"the root of a SpaceEx model is sspaceex, not {root.tag}")
    for key in ("system", "initially"):
        if key not in settings:
            _refuse(Place(cfg_path), "missing-key", f"the configuration does not give `{key}`")
    system = _System(_by(root.all("component"), "id"))
    system.bind(system.component(settings["system"].value.strip(), settings["system"].locate(0)), (), {})

    # A constant that the configuration fixes is a number, so it may be a rate or a factor.
    outline = Network((), tuple(Automaton(_outline(each), (), frozenset()) for each in system.instances))
    start = _phrase(settings["initially"], Scope(_names(system, {}), outline))
    constants = {name: value for name, value in start.pinned() if name in system.fixed}
    variables = tuple(name for name in system.variables if name not in constants)
    automata = tuple(_automaton(each, constants) for each in system.instances)
    network = Network(variables, automata, steady=frozenset(system.fixed - set(constants)), constants=constants)
    scope = Scope(_names(system, constants), network)
    network = replace(network, initial=_phrase(settings["initially"], scope).condition())
    questions = []
    if forbidden := settings.get("forbidden"):
        text = " ".join(forbidden.value.split())
        stated = Property("forbidden", f"never {text}", forbidden.locate(0))
        questions.append(Question(stated, "never", _phrase(forbidden, scope).condition(), text))
    return Model(network, scope, questions, horizons=True)


def _settings(text: str, path: str) -> dict[str, Text]:
    whole, offset = Text(text, Place(path)), 0
    settings: dict[str, Text] = {}
    while offset < len(text):
        if (found := _BLANK.match(text, offset)) is None:
            if (found := _SETTING.match(text, offset)) is None:
                _refuse(whole.locate(offset), "syntax", "a line of the form `key = value` is needed here")
            key, group = found[1], 2 if found[2] is not None else 3
            if key in settings:
                _refuse(whole.locate(offset), "duplicate-key", f"`{key}` is given twice", "remove one")
            if key in ("system", "initially", "forbidden") and found[group].strip():
                settings[key] = Text(found[group], whole.locate(found.start(group)))
        offset = found.end()
    return settings


def _arguments(bind: Element, inner: Element, outer: _Instance) -> dict[str, str | Fraction]:
    params = _by(inner.all("param"), "name")
    given: dict[str, str | Fraction] = {}
    for name, param in params.items():
        known = outer.labels if param.get("type") == "label" else outer.reals
        if name in known and param.attributes.get("local") != "true":
            given[name] = known[name]
    for key, entry in _by(bind.all("map"), "key").items():
        word = entry.text.value.strip()
        if key not in params:
            _refuse(entry.place, "unknown-variable", f"{inner.get('id')} has no parameter {key}", suggest(key, params))
        if params[key].get("type") != "label":
            given[key] = outer.reals[word] if word in outer.reals else _phrase(entry.text, Scope(outer.reals)).number()
        elif word in outer.labels:
            given[key] = outer.labels[word]
        else:
            _refuse(entry.place, "unknown-label", f"no label is called {word}", suggest(word, outer.labels))
    return given


def _names(system: _System, constants: Mapping[str, Fraction]) -> dict[str, str | Fraction]:
    """Return the names that a configuration may use: full ones, and any tail of one that is not ambiguous."""
    tails: dict[str, list[str]] = {}
    for name in system.variables:
        steps = name.split(".")
        for first in range(1, len(steps)):
            tails.setdefault(".".join(steps[first:]), []).append(name)
    full = {tail: names[0] for tail, names in tails.items() if len(names) == 1} | {n: n for n in system.variables}
    return {word: constants.get(name, name) for word, name in full.items()}


def _outline(instance: _Instance) -> tuple[Location, ...]:
    return tuple(Location({instance.name: (name,)}) for name in _by(instance.component.all("location"), "name"))


def _automaton(instance: _Instance, constants: Mapping[str, Fraction]) -> Automaton:
    names = {
        word: constants.get(name, name) if isinstance(name, str) else name for word, name in instance.reals.items()
    }

    def phrase(parent: Element, tag: str) -> Phrase:
        text = parent.child_text(tag)
        value = text.value
        if tag in ("flow", "assignment"):
            # Saying that a constant stays as it is says nothing.
            for word in (word for word, meaning in names.items() if isinstance(meaning, Fraction)):
                same = r"0(\.0*)?" if tag == "flow" else re.escape(word)
                stated = rf"(?<![^&])\s*{re.escape(word)}('\s*==?|\s*:=)\s*{same}\s*(?![^&])"
                value = re.sub(stated, lambda found: "true".ljust(len(found[0])), value)
        return Phrase(value if value.strip() else "true", text.locate, Scope(names))

    elements = _by(instance.component.all("location"), "id")
    numbers = {key: number for number, key in enumerate(elements)}
    locations = [
        replace(outline, invariant=phrase(element, "invariant").invariant(), flow=phrase(element, "flow").flow())
        for outline, element in zip(_outline(instance), elements.values(), strict=True)
    ]
    edges = []
    for element in instance.component.all("transition"):
        source, target, label = element.get("source"), element.get("target"), element.child_text("label").value.strip()
        for end in {source, target} - set(numbers):
            _refuse(element.place, "unknown-location", f"no location has the id {end}")
        if label and label not in instance.labels:
            _refuse(element.place, "unknown-label", f"no label is called {label}", suggest(label, instance.labels))
        for urgent in ("asap", "timedriven", "priority"):
            if element.attributes.get(urgent, "false") != "false":
                _refuse(element.place, "unsupported", f"`{urgent}` is not supported", "force the edge by an invariant")
        guard, reset = phrase(element, "guard").condition(), phrase(element, "assignment").reset()
        drawn = ((instance.name, elements[source].get("name"), elements[target].get("name")),)
        edges.append(Edge(numbers[source], numbers[target], instance.labels.get(label, ""), guard, reset, drawn))
    return Automaton(tuple(locations), tuple(edges), frozenset(instance.labels.values()))


def _check_children(element: Element) -> None:
    for child in element.children:
        if child.tag not in (known := _CHILDREN[element.tag]):
            _refuse(child.place, "unknown-key", f"a {element.tag} holds no {child.tag}", suggest(child.tag, known))
        if child.tag in _CHILDREN:
            _check_children(child)


def _by(elements: list[Element], attribute: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in elements:
        if found.setdefault(key := element.get(attribute), element) is not element:
            _refuse(element.place, "duplicate-name", f"another {element.tag} has {attribute}={key}")
    return found


def _phrase(text: Text, scope: Scope) -> Phrase:
    return Phrase(text.value, text.locate, scope)


def _refuse(place: Place, code: str, message: str, hint: str = "") -> NoReturn:
    raise InputError(place.error(code, message, hint))
