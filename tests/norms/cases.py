"""Small random audits, for comparison with the definitions."""

from tests.reference.extensions import SEMANTICS

SIMILARITIES = [
    {"same": ["job"]},
    {"within": {"x": 1}},
    {"within": {"x": 1}},
    {"same": ["job"], "within": {"x": 2, "y": 0.1}},
    {"within": {"x": 1, "y": 0.1}},
    {"cosine": {"of": "tags", "at_least": 0.5}},
    {"same": ["job"], "cosine": {"of": "tags", "at_least": 0.5}},
    {"within": {"x": 2}, "cosine": {"of": "tags", "at_least": 0.4}},
    {"cosine": {"of": ["x", "y"], "at_least": 0.95}},
    {"same": ["job"], "within": {"y": 0.1}, "cosine": {"of": ["x", "y"], "at_least": 0.9}},
]


def random_rows(rng, size, gaps):
    def cell(values):
        return None if rng.random() < gaps else rng.choice(values)

    tags = [[], ["a"], ["a", "b"], ["b", "c"], ["c", "c", "d"], ["a", "b", "c", "d"]]
    return [
        {"x": cell(range(6)), "y": cell([1.0, 1.1, 1.2]), "job": cell("ppq"), "tags": cell(tags)} for _ in range(size)
    ]


def random_policy(rng, norm):
    norm = norm | {"semantics": rng.choice(["stable", "stable", *SEMANTICS])}
    return {
        "terms": {
            "some": "input.x >= 1",
            "most": "input.y < 1.2",
            "tagged": "len(input.tags) > 0",
            "top": "input.x == 5",
        },
        "descriptors": {
            "band": {
                "a": "output == 0",
                "b": "output == 1",
                "c": "output == 2",
                "d": rng.choice(["otherwise", "output == 3"]),
            },
            "size": {"small": "output < 4 or input.x > 2", "large": "otherwise"},
        },
        "similarity": {"alike": rng.choice(SIMILARITIES)},
        "norms": {"n": norm},
    }


def random_rule(rng):
    body = rng.sample(["some", "most", "tagged", "-top", "small"], rng.choice([0, 0, 1, 2]))
    norm = {"rule": f"{rng.choice(['a', '-a', '-b'])} <- {', '.join(body)}", "topics": rng.choice(["class", "lattice"])}
    norm |= {"similar": "alike"} if rng.random() < 0.9 else {}
    norm |= {"unless": rng.sample(["top", "-most"], rng.choice([1, 2]))} if rng.random() < 0.3 else {}
    norm |= {"tolerance": rng.choice([0.05, 0.6])} if rng.random() < 0.2 else {}
    return random_policy(rng, norm)


def random_answers(rng, size, gaps):
    pool = rng.choice([[0], [0, 0, 0, 1], [0, 1, 2], [0, 1, 1, 2, 2, 3, 4], [1, 2, 3]])
    return [None if rng.random() < gaps else rng.choice(pool) for _ in range(size)]
