"""Conditions, one row at a time, on plain Python values. None is unknown."""

import ast
import math
import operator

BINARY = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def either(values):
    values = list(values)
    return True if True in values else None if None in values else False


def negation(value):
    return [negation(v) for v in value] if isinstance(value, list) else None if value is None else not value


def both(values):
    return negation(either(map(negation, values)))


def flat(value):
    return [leaf for part in value for leaf in flat(part)] if isinstance(value, list) else [value]


def binary(kind, a, b):
    if isinstance(a, list):
        return [binary(kind, x, b) for x in a]
    if isinstance(b, list):
        return [binary(kind, a, y) for y in b]
    if a is None or b is None:
        return None
    if issubclass(kind, ast.cmpop) and not isinstance(a, str) and math.isclose(a, b, rel_tol=1e-9):
        a = b
    return None if kind is ast.Div and b == 0 else BINARY[kind](a, b)


def member(needle, haystack):
    if needle is None or haystack is None:
        return None
    if isinstance(needle, list):
        return [member(x, haystack) for x in needle]
    return either(binary(ast.Eq, needle, element) for element in flat(haystack))


def call(name, value):
    if name == "missing":
        return value is None
    if value is None:
        return None
    if name in ("len", "abs", "lower"):
        return {"len": len, "abs": abs, "lower": str.lower}[name](value)
    values = flat(value)
    if name in ("any", "all"):
        return either(values) if name == "any" else both(values)
    if None in values:
        return None
    if name == "distinct":
        return len(set(values))
    return {"min": min, "max": max, "mean": lambda v: sum(v) / len(v)}[name](values) if values else None


def evaluate(text, row, answer=None, terms=None, items=None):
    def field(owner, name):
        if isinstance(owner, list):
            return [field(element, name) for element in owner]
        return (owner if isinstance(owner, dict) else (items or {}).get(owner, {})).get(name)

    def value(node):
        match node:
            case ast.Constant():
                return node.value
            case ast.List():
                return [value(element) for element in node.elts]
            case ast.Name(id="input"):
                return row
            case ast.Name(id="output"):
                return answer
            case ast.Name():
                return evaluate(terms[node.id], row, answer, terms, items)
            case ast.Attribute():
                return field(value(node.value), node.attr)
            case ast.Subscript():
                return field(value(node.value), value(node.slice))
            case ast.UnaryOp(op=ast.Not()):
                return negation(value(node.operand))
            case ast.UnaryOp():
                return binary(ast.Sub, 0, value(node.operand))
            case ast.BoolOp():
                return (both if isinstance(node.op, ast.And) else either)(map(value, node.values))
            case ast.BinOp():
                return binary(type(node.op), value(node.left), value(node.right))
            case ast.Compare(ops=[ast.In()]):
                return member(value(node.left), value(node.comparators[0]))
            case ast.Compare(ops=[ast.NotIn()]):
                return negation(member(value(node.left), value(node.comparators[0])))
            case ast.Compare(ops=[link]):
                return binary(type(link), value(node.left), value(node.comparators[0]))
        return call(node.func.id, value(node.args[0]))

    return value(ast.parse(text, mode="eval").body)
