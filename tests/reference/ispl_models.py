"""Small random interpreted systems, as plain data for the explicit checker and as ISPL text for the product.

An expression is ("var", "P.x"), ("value", 3) or (operator, operand...). A formula is (operator, name, operand...).
"""

from dataclasses import dataclass, field
from random import Random

ENVIRONMENT = "Environment"
DOMAINS = [[False, True], [False, True], [0, 1, 2], [-1, 0, 1, 2], [1, 2], ["u", "v", "w"], ["w", "u", "v"], ["v", "u"]]
CTL = ["AX", "EX", "AF", "EF", "AG", "AG", "EG", "AU", "EU", "O", "<>X", "<>F", "<>G", "<>U"]
KNOWLEDGE = ["K", "GK", "GCK", "DK"]
CONNECTIVES = ["!", "and", "or", "->"]


@dataclass
class Agent:
    name: str
    own: list
    sees: list
    actions: list
    red: tuple | None = None
    protocol: list = field(default_factory=list)
    evolution: list = field(default_factory=list)


class RandomModel:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.single = random.random() < 0.5
        self.domains, self.agents = {}, []
        self.public = []
        for name in [ENVIRONMENT] * (random.random() < 0.8) + ["P", "Q"][: random.choice([1, 2, 2])]:
            own = [f"{name}.{letter}" for letter in "xy"[: 2 if len(self.domains) < 3 and random.random() < 0.6 else 1]]
            self.domains.update({variable: random.choice(DOMAINS) for variable in own})
            outside = [
                variable for variable in self.domains if variable.startswith(ENVIRONMENT) and variable not in own
            ]
            if name == ENVIRONMENT:
                self.public = own[: random.randint(0, len(own))]
            sees = [variable for variable in outside if variable in self.public or random.random() < 0.4]
            self.agents.append(Agent(name, own, sees, ["a", "b", "c"][: random.randint(1, 3)]))
        for agent in self.agents:
            self._behave(agent)
        self.propositions = {name: self._condition(list(self.domains)) for name in "pqr"}
        fixed = random.sample(list(self.domains), random.randint(max(1, len(self.domains) - 2), len(self.domains)))
        self.initial = ("and", *(("=", ("var", v), ("value", random.choice(self.domains[v]))) for v in fixed))
        names = [agent.name for agent in self.agents]
        self.groups = {name: random.sample(names, random.randint(1, len(names))) for name in "gh"}
        self.fairness = [
            self._formula(random.randint(0, 1), ["!", "or", "EX"]) for _ in range(random.choice([0, 0, 1, 2]))
        ]
        self.formulae = [
            *(("", self._formula(depth, CTL + KNOWLEDGE + CONNECTIVES)) for depth in (1, 1, 1, 2, 2, 2, 3, 3)),
            *(("LTL", self._formula(depth, [*"XFGU" * 2, "K", *CONNECTIVES])) for depth in (1, 2, 3)),
            *(("CTL*", (quantifier, "", self._formula(3, [*"XFGUXFGUAE", *CONNECTIVES]))) for quantifier in "AE"),
        ]

    def _behave(self, agent):
        random, local = self.random, agent.own + agent.sees
        if random.random() < 0.4:
            agent.red = self._condition(local)
        conditions = [self._condition(local) for _ in range(random.randint(0, 2))]
        for condition in conditions + [None] * (not conditions or random.random() < 0.9):
            agent.protocol.append((condition, random.sample(agent.actions, random.randint(1, len(agent.actions)))))
        for _ in range(random.randint(2, 4)):
            targets = random.sample(agent.own, 1 if self.single else random.randint(1, len(agent.own)))
            results = {target: self._value(target, local, same=True) for target in targets}
            agent.evolution.append((results, self._condition(local, actions=True)))

    def _value(self, variable, readable, same=False):
        random, domain = self.random, self.domains[variable]
        kind = type(domain[0])
        peers = [("var", v) for v in readable if type(self.domains[v][0]) is kind]
        if kind is str and same:
            peers = [peer for peer in peers if set(self.domains[peer[1]]) == set(domain)]
        chance = random.random()
        if chance < 0.65:
            return ("value", random.choice(domain))
        if chance < 0.75 or kind is str:
            return random.choice(peers)
        if kind is bool:
            return random.choice([("~", random.choice(peers)), (random.choice("&|^"), *random.choices(peers, k=2))])
        return (random.choice("++--*/"), random.choice(peers), random.choice([*peers, ("value", 1), ("value", 2)]))

    def _condition(self, readable, actions=False, depth=1):
        random = self.random
        if depth and random.random() < 0.4:
            operator = random.choice(["and", "or", "!"])
            return (operator, *(self._condition(readable, actions, depth - 1) for _ in range(1 + (operator != "!"))))
        if actions and random.random() < 0.7:
            agent = random.choice(self.agents)
            return ("=", ("var", f"{agent.name}.Action"), ("value", random.choice(agent.actions)))
        variable = random.choice(readable)
        relations = ["=", "<>", *(["<", "<=", ">", ">="] if type(self.domains[variable][0]) is int else [])]
        return (random.choice(relations), ("var", variable), self._value(variable, readable))

    def _formula(self, depth, operators):
        random = self.random
        agent, group = random.choice(self.agents).name, random.choice("gh")
        if not depth:
            if random.random() < 0.1:
                return (random.choice(["RedStates", "GreenStates"]), agent)
            return ("atom", random.choice("pqr"))
        operator = random.choice(operators)
        name = agent if operator in ("K", "O") else group if operator in KNOWLEDGE or "<>" in operator else ""
        arity = 2 if operator in ("and", "or", "->") or operator.endswith("U") else 1
        depths = random.sample([depth - 1, random.randrange(depth)][:arity], arity)
        return (operator, name, *(self._formula(each, operators) for each in depths))

    @property
    def text(self):
        lines = [f"Semantics = {'SA' if self.single else 'MA'};"]
        for agent in self.agents:
            lines += self._agent_lines(agent)
        lines += _section("Evaluation", (f"{name} if {_text(test)}" for name, test in self.propositions.items()))
        lines += _section("InitStates", [_text(self.initial)])
        lines += _section("Groups", (f"{name} = {_braced(members)}" for name, members in self.groups.items()))
        lines += _section("Fairness", map(formula_text, self.fairness))
        lines += _section("Formulae", (f"{logic} {formula_text(formula)}" for logic, formula in self.formulae))
        return "\n".join(lines)

    def _agent_lines(self, agent):
        def declared(variables):
            for variable in variables:
                values = self.domains[variable]
                kinds = {bool: "boolean", int: f"{values[0]}..{values[-1]}", str: _braced(map(str, values))}
                yield f"{variable[-1]} : {kinds[type(values[0])]}"

        name = agent.name
        if name == ENVIRONMENT:
            lines = _section("Obsvars:", declared(self.public))
        else:
            lines = [f"Lobsvars = {_braced(v[-1] for v in agent.sees if v not in self.public)};"]
        lines += _section("Vars:", declared(v for v in agent.own if v not in self.public))
        lines += _section("RedStates:", [_text(agent.red, name)] if agent.red else [])
        lines.append(f"Actions = {_braced(agent.actions)};")
        protocol = [f"{_text(test, name) if test else 'Other'} : {_braced(then)}" for test, then in agent.protocol]
        evolution = [
            " and ".join(f"{v[-1]} = {_text(value, name)}" for v, value in results.items()) + f" if {_text(test, name)}"
            for results, test in agent.evolution
        ]
        return [
            f"Agent {name}",
            *lines,
            *_section("Protocol:", protocol),
            *_section("Evolution:", evolution),
            "end Agent",
        ]


def _section(title, lines):
    return [title, *(f"  {line};" for line in lines), f"end {title.rstrip(':')}"]


def _braced(names):
    return "{" + ", ".join(names) + "}"


def _text(expression, owner=""):
    operator, *operands = expression
    if operator == "var":
        return operands[0].removeprefix(f"{owner}.")
    if operator == "value":
        return str(operands[0]).lower()
    texts = [_text(operand, owner) for operand in operands]
    if operator in ("!", "~"):
        return operator + texts[0]
    return "(" + f" {operator} ".join(texts) + ")"


def formula_text(formula):
    operator, name, *operands = formula
    texts = [f"({formula_text(operand)})" for operand in operands]
    if not operands:
        return name if operator == "atom" else f"{name}.{operator}"
    if operator in (*KNOWLEDGE, "O"):
        return f"{operator}({name}, {texts[0]})"
    operator = operator.replace("<>", f"<{name}>")
    if len(texts) == 1:
        return f"{operator} {texts[0]}"
    if operator in ("and", "or", "->", "U"):
        return f" {operator} ".join(texts)
    return f"{operator[:-1]}({texts[0]} U {texts[1]})"
