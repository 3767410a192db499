"""Hybrid automata by their definition, sharing nothing with the verifier.

Texts are read with Python's own parser, and hierarchy is interpreted, not flattened. `replay` is an exact simulator.
`Paths` asks z3 about one path at a time, which settles every question on a design whose edges form no cycle.
"""

import ast
import operator
import re
from fractions import Fraction
from itertools import count, pairwise, product
from xml.etree import ElementTree

import yaml
import z3

OPERATORS = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne},
}


def every(parts):
    parts = list(parts)
    return z3.And(*parts) if any(map(z3.is_expr, parts)) else all(parts)


def opposite(truth):
    return z3.Not(truth) if z3.is_expr(truth) else not truth


def evaluate(text, values, where=frozenset()):
    """Evaluate over fractions or z3 terms. In `values`, the name `x__` stands for x'."""
    text = re.sub(r"'|\s*(?=:=)", "__", str(text or "1 = 1")).replace("____", "__").replace(":=", "=")
    text = re.sub(r"(?<![<>=!])=(?!=)", "==", re.sub(r"count\((\w+)\)", r"count_\1", text))
    text = re.sub(r"^(.*)->(.*)$", r"not (\1) or (\2)", " ".join(text.split()))

    def walk(node):
        match node:
            case ast.Constant():
                return Fraction(ast.get_source_segment(text, node))
            case ast.Name() | ast.Attribute():
                return values[ast.unparse(node)]
            case ast.UnaryOp(ast.Not(), part):
                return opposite(walk(part))
            case ast.UnaryOp(ast.USub(), part):
                return -walk(part)
            case ast.BinOp(left, sign, right):
                return OPERATORS[type(sign)](walk(left), walk(right))
            case ast.BoolOp(ast.And(), parts):
                return every(map(walk, parts))
            case ast.BoolOp(ast.Or(), parts):
                return opposite(every(opposite(walk(part)) for part in parts))
            case ast.Compare(left, [ast.In()], [right]) if left.id not in values:
                return any((left.id, name.id) in where for name in getattr(right, "elts", [right]))
            case ast.Compare(left, [ast.In()], [ast.List([low, high])]):
                return every([walk(low) <= walk(left), walk(left) <= walk(high)])
        sides = pairwise(map(walk, [node.left, *node.comparators]))
        return every(OPERATORS[type(sign)](*pair) for sign, pair in zip(node.ops, sides, strict=True))

    return walk(ast.parse(text, mode="eval").body)


def primed(texts):
    return {name for text in texts for name in re.findall(r"([\w.]+)(?:'|\s*:=)", text or "")}


