"""A model in symbolic form: its initial states, its moves, and all that can be reached."""

from collections.abc import Iterator, Mapping
from copy import copy

from voirdire.formal.deadlines import Deadline
from voirdire.formal.ispl.encoding import Encoder
from voirdire.formal.ispl.lazy import lazy
from voirdire.formal.ispl.model import EvolutionLine, Model, Variable, variables_in
from voirdire.formal.ispl.relations import Part, Relation
from voirdire.formal.ispl.space import AND, Set, Space, Valuation
from voirdire.limits import DIAGRAM_NODES

_SHALLOW = 4


class System:
    """Whatever is costly is worked out when first asked for, and may raise `Exhausted` or oxidd's `DDMemoryError`."""

    def __init__(self, model: Model, deadline: Deadline, nodes: int = DIAGRAM_NODES.most) -> None:
        self.model = model
        self.space = space = Space(model, deadline, nodes)
        self.encoder = encoder = Encoder(space)
        self.initial = encoder.condition(model.initial) & space.all_of(map(space.in_range, space.variables))
        self.protocols: Mapping[str, Part] = {name: encoder.protocol(agent) for name, agent in model.agents.items()}
        self.evolution = [part for agent in model.agents.values() for part in encoder.evolution(agent)]

    def with_protocol(self, agent: str, allowed: Set) -> "System":
        """Return the system in which an agent has another protocol. Sets can be shared between the two.

        `allowed` holds pairs of a local state and an action, such as a union of `space.where(...)`.
        """
        other, owner = copy(self), self.model.agents[agent]
        for name, member in vars(System).items():
            if isinstance(member, lazy):
                vars(other).pop(name, None)
        other.protocols = {**self.protocols, agent: Part(allowed, frozenset([owner.action, *owner.local]))}
        return other

    @property
    def parts(self) -> list[Part]:
        return [*self.protocols.values(), *self.evolution]

    @lazy
    def relation(self) -> Relation:
        return Relation.clustered(self.space, self.parts, self.model.actions)

    @lazy
    def reachable_relation(self) -> Relation:
        return self.relation.confined(self.reachable)

    @lazy
    def stepping_relation(self) -> Relation:
        """The better relation for a step from reachable states. Confining it pays only where paths are long."""
        return self.reachable_relation if len(self.rings) > _SHALLOW else self.relation

    @lazy
    def _search(self) -> tuple[list[Set], Set]:
        rings, seen, ring = [], self.initial, self.initial
        while ring.satisfiable():
            rings.append(ring)
            ring = self.relation.after(ring) & ~seen
            seen |= ring
        return rings, seen

    @property
    def rings(self) -> list[Set]:
        """The states that are first reached after 0, 1, 2... steps."""
        return self._search[0]

    @property
    def reachable(self) -> Set:
        return self._search[1]

    def local_states(self, agent: str, among: Set | None = None) -> Iterator[Valuation]:
        """Yield an agent's local states in some set, by default in the reachable states."""
        return self.space.valuations(self.reachable if among is None else among, self.model.agents[agent].local)

    def can_act(self, agent: str) -> Set:
        action = self.model.agents[agent].action
        return self.protocols[agent].moves.exists(self.space.cube(self.space.bits[action]))

    @lazy
    def _all_can_act(self) -> Set:
        stuck = (self.reachable & ~self.can_act(agent) for agent in self.model.agents)
        return self.reachable & ~self.space.any_of(stuck)

    @lazy
    def overflows(self) -> list[tuple[EvolutionLine, Variable, Set]]:
        """Each assignment that can go out of range, with the reachable states where it does."""
        space, found = self.space, []
        for line in (line for agent in self.model.agents.values() for line in agent.evolution):
            for variable, moves in self.encoder.overflows(line):
                moves &= self._all_can_act
                for action in variables_in(line.condition):
                    if action.name == "Action":
                        moves = moves.apply_exists(
                            AND, self.protocols[action.owner].moves, space.cube(space.bits[action])
                        )
                if moves.satisfiable():
                    found.append((line, variable, moves))
        return found

    @lazy
    def dead_ends(self) -> Set:
        """The reachable states with no successor. Only an agent with no action, or an overflow, can make one."""
        suspects = self.space.any_of(states for *_, states in self.overflows)
        return (self.reachable & ~self._all_can_act) | (
            suspects & ~self.stepping_relation.before(self.space.true, suspects)
        )

    def joint_actions(self, before: Set, after: Set) -> Set:
        """Return the joint actions that lead from one state to another."""
        move = before & after.substitute(self.space.to_next)
        for part in self._whole_parts:
            move &= part.moves
        return move.exists(self._all_but_actions)

    @lazy
    def _whole_parts(self) -> list[Part]:
        return list(Relation.clustered(self.space, self.parts, ()).parts)

    @lazy
    def _all_but_actions(self) -> Set:
        return self.space.cube(self.space.state_bits + self.space.bits_of(self.space.changing, after=True))
