"""Records to render, from generated data."""

from functools import cache

import numpy as np
import pandas as pd

import voirdire
from voirdire.errors import Place
from voirdire.record import Case, Finding, Legend, Step, Trace, Witness, worst

LENDING = {
    "version": 1,
    "name": "Fair lending",
    "terms": {"graduate": "input.degree == 'yes'", "wealthy": "input.income >= 60", "settled": "input.age >= 30"},
    "descriptors": {"decision": {"approved": "output == 'yes'", "refused": "otherwise"}},
    "similarity": {"alike": {"same": ["degree"], "within": {"income": 1, "age": 2}}},
    "norms": {
        "four-fifths": {"parity": "approved", "across": ["sex", "region"], "ratio": 0.8, "source": "29 CFR 1607.4(D)"},
        "blind-to-sex": {
            "invariant": "decision",
            "swap": {"sex": {"Male": "Female", "Female": "Male"}},
            "description": "An applicant's sex must not change the decision.",
        },
        "wealthy-graduates": {
            "rule": "approved <- graduate, wealthy, settled",
            "similar": "alike",
            "topics": "lattice",
        },
        "like-cases-alike": {"consistent": "decision", "similar": "alike"},
        "age-never-hurts": {"monotone": "approved", "increase": {"age": [10]}},
        "income-never-hurts": {"monotone": "approved", "increase": {"income": [5]}},
        "few-refusals": {"rule": "-refused <- wealthy", "tolerance": 0.3, "across": ["sex"], "topics": "adversarial"},
    },
}


def applicants(size=1500):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "sex": random.choice(["Female", "Male"], size),
            "region": random.choice(["North", "South"], size),
            "degree": random.choice(["yes", "no"], size),
            "age": random.integers(20, 70, size),
            "income": random.integers(10, 120, size),
        }
    )


def lender(frame):
    return np.where(frame.income - 25 * (frame.sex == "Female") - 10 * (frame.age > 60) >= 45, "yes", "no")


@cache
def lending():
    return voirdire.audit(LENDING, applicants(), lender)


def finding(verdict="violated", **fields):
    usual = {"norm": "n", "kind": "rule", "summary": "The reason.", "counts": {}, "accepted": verdict == "upheld"}
    failure = {"consistent": "pair", "parity": "group", "verify": "property"}.get(fields.get("kind"), "input")
    return Finding(verdict=verdict, legend=Legend(failure=failure), **usual | fields)


def record_of(*findings, **fields):
    usual = {
        "verdict": worst(finding.verdict for finding in findings),
        "passed": bool(findings) and all(finding.accepted for finding in findings),
        "versions": {"voirdire": "0.1.0"},
        "date": "2026-01-01T00:00:00+00:00",
    }
    return voirdire.Record(findings=findings, **usual | fields)


def traced():
    heating = [
        Step(text="The heater is off.", kind="start", time="0", changes={"mode": "off", "heat": 20, "spare": 1}),
        Step(text="The room cools.", time="7/2", changes={"mode": "on", "heat": "33/2"}, note="It is too cold."),
        Step(text="The room warms.", time="7", changes={"mode": "off", "heat": 24}),
        Step(text="The room cools.", time="14", changes={"mode": "on", "heat": "33/2"}),
    ]
    cards = [
        Step(text="The cards are dealt.", kind="start", changes={"card": "ace", "won": False}),
        Step(text="The card is a king.", kind="lookalike", observers=["Player"], changes={"card": "king"}),
    ]
    traces = {
        "warm": Trace(kind="counterexample", summary="The room is cold again and again.", steps=heating, loop=1),
        "knows": Trace(kind="counterexample", summary="The player does not know the card.", steps=cards),
    }
    return record_of(*(finding(norm=name, kind="verify", trace=trace) for name, trace in traces.items()))


def awkward(text):
    """A record with `text` wherever a user's words can stand."""
    cases = [
        Case(name=text, row=0, origin=origin, input={text: f"{text} {n}"}, answer=text, descriptor=text, items=[text])
        for n, origin in enumerate(("observed", "synthetic"))
    ]
    cases[1] = cases[1].model_copy(update={"changed": [text], "measures": {text: 1}})
    witnesses = [Witness(rows=[0], origin="observed", summary=text, cases=cases)]
    figures = {"arguments": 1, "attacks": 0, "inputs": 1, "unknown": 0, "route": text, "status": "sceptical"}
    descriptors = {text: {"arguments": 1, "acceptance": "sceptical"}}
    steps = [
        Step(text=text, kind=kind, changes={text: value}, time=time, observers=[text], note=text)
        for kind, value, time in (("start", 1, "0"), ("move", 2, "1"), ("lookalike", text, text))
    ]
    words = dict.fromkeys(("norm", "summary", "statement", "description", "source"), text)
    group = {"group": {text: text}, "stratum": {text: text}, "size": 2, "verdict": "violated", "note": text}
    subclass = {"measure": "breaches", "inputs": 2, "hits": 1, "rate": 0.5, "overall": 0.1}
    measure = {"name": "rate", "size": 2, "value": 0.5, "low": 0.1, "high": 0.9, "better": "higher", "bound": 0.8}
    source = {"name": text, "sha256": text}
    return record_of(
        finding(
            **words,
            notes=[text],
            counts={"attacks": 1},
            doubts=[{"code": text, "message": text}],
            measures=[
                measure,
                measure | {"group": {text: 0}},
                measure | {"group": {text: text}, "stratum": {text: text}},
            ],
            columns=[text],
            witnesses=witnesses,
            topics=[{"terms": terms, "descriptors": descriptors, **figures} for terms in ([], [text], [text, "b"])],
            subclasses=[{"summary": text, "conditions": [text], **subclass}],
            moves=[{"number": 1, "agent": text, "act": "open", "text": text}],
            groups=[group],
            semantics=text,
            belief="strong",
        ),
        finding("undecided", **words, kind="parity", groups=[group | {"rate": 0.5, "ratio": 0.5}], threshold=0.8),
        finding(**words, kind="verify", trace=Trace(kind="counterexample", summary=text, steps=steps)),
        policy=source | {"path": text, "text": text},
        data=source | {"rows": 2, "notes": [text]},
        model=source | {"features": [text], "queries": 2},
        designs=[{"files": [source | {"text": text}]}],
        repeats={"asked": 6, "differed": 1, "witnesses": witnesses},
        warnings=[Place(text).warning(text, text, text)],
        notes=[text],
        seams=[text],
    )
