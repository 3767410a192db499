"""Why is an argument accepted, or not? A short dispute in plain sentences."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from voirdire.argumentation.framework import Framework
from voirdire.argumentation.reasoner import Reasoner
from voirdire.arrays import Ints
from voirdire.wording import count, visible

_ATTACKERS_SHOWN, _DEFENDERS_FOLLOWED = 3, 4


def why(
    framework: Framework, semantics: str, argument: int, name: Callable[[int], str], *, seconds: float | None = None
) -> list[str]:
    """Give the argument's standing in one sentence, then who attacks it and who defends it. May raise `OutOfTime`."""
    reasoner, own = Reasoner(framework, semantics, seconds=seconds), np.array([argument])
    dispute = _Dispute(framework, reasoner.grounded.step, lambda other: visible(name(int(other))))
    holding, lacking = reasoner.credulous(own).witness, reasoner.sceptical(own).witness
    it, unique = dispute.name(argument), semantics in ("grounded", "ideal")
    if holding is not None and lacking is not None:
        return [
            f"{it} is accepted credulously: some {semantics} extensions hold it, and some do not.",
            *dispute.defend(argument, holding, example=True),
            *dispute.oppose(argument, lacking, "another extension"),
        ]
    if holding is not None:
        which = f"the {semantics} extension" if unique else f"every {semantics} extension"
        settled = unique or (semantics != "stage" and dispute.step[argument] > 0)
        return [f"{it} is accepted: {which} holds it.", *dispute.defend(argument, holding, example=not settled)]
    if lacking is None:
        return [f"{it} is undecided: there is no stable extension, because of an odd cycle of attacks."]
    which = f"the {semantics} extension does not hold it" if unique else f"no {semantics} extension holds it"
    return [
        f"{it} is rejected: {which}.",
        *dispute.oppose(argument, lacking, "the extension" if unique else "one extension, for example"),
    ]


class _Dispute:
    def __init__(self, framework: Framework, step: Ints, name: Callable[[int], str]) -> None:
        self.framework, self.step, self.name = framework, step, name

    def _earliest(self, candidates: Ints) -> int:
        """Prefer what the grounded extension accepted first, so that a defence that need not circle does not."""
        steps = self.step[candidates]
        return int(candidates[np.argmin(np.where(steps > 0, steps, self.framework.size + 2))])

    def defend(self, argument: int, extension: Ints, *, example: bool) -> Iterator[str]:
        members, name = self.framework.mask(extension), self.name
        waiting, seen = deque([argument]), {argument}
        if example and len(self.framework.attackers_of(argument)):
            yield "Take one extension that holds it."
        for _ in range(_DEFENDERS_FOLLOWED):
            defended = waiting.popleft()
            attackers, it = self.framework.attackers_of(defended), name(defended)
            if not len(attackers):
                yield f"Nothing attacks {it}."
            for attacker in attackers[:_ATTACKERS_SHOWN].tolist():
                answers = self.framework.attackers_of(attacker)
                answers, attack = answers[members[answers]], f"{name(attacker)} attacks {it}"
                if not len(answers):
                    yield f"{attack} and goes unanswered, but is left out: a stage extension need not defend itself."
                    continue
                defender = self._earliest(answers)
                if defended in answers and not self.step[defender]:
                    yield f"{attack}, but {it} attacks it back."
                    continue
                yield f"{attack}, but {name(defender)} defends {it} by attacking {name(attacker)}."
                if defender not in seen:
                    seen.add(defender)
                    waiting.append(defender)
            if (more := len(attackers) - _ATTACKERS_SHOWN) > 0:
                yield f"That extension leaves out {count(more, 'more attacker')} of {it}."
            if not waiting:
                return
        yield f"The dispute goes on with the defence of {name(waiting[0])}."

    def oppose(self, argument: int, extension: Ints, where: str) -> Iterator[str]:
        members, it = self.framework.mask(extension), self.name(argument)
        attackers = self.framework.attackers_of(argument)
        victims = self.framework.targets[self.framework.attackers == argument]
        if argument in attackers:
            yield f"{it} attacks itself."
        elif len(winners := attackers[members[attackers]]):
            winner = self._earliest(winners)
            yield f"In {where}, {self.name(winner)} is accepted and attacks {it}."
            if self.step[winner]:
                yield from self.defend(winner, extension, example=False)
        elif len(standing := attackers[~self.framework.attacked_by(members)[attackers]]):
            yield f"In {where}, nothing accepted defends {it} against {self.name(standing[0])}."
        else:
            # Only a stage extension leaves out what it defends, and only for a conflict with a member.
            yield f"In {where}, {it} gives way to {self.name(victims[members[victims]][0])}, which it attacks."
