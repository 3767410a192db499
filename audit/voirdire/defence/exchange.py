"""The arguments on one finding: clingo says what stands, and they are told as the moves of a dialogue."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from voirdire.dialogue.moves import Act, Dialogue, Topic, find_flaw
from voirdire.record import Argument, Move

INVESTIGATOR = "investigator"


@dataclass(frozen=True, slots=True)
class Said:
    """An argument whose fate is still open."""

    id: str
    by: str
    role: Any
    scheme: str
    """For a rebuttal, its code."""
    against: str | None
    text: str
    checks: Sequence[str] = ()


def decide(said: Sequence[Said]) -> tuple[list[Argument], str]:
    """Return the arguments with their attacks and statuses, and the finding's standing."""
    import clingo

    numbers = {each.id: clingo.Number(number) for number, each in enumerate(said)}
    control = clingo.Control()
    with control.backend() as backend:
        for each in said:
            # Arguments are numbers and schemes are our own words, so no user's text reaches the program.
            terms = [numbers[each.id]]
            if each.against is not None:
                terms += [clingo.Function(each.scheme.replace("-", "_")), numbers.get(each.against, clingo.Number(-1))]
            name = "plea" if each.role == "reply" else each.role
            backend.add_rule([backend.add_atom(clingo.Function(name, terms))])
    for package, path in (("voirdire.defence", "exchange.lp"), ("voirdire.argumentation", "encodings/grounded.lp")):
        control.add(files(package).joinpath(path).read_text(encoding="utf-8"))
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        [shown] = [model.symbols(shown=True) for model in models]
    attacks = sorted((atom.arguments[0].number, atom.arguments[1].number) for atom in shown if atom.name == "att")
    statuses = {"in": "accepted", "defeated": "defeated"}
    status: dict[int, Any] = {atom.arguments[0].number: statuses[atom.name] for atom in shown if atom.name in statuses}
    arguments = [
        Argument(
            id=each.id,
            by=each.by,
            role=each.role,
            attacks=[said[target].id for attacker, target in attacks if attacker == number],
            status=status.get(number, "undecided"),
            text=each.text,
            checks=list(each.checks),
        )
        for number, each in enumerate(said)
    ]
    return arguments, next(atom.arguments[0].name for atom in shown if atom.name == "standing")


def as_moves(arguments: Sequence[Argument]) -> list[Move]:
    """The investigator opens, each argument is asserted after the one that it attacks, and both close."""
    roles, agents, size = ("claim", "plea", "rebuttal", "reply"), (INVESTIGATOR, "owner"), len(arguments)
    dialogue = Dialogue(
        agents,
        Topic((), roles),
        senders=np.array([0, *(each.role in ("plea", "reply") for each in arguments), 1, 0]),
        acts=np.array([Act.OPEN, *[Act.ASSERT] * size, Act.CLOSE, Act.CLOSE]),
        supports=np.array([-1, *range(size), -1, -1]),
        conclusions=np.array([-1, *(roles.index(each.role) for each in arguments), -1, -1]),
    )
    said = [each.id for each in arguments]
    related = np.array([set(each.attacks) <= set(said[:number]) for number, each in enumerate(arguments)])
    if (flaw := find_flaw(dialogue, related)) is not None:
        raise AssertionError(f"an ill-formed dialogue: {flaw}")
    texts = [
        f"Does the finding on {said[0]} stand?",
        *(each.text for each in arguments),
        *["I have nothing to add."] * 2,
    ]
    return [
        Move.model_validate({"number": number, "agent": agents[sender], "act": Act(act).name.lower(), "text": text})
        for number, (sender, act, text) in enumerate(zip(dialogue.senders, dialogue.acts, texts, strict=True), 1)
    ]