class System:
    """`where` is the set of every active (automaton, location), at whatever depth."""

    def __init__(self, design, steady=True):
        self.design = yaml.load(design, yaml.BaseLoader) if isinstance(design, str) else design
        self.steady, self.constants, self.boxes, self.edges = steady, {}, {}, {}
        for name, text in self.design.get("constants", {}).items():
            self.constants[name] = evaluate(str(text), self.constants)
        self.variables = list(self.design.get("variables", {}))
        for name, automaton in self.design["automata"].items():
            self._index(name, automaton, [])
        self.start = frozenset().union(*(self._enter(*each) for each in self.design["automata"].items()))

    def _index(self, owner, holder, above):
        self.edges.setdefault(owner, []).extend(holder.get("edges", []))
        for name, box in holder.get("locations", {}).items():
            self.boxes[owner, name] = (box or {}, above)
            self._index(owner, box or {}, [*above, (owner, name)])
            for inner, automaton in (box or {}).get("automata", {}).items():
                self._index(inner, automaton, [])

    def _enter(self, owner, holder):
        inside = [self._enter(*each) for each in holder.get("automata", {}).items()]
        if holder.get("locations"):
            first = holder.get("initial") or next(iter(holder["locations"]))
            inside.append({(owner, first)} | self._enter(owner, self.boxes[owner, first][0]))
        return frozenset().union(*inside)

    def _within(self, owner):
        """The automaton, and all that can run inside it."""
        nested = (inner for (of, _), (box, _) in self.boxes.items() if of == owner for inner in box.get("automata", {}))
        return {owner}.union(*map(self._within, nested))

    def _labels(self, owner, automaton):
        used = {edge.get("label") for inner in self._within(owner) for edge in self.edges[inner]}
        return (used | set(automaton.get("labels", []))) - {None, ""}

    def _offers(self, automata, where):
        """Yield each label with the (automaton, edge) pairs that take it together."""
        offers = {}
        for owner in automata:
            offers[owner] = [(e.get("label"), [(owner, e)]) for e in self.edges[owner] if (owner, e["from"]) in where]
            for place in where:
                if place[0] == owner:
                    offers[owner] += self._offers(self.boxes[place][0].get("automata", {}), where)
            yield from (offer for offer in offers[owner] if not offer[0])
        labels = {owner: self._labels(owner, automaton) for owner, automaton in automata.items()}
        for label in sorted(set().union(*labels.values())):
            choices = [
                [e for name, e in offers[owner] if name == label] for owner in automata if label in labels[owner]
            ]
            yield from ((label, [pair for part in parts for pair in part]) for parts in product(*choices))

    def moves(self, where):
        for label, taken in self._offers(self.design["automata"], where):
            after = where
            for owner, edge in taken:
                box, above = self.boxes[owner, edge["to"]]
                kept = {place for place in after if place[0] not in self._within(owner)}
                after = frozenset({*kept, *above, (owner, edge["to"]), *self._enter(owner, box)})
            yield label, [edge for _, edge in taken], after

    def leaves(self, where):
        return {owner: name for owner, name in where if not self.boxes[owner, name][0].get("locations")}

    def holds(self, text, where, values):
        return evaluate(text, self.constants | values, where)

    def admissible(self, where, values):
        return every(self.holds(self.boxes[place][0].get("invariant"), where, values) for place in where)

    def initial(self, values):
        starts = [(name, value) for name, value in self.design.get("variables", {}).items() if value != "any"]
        texts = [f"{n} in [{v[0]}, {v[1]}]" if isinstance(v, list) else f"{n} = {v}" for n, v in starts]
        return every(self.holds(text, self.start, values) for text in [*texts, self.design.get("initially")])

    def flows(self, where, rates):
        texts = [self.boxes[place][0].get("flow") for place in where]
        resting = [rates[name] == 0 for name in self.variables if self.steady and name not in primed(texts)]
        return every([*resting, *(self.holds(text, where, {f"{n}__": r for n, r in rates.items()}) for text in texts)])

    def jumps(self, edges, old, new):
        both = old | {f"{name}__": value for name, value in new.items()}
        written = primed(edge.get("reset") for edge in edges)
        kept = [new[name] == old[name] for name in self.variables if name not in written]
        return every([*kept, *(self.holds(edge.get(key), (), both) for edge in edges for key in ("guard", "reset"))])


def replay(system, trace):
    """Check every step of a trace, and return a function that evaluates a condition in its last state."""
    where, old, counts = system.start, None, {}
    for step, state in zip(trace.steps, trace.states(), strict=True):
        new, time = {name: Fraction(state[name]) for name in system.variables}, Fraction(step.time)
        shown = {name: value for name, value in state.items() if name in system.edges}
        if old is None:
            assert time == 0
            assert system.initial(new)
        elif step.actions:
            label = next(iter(step.actions.values())).partition(" on ")[2]
            fitting = [
                after
                for name, edges, after in system.moves(where)
                if (name or "") == label and system.leaves(after) == shown and system.jumps(edges, old[0], new)
            ]
            assert time == old[1]
            assert fitting, f"no move fits: {step.text}"
            where, counts[label] = fitting[0], counts.get(label, 0) + 1
        else:
            assert time > old[1]
            assert system.flows(where, {name: (new[name] - old[0][name]) / (time - old[1]) for name in new}), step.text
        assert system.leaves(where) == shown
        assert system.admissible(where, new), step.text
        old = new, time
    labels = {edge.get("label") for edges in system.edges.values() for edge in edges}
    history = {"time": time} | {f"count_{label}": Fraction(counts.get(label, 0)) for label in labels}
    return lambda text: system.holds(text, where, history | new)


