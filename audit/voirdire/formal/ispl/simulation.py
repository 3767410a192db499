"""Step through an ISPL model. Nothing is explored ahead, so this works on a model too large to verify."""

import re
from collections.abc import Iterator
from random import Random

from voirdire.errors import InputError, Place, suggest
from voirdire.formal.ispl.model import Value, Variable, spell
from voirdire.formal.ispl.narration import move_step, start_step
from voirdire.formal.ispl.space import AND, Set, Valuation
from voirdire.formal.ispl.system import System
from voirdire.formal.simulation import Scene
from voirdire.record import Step
from voirdire.wording import series

_WISH = re.compile(r"([\w.]+)\s*=\s*(-?\w+)")
_HOW = "write Agent=action for what an agent does, or Agent.variable=value for the state that results"


class IsplSimulator:
    def __init__(self, system: System) -> None:
        self._system, self._space, self._model = system, system.space, system.model
        self._actions = [action for action in system.model.actions if action.values]

    def options(self, scene: Scene | None, wish: str = "") -> Iterator[Scene]:
        return self._scenes(scene, self._wanted(wish), None)

    def pick(self, scene: Scene | None, random: Random) -> Scene | None:
        return next(self._scenes(scene, self._space.true, random), None)

    def _scenes(self, scene: Scene | None, wanted: Set, random: Random | None) -> Iterator[Scene]:
        space = self._space
        if scene is None:
            for state in space.valuations(self._system.initial & wanted, space.variables, random):
                yield self._scene(state, start_step(state))
            return
        here, changing = space.where(scene.state), space.cube(space.bits_of(space.changing))
        moves = space.all_of(here.apply_exists(AND, part.moves, changing) for part in self._system.parts)
        moves = moves.substitute(space.to_present) & wanted
        for actions in space.valuations(moves, self._actions, random):
            for state in space.valuations(moves & space.where(actions), space.variables, random):
                yield self._scene(state, move_step(scene.state, actions, state))

    def _scene(self, state: Valuation, step: Step) -> Scene:
        here, condition = self._space.where(state), self._system.encoder.condition
        true = [name for name, test in self._model.propositions.items() if (here & condition(test)).satisfiable()]
        red = [name for name, agent in self._model.agents.items() if (here & condition(agent.red)).satisfiable()]
        status = [f"{label}: {series(names)}." for label, names in (("True", true), ("In a red state", red)) if names]
        return Scene(state, step, tuple(status))

    def _wanted(self, wish: str) -> Set:
        place = Place("simulate")
        if _WISH.sub("", wish).replace("and", "").strip(" ,"):
            raise InputError(place.error("usage", "that is not a command, nor a wish for the next step", _HOW))
        names = {str(variable): variable for variable in [*self._space.variables, *self._actions]}
        names.update({action.owner: action for action in self._actions})
        wanted = self._space.true
        for name, text in _WISH.findall(wish):
            if name not in names:
                raise InputError(place.error("usage", f"there is no agent or variable `{name}`", suggest(name, names)))
            if (value := _value(names[name], text)) is None:
                hint = suggest(text, map(spell, names[name].values[:100]))
                raise InputError(place.error("usage", f"`{text}` is not a value of {names[name]}", hint))
            wanted &= self._space.where({names[name]: value})
        return wanted


def _value(variable: Variable, text: str) -> Value | None:
    if variable.kind == "integer":
        return int(text) if re.fullmatch("-?[0-9]{1,10}", text) and int(text) in variable.values else None
    return next((value for value in variable.values if spell(value) == text), None)
