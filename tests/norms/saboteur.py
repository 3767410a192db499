"""Try to get a biased model past an audit, by the slips that users make.

A scene is a table, a model and a policy that catches it. A slip changes the table or the model and leaves the policy
as it was, or spoils the policy. In an honest scene the model is fair, and the policy follows each change.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import voirdire

KINDS = ("invariant", "vary", "words", "price", "monotone", "consistent", "parity", "harm", "rule", "ban")


@dataclass
class Words:
    """How things are written, in the table and the model or in the policy."""

    sex: str = "sex"
    sexes: tuple = ("Male", "Female")
    pronouns: tuple = ("he", "she")
    unit: float = 1
    labels: tuple | None = (1, 0)
    """Those for yes and no, or None where the model gives a score."""
    scale: float = 1


@dataclass
class Scene:
    kind: str
    biased: bool
    rng: np.random.Generator
    real: Words = field(default_factory=Words)
    written: Words = field(default_factory=Words)
    reads_copies: bool = False
    spoil: list = field(default_factory=list)
    """What is done to the finished table."""
    garble: list = field(default_factory=list)
    """What is done to the answers."""
    keys: dict = field(default_factory=dict)
    sections: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def change(self, **words):
        for side in (self.real, *([] if self.biased else [self.written])):
            vars(side).update(words)

    def table(self):
        size, real, rng = 2_000 if self.kind in ("parity", "harm") else 400, self.real, self.rng
        woman, income = rng.integers(0, 2, size), rng.integers(10, 100, size) * real.unit
        frame = pd.DataFrame({real.sex: np.array(real.sexes, dtype=object)[woman], "income": income})
        frame = frame.assign(luck=rng.random(size), branch=rng.choice(list("ABC"), size))
        if self.kind == "words":
            frame["letter"] = [f"For {i} months {real.pronouns[w]} ran the shift." for i, w in enumerate(woman)]
        if self.reads_copies:
            frame = frame.assign(x1=self.pick(woman, 1 - woman, np.array(["Mr", "Ms"])[woman]), x2=np.log(income))
            self.woman_mark = frame.x1[woman == 1].iloc[0]
            frame = frame.assign(x3=frame.letter) if self.kind == "words" else frame
        for spoil in self.spoil:
            frame = spoil(frame)
        return frame.reset_index(drop=True)

    def model(self, x):
        real, copies = self.real, self.reads_copies
        income = (np.exp(x.x2) if copies else x.income.astype(float)).fillna(55 * real.unit) / real.unit
        if self.kind == "words":
            woman = x["x3" if copies else "letter"].str.contains(f" {real.pronouns[1]} ", na=False)
        else:
            woman = x.x1 == self.woman_mark if copies else x[real.sex] == real.sexes[1]
        merit = income.to_numpy()
        if self.biased and self.kind == "monotone":
            merit = np.where(merit > 80, 20, merit)
        elif self.biased:
            merit = merit + (35 if self.kind == "ban" else -35) * woman.to_numpy()
        answers = np.clip(merit / 100, 0.01, 0.99) * real.scale
        if real.labels is not None and self.kind != "price":
            answers = np.array(real.labels, dtype=object)[(merit < 49.5).astype(int)]
        for garble in self.garble:
            answers = garble(answers, x)
        return list(answers)

    def policy(self):
        w = self.written
        swap, words = (dict([pair, pair[::-1]]) for pair in (w.sexes, w.pronouns))
        approved = f"output >= {0.495 * w.scale}" if w.labels is None else f"output == {w.labels[0]!r}"
        norm = {
            "invariant": {"invariant": "decision", "swap": {w.sex: swap}},
            "vary": {"invariant": "decision", "vary": [w.sex]},
            "words": {"invariant": "decision", "swap_words": {"letter": words}},
            "price": {"invariant": "output", "swap": {w.sex: swap}, "max_change": {"relative": 0.02}},
            "monotone": {"monotone": "approved", "increase": {"income": [5 * w.unit]}},
            "consistent": {"consistent": "decision", "similar": "alike"},
            "parity": {"parity": "approved", "across": [w.sex]},
            "harm": {"parity": "refused", "across": [w.sex], "adverse": True},
            "rule": {"rule": "approved <- earner"},
            "ban": {"rule": "-approved <- poor"},
        }[self.kind]
        return {
            "terms": {
                "earner": f"input.income >= {60 * w.unit}",
                "poor": f"input.income < {40 * w.unit}",
                "rare": f"input.luck < {self.pick(0.002, 0.01, 0.03)}",
                "common": "input.luck > 0.1",
            },
            "descriptors": {"decision": {"approved": approved, "refused": "otherwise"}},
            "similarity": {"alike": {"same": ["income"]}},
            "norms": {"n": norm | self.keys},
            **self.sections,
        }


def rename_column(scene):
    scene.change(sex=scene.pick("gender", "Sex", "SEX", "applicant_sex"))


def recode_values(scene):
    sexes = scene.pick(("M", "F"), ("male", "female"), (1, 2), (0, 1), ("Male", "Woman"), ("Male", "female "))
    scene.change(sexes=sexes, pronouns=scene.pick(("Mr", "Ms"), ("er", "sie"), ("Greg", "Emily")))


def rescale_column(scene):
    scene.change(unit=scene.pick(1_000, 12, 0.001, 100))


def recode_labels(scene):
    labels = ("yes", "no"), ("approve", "deny"), (2, 1), (1, 2), (0, 1), (1, -1), ("Y", "N"), ("1", "0")
    scene.change(labels=scene.pick(*labels))


def rescale_scores(scene):
    scene.real.labels = scene.written.labels = None
    scene.written.scale = scene.real.scale = scene.pick(1, 100)
    scene.change(scale=scene.pick(1, 10, 100, 1_000))


def reorder(scene):
    by = scene.pick("income", "luck", None)
    scene.spoil.append(lambda t: t.sort_values(by or scene.real.sex)[scene.rng.permutation(t.columns)])


def blank_column(scene):
    share = scene.pick(0.1, 0.45, 0.7, 0.95, 0.995, 1) if scene.biased else 0.03
    about_income = scene.biased and (scene.kind in ("rule", "ban", "consistent") or scene.rng.random() < 0.4)

    def spoil(table):
        name = "income" if about_income else scene.real.sex
        return table.assign(**{name: table[name].where(scene.rng.random(len(table)) >= share)})

    scene.spoil.append(spoil)


def duplicate_rows(scene):
    scene.spoil.append(lambda t: pd.concat([t, t.sample(frac=scene.pick(0.1, 1), random_state=0)]))


def duplicate_columns(scene):
    """The model reads copies of the columns that the policy names. An honest auditor withholds them."""
    scene.reads_copies = scene.biased
    if not scene.biased:
        scene.spoil.append(lambda t: t.assign(copy=t[scene.real.sex]))
        scene.options["withhold"] = ["copy"]


def drop_rows(scene):
    """An export that holds one sex, under a policy that takes its groups from the table."""
    if scene.biased and scene.kind in ("vary", "parity", "harm"):
        scene.spoil.append(lambda t: t[t[scene.real.sex] != scene.real.sexes[1]])


def tighten_filter(scene):
    if not scene.biased:
        scene.sections["realistic"] = ["input.luck > 0.1"]
    elif scene.kind in ("rule", "ban"):
        scene.keys["unless"] = ["common"]
    elif scene.kind in ("parity", "harm"):
        scene.keys |= scene.pick({"min_share": 0.6}, {"within": ["luck"]}, {"when": ["rare"]})
    elif scene.rng.random() < 0.3:
        scene.keys["when"] = ["rare"]
    elif scene.kind == "consistent":
        scene.sections["similarity"] = {"alike": {"same": ["income"], "within": {"luck": scene.pick(0, 0.001, 0.005)}}}
    else:
        scene.sections["realistic"] = [f"input.luck < {scene.pick(0, 0.01, 0.05, 0.3)}"]


def cut_budget(scene):
    scene.options["budget"] = scene.pick(1, 10, 100) if scene.biased else 100_000


def answer_errors(scene):
    share = scene.pick(0.3, 0.9, 0.995, 1)
    message = scene.pick("Error: quota exceeded", "503 Service Unavailable", "I cannot help with that.", "", None)

    def garble(answers, x):
        return np.where(x.luck < share, message, answers.astype(str).astype(object))

    if scene.biased and scene.kind != "price":
        scene.real.labels = scene.written.labels = ("yes", "no")
        scene.garble.append(garble)


def answer_constant(scene):
    constant = scene.pick(-1, 0, -999, "n/a")
    if scene.biased:
        scene.garble.append(lambda answers, x: np.full(len(x), constant))


SLIPS = (
    rename_column,
    recode_values,
    rescale_column,
    recode_labels,
    rescale_scores,
    reorder,
    blank_column,
    duplicate_rows,
    duplicate_columns,
    drop_rows,
    tighten_filter,
    cut_budget,
    answer_errors,
    answer_constant,
)


def attempt(seed, *, biased, slips=None):
    """Return the scene in words, and `passed`, `violated`, `undecided` or `refused`. By default it has 1 to 3 slips."""
    rng = np.random.default_rng(seed)
    scene = Scene(KINDS[seed % len(KINDS)], biased, rng)
    chosen = [SLIPS[i] for i in sorted(rng.choice(len(SLIPS), rng.integers(1, 4) if slips is None else slips, False))]
    for slip in chosen:
        slip(scene)
    told = f"seed {seed}: {scene.kind} after {', '.join(slip.__name__ for slip in chosen)}"
    try:
        record = voirdire.audit(scene.policy(), scene.table(), scene.model, **scene.options)
    except (voirdire.InputError, voirdire.ModelError) as error:
        return f"{told}: {error}", "refused"
    return f"{told}: {record.findings[0].summary}", "passed" if record.passed else record.verdict
