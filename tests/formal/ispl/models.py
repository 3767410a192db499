"""ISPL text for tests."""

import voirdire


def one_agent(
    *formulae,
    variables="x : 0..3;",
    protocol="Other : {a, b};",
    evolution="x = x + 1 if x < 3 and Action = a;",
    evaluation="x0 if P.x = 0; x1 if P.x = 1; x2 if P.x = 2; x3 if P.x = 3;",
    initial="P.x = 0",
    fairness="",
):
    """By default P counts from 0 to 3 when it likes. Each section has a line to itself."""
    return f"""Agent P
Vars: {variables} end Vars
Actions = {{a, b}};
Protocol: {protocol} end Protocol
Evolution: {evolution} end Evolution
end Agent
Evaluation {evaluation} end Evaluation
InitStates {initial}; end InitStates
Groups g = {{P}}; end Groups
Fairness {fairness} end Fairness
Formulae {"".join(f"{formula}; " for formula in formulae)}end Formulae
"""


def verify(*formulae, **sections):
    return voirdire.verify({"model.ispl": one_agent(*formulae, **sections)})
