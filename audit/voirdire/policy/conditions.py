"""Parse a condition: a subset of Python's expression syntax. Nothing is ever executed."""

import ast
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from voirdire import limits
from voirdire.errors import InputError, Place, suggest

COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
FUNCTIONS = ("len", "distinct", "abs", "min", "max", "mean", "any", "all", "lower", "missing", "median")
RESERVED = frozenset({"input", "output", "otherwise", "true", "false", "True", "False"})
LITERALS = ("number", "text", "boolean")


@dataclass(frozen=True, slots=True)
class Expression:
    """An operator and its operands. Two expressions that mean the same are equal, wherever they stand.

    `value` holds a literal, or the name of a column, field or term.
    """

    operator: str
    operands: tuple["Expression", ...] = ()
    value: Any = None
    text: str = field(default="", compare=False)
    place: Place = field(default=Place(""), compare=False)

    def walk(self) -> Iterator["Expression"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def find(self, *operators: str) -> list["Expression"]:
        return [part for part in self.walk() if part.operator in operators]

    def literals(self) -> tuple["Expression", ...] | None:
        """Return the literals that this is or lists, or None if it depends on the data."""
        parts = self.operands if self.operator == "list" else (self,)
        return parts if all(part.operator in LITERALS for part in parts) else None


def parse_condition(text: str, locate: Callable[[int], Place]) -> Expression:
    """Parse `text`. `locate` turns an offset into it into a place."""
    limits.CONDITION_LENGTH.check(len(text), locate(0))
    source = text.replace("\n", " ").replace("\r", " ").strip()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python warns of "\d", which is ordinary text here.
            tree = ast.parse(source, mode="eval")
    except (RecursionError, MemoryError):
        raise InputError(locate(0).error("limit", f"this is past {limits.CONDITION_DEPTH}")) from None
    except (SyntaxError, ValueError) as error:
        place = locate(max((getattr(error, "offset", 1) or 1) - 1, 0))
        reason = getattr(error, "msg", str(error))
        if "too many nested" in reason:
            raise InputError(place.error("limit", f"this is past {limits.CONDITION_DEPTH}")) from None
        raise InputError(place.error("syntax", f"this condition does not parse: {reason}", _hint(source))) from None
    return _Reader(source, locate).read(tree.body, 1)


def _hint(source: str) -> str:
    if any(mark in source for mark in "\u201c\u201d\u2018\u2019"):
        return "use straight quotes"
    if " = " in source:
        return "compare with =="
    if "&&" in source or "||" in source:
        return "write and, or, not"
    return 'write a column whose name is not a plain word as input["the name"], and put text in quotes'


class _Reader:
    def __init__(self, source: str, locate: Callable[[int], Place]) -> None:
        self.source, self.locate = source.encode(), locate

    def read(self, node: ast.expr, depth: int) -> Expression:
        start = node.col_offset if self.source.isascii() else len(self.source[: node.col_offset].decode())
        place = self.locate(start)
        limits.CONDITION_DEPTH.check(depth, place)
        text = self.source[node.col_offset : node.end_col_offset].decode()

        def make(operator: str, *operands: ast.expr | Expression, value: object = None) -> Expression:
            parts = tuple(part if isinstance(part, Expression) else self.read(part, depth + 1) for part in operands)
            return Expression(operator, parts, value, text, place)

        def refuse(message: str, hint: str = "", code: str = "syntax") -> InputError:
            return InputError(place.error(code, message, hint))

        match node:
            case ast.Constant(value=bool(value)):
                return make("boolean", value=value)
            case ast.Name(id="true" | "false" as word):
                return make("boolean", value=word == "true")
            case ast.Constant(value=int(number) | float(number)):
                if abs(number) > 1e308:
                    raise refuse("this number is too large")
                return make("number", value=number if abs(number) < 2**63 else float(number))
            case ast.Constant(value=str(word)):
                return make("text", value=word.encode(errors="replace").decode())
            case ast.Constant(value=None):
                raise refuse("nothing can be compared with None", "write missing(input.x)")
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                inner, factor = self.read(operand, depth + 1), -1 if isinstance(sign, ast.USub) else 1
                if inner.operator == "number":
                    return make("number", value=factor * inner.value)
                return make("*", make("number", value=factor), inner)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return make("not", operand)
            case ast.BoolOp(op=operator, values=values):
                return make("and" if isinstance(operator, ast.And) else "or", *values)
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in ARITHMETIC:
                return make(ARITHMETIC[type(operator)], left, right)
            case ast.Compare(left=left, ops=operators, comparators=others):
                sides = [self.read(side, depth + 1) for side in (left, *others)]
                links = []
                for link, a, b in zip(operators, sides, sides[1:], strict=False):
                    if isinstance(link, ast.Is | ast.IsNot):
                        raise refuse("`is` is not supported", "write == or missing(input.x)")
                    linked = make(COMPARISONS.get(type(link), "in"), a, b)
                    links.append(make("not", linked) if isinstance(link, ast.NotIn) else linked)
                return links[0] if len(links) == 1 else make("and", *links)
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                return make("list", *elements)
            case ast.Attribute(value=owner) | ast.Subscript(value=owner):
                # Python normalises a name's letters, so take it from the source.
                written = text.rpartition(".")[2].strip()
                key = (
                    make("text", value=written) if isinstance(node, ast.Attribute) else self.read(node.slice, depth + 1)
                )
                if key.operator == "text":
                    of_input = isinstance(owner, ast.Name) and owner.id == "input"
                    return make("input", value=key.value) if of_input else make("field", owner, value=key.value)
                if key.operator == "number" and isinstance(key.value, int):
                    return make("element", owner, value=key.value)
                raise refuse("only a name in quotes or a whole number may stand in [ ]")
            case ast.Name(id="input"):
                raise refuse("`input` needs a column", 'write input.age or input["capital-gain"]')
            case ast.Name(id="output"):
                return make("output")
            case ast.Name():
                return make("term", value=text)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                if name not in FUNCTIONS:
                    raise refuse(f"there is no function `{name}`", suggest(name, FUNCTIONS), "unknown-function")
                if name in ("min", "max") and len(arguments) > 1:
                    return make(name, make("list", *arguments))
                if len(arguments) != 1:
                    raise refuse(f"{name}() takes one value")
                return make(name, *arguments)
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(op=ast.Invert()):
                raise refuse(f"`{text}` uses a bit operator", "write and, or, not")
        raise refuse(f"`{text}` is not part of the condition language", f"its functions are {', '.join(FUNCTIONS)}")