class Paths:
    def __init__(self, system, depth):
        self.system, self.depth, self.numbers = system, depth, count()

    def fresh(self, made):
        values = {name: z3.Real(f"v{next(self.numbers)}") for name in self.system.variables}
        made += values.values()
        return values

    def onwards(self, where, old, depth, known=(), made=()):
        """Yield where each path from a state ends, its last values, its constraints and their symbols."""
        made = [*made, delay := z3.Real(f"d{next(self.numbers)}")]
        later = self.fresh(made)
        rates = {name: Rate(later[name] - old[name], delay) for name in old}
        still = every([delay == 0, *(later[name] == old[name] for name in old)])
        waited = z3.Or(still, every([delay > 0, self.system.flows(where, rates)]))
        known = [*known, self.system.admissible(where, old), waited, self.system.admissible(where, later)]
        if satisfiable(*known):
            yield where, later, known, made
            for _, edges, after in self.system.moves(where) if depth else ():
                new = self.fresh(longer := list(made))
                yield from self.onwards(after, new, depth - 1, [*known, self.system.jumps(edges, later, new)], longer)

    def ends(self):
        first = self.fresh([])
        return self.onwards(self.system.start, first, self.depth, [self.system.initial(first)])

    def reachable(self, text):
        return any(satisfiable(*known, self.system.holds(text, where, last)) for where, last, known, _ in self.ends())

    def leads_to(self, text, where, values):
        paths = self.onwards(where, values, self.depth)
        cases = (
            z3.Exists(made, z3.And(*known, self.system.holds(text, end, last))) for end, last, known, made in paths
        )
        return z3.Or(False, *(z3.Tactic("qe2")(case).as_expr() for case in cases))

    def always_reachable(self, text):
        ends = self.ends()
        return not any(satisfiable(*known, z3.Not(self.leads_to(text, where, last))) for where, last, known, _ in ends)


class Rate:
    """A change over a delay above 0, compared without dividing."""

    def __init__(self, change, delay):
        self.change, self.delay = change, delay

    def _scaled(self, other):
        return other.change if isinstance(other, Rate) else other * self.delay

    def __add__(self, other):
        return Rate(self.change + self._scaled(other), self.delay)

    def __rmul__(self, factor):
        return Rate(factor * self.change, self.delay)


for _name in ("lt", "le", "gt", "ge", "eq"):
    setattr(Rate, f"__{_name}__", lambda a, b, name=_name: getattr(operator, name)(a.change, a._scaled(b)))


def satisfiable(*parts):
    solver = z3.SimpleSolver()
    solver.add(*parts)
    answer = solver.check()
    assert answer != z3.unknown
    return answer == z3.sat


def from_spaceex(xml, cfg, constants):
    """Read a SpaceEx model whose system binds base components, given the constants that its configuration fixes."""
    components = {each.get("id"): each for each in ElementTree.fromstring(xml)}
    settings = dict(re.findall(r'^(\w+) = "?([^"\n]*)', cfg, re.MULTILINE))
    design = {"constants": constants, "variables": {}, "automata": {}}
    for bind in components[settings["system"]].findall("{*}bind"):
        component, instance = components[bind.get("component")], bind.get("as")
        params = {param.get("name"): param.get("type") for param in component.findall("{*}param")}
        names = {name: f"{instance}.{name}" for name in params} | {entry.get("key"): entry.text for entry in bind}

        def text(parent, tag, names=names):
            found = re.sub(r"[A-Za-z_]\w*", lambda word: names[word[0]], parent.findtext("{*}" + tag) or "")
            return re.sub(r"(?<=\w) = ", " := ", found).replace("&", " and ")

        reals = {names[name] for name, kind in params.items() if kind == "real"} - set(constants)
        design["variables"] |= {name: "any" for name in reals if not name[0].isdigit()}
        ids = {each.get("id"): each.get("name") for each in component.findall("{*}location")}
        design["automata"][instance] = {
            "initial": re.search(rf"loc\({instance}\) *== *(\w+)", settings["initially"])[1],
            "labels": [names[name] for name, kind in params.items() if kind == "label"],
            "locations": {
                each.get("name"): {tag: text(each, tag) for tag in ("invariant", "flow")}
                for each in component.findall("{*}location")
            },
            "edges": [
                {"from": ids[each.get("source")], "to": ids[each.get("target")], "reset": text(each, "assignment")}
                | {tag: text(each, tag) for tag in ("label", "guard")}
                for each in component.findall("{*}transition")
            ],
        }
    design["initially"] = re.sub(r"loc\((\w+)\) *==", r"\1 in ", settings["initially"]).replace("&", " and ")
    return System(design, steady=False)
