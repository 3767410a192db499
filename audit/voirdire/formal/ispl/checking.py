"""The states in which a formula holds, with the meaning that MCMAS 1.3.0 gives it."""

from collections.abc import Iterable, Sequence

from voirdire.formal.ispl.formulae import CONNECTIVES, KNOWLEDGE, STRATEGIC, Formula, negation
from voirdire.formal.ispl.graphs import StateGraph, for_ever, rings, until
from voirdire.formal.ispl.lazy import lazy
from voirdire.formal.ispl.space import Set
from voirdire.formal.ispl.strategies import Coalition, Game
from voirdire.formal.ispl.system import System
from voirdire.formal.ispl.tableau import Product, connect

DUALS = {"AX": "EX", "AF": "EG", "AG": "EF", "A": "E"}


class Checker:
    """Every set lies inside `universe`: the reachable states, or under fairness those where a fair path starts."""

    def __init__(self, system: System, fairness: Sequence[Set] = (), coalitions: dict[str, Coalition] | None = None):
        self.system, self.space, self.model, self.fairness = system, system.space, system.model, fairness
        self.graph = StateGraph(system, self.space.false)
        self.coalitions = {} if coalitions is None else coalitions
        self._states: dict[Formula, Set] = {}
        self._products: dict[Formula, Product] = {}
        self._games: dict[str, Game] = {}
        self._unseen: dict[tuple[str, ...], Set] = {}

    @classmethod
    def of(cls, system: System) -> "Checker":
        """Return the checker under the model's own fairness conditions, which are themselves read without any."""
        plain = cls(system)
        return cls(system, [plain.states(condition) for condition in system.model.fairness], plain.coalitions)

    @lazy
    def universe(self) -> Set:
        reachable = self.system.reachable
        return for_ever(self.graph, reachable, self.fairness) if self.fairness else reachable

    @lazy
    def initial(self) -> Set:
        return self.system.initial & self.universe

    @lazy
    def endless(self) -> Set:
        """The states where a path without end starts, which alone LTL and CTL* can see."""
        if self.fairness or not (self.system.dead_ends & ~self.graph.resting).satisfiable():
            return self.universe
        return for_ever(self.graph, self.universe, ())

    def holds(self, formula: Formula) -> bool:
        """Whether a formula holds in every initial state."""
        return not self.somewhere(formula, False, self.initial)

    def somewhere(self, formula: Formula, value: bool, among: Set) -> bool:
        """Whether a formula has a value in some state of a set. From the initial states, going forwards may tell."""
        operator, operands = formula.operator, formula.operands
        if not among.satisfiable():
            return False
        if operator == "!":
            return self.somewhere(operands[0], not value, among)
        if operator == ("or" if value else "and"):
            return any(self.somewhere(operand, value, among) for operand in operands)
        if among in (self.initial, self.universe) and (search := self.as_search(formula)):
            through, goal, found_means = search
            if value == found_means or self.space.count(among) == 1:
                return self._finds(among, through, goal) == (value == found_means)
        return (among & self.having(formula, value)).satisfiable()

    def as_search(self, formula: Formula) -> tuple[Set, Set, bool] | None:
        """If one finite path settles a formula, return what it goes through, its goal, and the value that it shows."""
        operator, operands = formula.operator, formula.operands
        if operator in ("EF", "AG", "EU"):
            through = self.states(operands[0]) if operator == "EU" else self.universe
            return through, self.having(operands[-1], operator != "AG"), operator != "AG"
        if (operator, *(f.operator for f in operands)) in (("A", "G"), ("E", "F")):
            (inner,) = operands[0].operands
            if not inner.of_paths:
                return self.universe, self.having(inner, operator == "E") & self.endless, operator == "E"
        return None

    def _finds(self, sources: Set, through: Set, goal: Set) -> bool:
        if through == self.universe or not goal.satisfiable():
            return goal.satisfiable()
        return any((ring & goal).satisfiable() for ring in self.outwards(sources, through))

    def outwards(self, sources: Set, through: Set) -> Iterable[Set]:
        # What leads to a fair state is fair, so the system's own rings serve under fairness too.
        if sources == self.initial and through == self.universe:
            return self.system.rings
        return rings(self.graph, sources, through)

    def having(self, formula: Formula, value: bool) -> Set:
        return self.states(formula) if value else self.universe & ~self.states(formula)

    def states(self, formula: Formula) -> Set:
        if (known := self._states.get(formula)) is None:
            self.space.tick()
            known = self._states[formula] = self.universe & self._evaluate(formula)
        return known

    def _evaluate(self, formula: Formula) -> Set:
        operator, name = formula.operator, formula.name
        if operator == "atom":
            return self.system.encoder.condition(self.model.propositions[name])
        if operator in ("RedStates", "GreenStates"):
            red = self.system.encoder.condition(self.model.agents[name].red)
            return red if operator == "RedStates" else ~red
        if operator in DUALS:
            return ~self.states(Formula(DUALS[operator], (negation(formula.operands[0]),)))
        if operator == "E":
            return self._some_path(formula)
        operands = [self.states(operand) for operand in formula.operands]
        if operator in CONNECTIVES:
            return connect(self.space, operator, operands)
        if operator in STRATEGIC:
            return self._winning(formula, operands)
        if operator in KNOWLEDGE:
            return ~self._doubted(formula, self.universe & ~operands[0])
        if operator == "O":
            breaches = self.states(Formula("GreenStates", name=name)) & ~operands[0]
            return self.space.false if breaches.satisfiable() else self.space.true
        return self._branching(operator, operands)

    def _branching(self, operator: str, operands: list[Set]) -> Set:
        goal = operands[-1]
        if operator == "EX":
            return self.graph.before(goal)
        if operator == "EG":
            return for_ever(self.graph, goal, self.fairness)
        if operator == "AU":
            waiting = self.universe & ~goal
            return ~(until(self.graph, waiting, waiting & ~operands[0]) | for_ever(self.graph, waiting, self.fairness))
        return until(self.graph, operands[0] if operator == "EU" else self.universe, goal)

    def _some_path(self, formula: Formula) -> Set:
        (path,) = formula.operands
        if not path.of_paths:
            return self.states(path) if path.timeless else self.states(path) & self.endless
        if search := self.as_search(formula):
            return until(self.graph, search[0], search[1])
        return self.product(path).satisfying

    def product(self, path: Formula) -> Product:
        if path not in self._products:
            self._products[path] = Product(self.graph, path, self.states, self.universe, self._fairness_of(path))
        return self._products[path]

    def _fairness_of(self, path: Formula) -> Sequence[Set]:
        return self.fairness

    def _winning(self, formula: Formula, operands: list[Set]) -> Set:
        return self.game(formula.name).winning(formula.operator, operands)

    def coalition(self, group: str) -> Coalition:
        if group not in self.coalitions:
            self.coalitions[group] = Coalition(self.system, self.model.groups[group])
        return self.coalitions[group]

    def game(self, group: str) -> Game:
        if group not in self._games:
            self._games[group] = Game(self.coalition(group), self.universe, self.fairness)
        return self._games[group]

    def observers(self, formula: Formula) -> list[tuple[str, ...]]:
        """Return the points of view of an operator of knowledge. The agents of one pool what they see."""
        if formula.operator == "K":
            return [(formula.name,)]
        members = self.model.groups[formula.name]
        return [members] if formula.operator == "DK" else [(member,) for member in members]

    def lookalikes(self, states: Set, observers: tuple[str, ...]) -> Set:
        """Return all that some agents cannot tell from one of these states, inside the universe or not."""
        if observers not in self._unseen:
            seen = {variable for name in observers for variable in self.model.agents[name].local}
            self._unseen[observers] = self.space.cube(self.space.bits_of(set(self.space.variables) - seen))
        self.space.tick()
        return states.exists(self._unseen[observers])

    def confusable(self, formula: Formula, states: Set) -> Set:
        """Return the states that, from some point of view of a formula, look like one of these."""
        views = self.observers(formula)
        return self.space.any_of(self.universe & self.lookalikes(states, observers) for observers in views)

    def _doubted(self, formula: Formula, failing: Set) -> Set:
        if formula.operator != "GCK":
            return self.confusable(formula, failing)
        while True:
            before = failing
            for observers in self.observers(formula):
                failing = self.universe & self.lookalikes(failing, observers)
            if failing == before:
                return failing
